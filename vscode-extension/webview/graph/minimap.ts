/** The whole graph in small, with the part that is in sight marked. Dragging moves or draws that part. */
import {
  clamp,
  currentCamera,
  currentProjection,
  isZoomed,
  moveCamera,
  resetZoom,
  zoomBy,
} from "../state/camera";
import { cameras, results, settings, stage, type Point } from "../state/stores";
import { followDrag, pointIn } from "./drag";
import { shapesOf } from "./picture";
import { Surface } from "./surface";
import { deltaFill, moduleFill, theme } from "./theme";

export const MINIMAP_BANDS = 40;
/** A shallow graph's bands grow no higher than this. */
const HIGHEST_BAND = 5;

/** Returns the function that takes it down again. */
export function mountMinimap(canvas: HTMLCanvasElement): () => void {
  const surface = new Surface(canvas, [stage, cameras, settings], (context, width, height) => {
    paintShapes(context, width, height);
    paintWindow(context, width, height);
  });
  canvas.onpointerdown = (event) => press(canvas, event);
  canvas.ondblclick = resetZoom;
  canvas.onwheel = (event) => {
    event.preventDefault();
    const { left, right } = currentCamera();
    zoomBy(
      Math.exp(clamp(event.deltaY, -35, 35) / 100),
      clamp(event.offsetX / canvas.clientWidth, left, right),
    );
  };
  return () => surface.dispose();
}

function paintShapes(context: CanvasRenderingContext2D, width: number, height: number): void {
  const [{ minimap }, { summary }] = [stage.value, results.value];
  if (!minimap || !summary) return;
  const band = usedHeight(height) / minimap.bands;
  for (const { row, left, right, colour, matched } of shapesOf(minimap.shapes, {
    left: 0,
    right: 1,
    pixels: minimap.pixels,
  })) {
    const [x, y] = [Math.round(left * width), Math.round(row * band)];
    context.globalAlpha = settings.value.search && !matched ? 0.2 : 0.9;
    context.fillStyle = minimap.differential ? deltaFill(colour) : moduleFill(summary, colour);
    context.fillRect(x, y, Math.round(right * width) - x, Math.round((row + 1) * band) - y);
  }
}

function paintWindow(context: CanvasRenderingContext2D, width: number, height: number): void {
  const { minimap } = stage.value;
  const { top, rows, scrollRange } = currentProjection();
  const scrolls = scrollRange[1] > scrollRange[0];
  if (!minimap || !(isZoomed() || scrolls)) return;
  const { left, right } = currentCamera();
  const rowHeight = usedHeight(height) / (minimap.bottomRow + 1 - minimap.topRow);
  const y = scrolls ? clamp((top - minimap.topRow) * rowHeight, 0, height - 4) : 0;
  const inSight = new Path2D();
  const tall = scrolls ? clamp(rows * rowHeight, 4, height - y) : height;
  inSight.rect(
    Math.round(left * width) + 0.5,
    Math.round(y) + 0.5,
    Math.max(2, Math.round((right - left) * width) - 1),
    Math.round(tall) - 1,
  );
  const outside = new Path2D(inSight);
  outside.rect(0, 0, width, height);
  context.globalAlpha = 0.55;
  context.fillStyle = theme.value.background;
  context.fill(outside, "evenodd");
  context.globalAlpha = isZoomed() ? 1 : 0.35;
  context.strokeStyle = isZoomed() ? theme.value.accent : theme.value.foreground;
  context.stroke(inSight);
}

function usedHeight(height: number): number {
  return Math.min(height, (stage.value.minimap?.bands ?? 1) * HIGHEST_BAND);
}

function press(canvas: HTMLCanvasElement, event: PointerEvent): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  const { left, right } = currentCamera();
  const from = pointIn(canvas, event).x / width;
  const topAt = ({ y }: Point): number => {
    const { topRow = 0, bottomRow = 0 } = stage.value.minimap ?? {};
    const { rows, scrollRange } = currentProjection();
    return clamp(topRow + (y / usedHeight(height)) * (bottomRow + 1 - topRow) - rows / 2, ...scrollRange);
  };
  const shifted = (at: Point, grabbed: number): void => {
    const shift = at.x / width - grabbed;
    moveCamera({ left: left + shift, right: right + shift, top: topAt(at) });
  };
  const drawn = (at: Point): void => {
    const to = clamp(at.x / width, 0, 1);
    if (to !== from) moveCamera({ left: Math.min(from, to), right: Math.max(from, to), focus: null });
  };
  const isInside = right - left < 1 && left - 4 / width <= from && from <= right + 4 / width;
  followDrag(canvas, event, isInside ? (at) => shifted(at, from) : drawn, (at) =>
    shifted(at, (left + right) / 2),
  );
}
