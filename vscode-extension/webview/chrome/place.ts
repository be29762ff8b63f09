import type { Point } from "../state/stores";

const EDGE = 4;

/** Puts a fixed element below and to the right of a point of the window, or wherever else it fits. */
export function placeNear(element: HTMLElement, at: Point, distance: number): void {
  const { width, height } = element.getBoundingClientRect();
  const x = Math.min(at.x + distance, innerWidth - width - EDGE);
  const y = at.y + distance + height < innerHeight ? at.y + distance : at.y - distance - height;
  element.style.translate = `${Math.round(Math.max(EDGE, x))}px ${Math.round(Math.max(EDGE, y))}px`;
}
