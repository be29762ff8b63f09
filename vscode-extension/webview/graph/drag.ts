import type { Point } from "../state/stores";

/** A hand that clicks moves this far without meaning to. */
const SLOP = 4;

export function pointIn(element: Element, event: MouseEvent): Point {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Follows a press until it is released. `onClick` is for one that never moved. */
export function followDrag(
  element: HTMLElement,
  press: PointerEvent,
  onMove: (at: Point, by: Point) => void,
  onClick?: (at: Point) => void,
): void {
  const start = pointIn(element, press);
  const released = new AbortController();
  let last = start;
  const move = (event: PointerEvent): void => {
    const at = pointIn(element, event);
    if (last === start && Math.hypot(at.x - start.x, at.y - start.y) < SLOP) return;
    onMove(at, { x: at.x - last.x, y: at.y - last.y });
    last = at;
  };
  const release = (event: PointerEvent): void => {
    released.abort();
    if (last === start && event.type === "pointerup") onClick?.(start);
  };
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", move, { signal: released.signal });
  element.addEventListener("pointerup", release, { signal: released.signal });
  element.addEventListener("pointercancel", release, { signal: released.signal });
}
