/** What the mouse and the trackpad do on the graph. */
import { openFrameMenu } from "../chrome/commands";
import { currentCamera, currentProjection, moveCamera, panBy, zoomBy } from "../state/camera";
import { currentView } from "../state/scene";
import { inTurn, select, targetOf } from "../state/selection";
import { selectSpan } from "../state/span";
import { cameras, pointer, settings, stage, type Point } from "../state/stores";
import { click, doubleClick } from "./clicks";
import { followDrag, pointIn } from "./drag";
import type { Box } from "./picture";
import { ROW } from "./rows";

/** Returns the function that stops listening. */
export function listenToPointer(canvas: HTMLCanvasElement): () => void {
  const unhover = (): void => {
    if (pointer.value.over) pointer.set({ over: null });
  };
  canvas.onpointermove = (event) => {
    if (event.buttons === 0) hover(canvas, pointIn(canvas, event));
  };
  canvas.onpointerleave = unhover;
  canvas.onpointerdown = (event) => {
    if (event.button === 0) press(canvas, event);
  };
  canvas.ondblclick = doubleClick;
  canvas.onwheel = (event) => wheel(canvas, event);
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    // The menu key sends this event too, with no button and with the selection for its subject.
    const box = event.button === 2 ? boxAt(pointIn(canvas, event)) : null;
    unhover();
    inTurn(async () => {
      if (box) await select(targetOf(box));
      openFrameMenu({ x: event.clientX, y: event.clientY });
    });
  };
  // What is under a resting pointer changes when the graph does.
  const stops = [cameras.subscribe(unhover), stage.subscribe(unhover)];
  return () => stops.forEach((stop) => stop());
}

function boxAt(at: Point): Box | null {
  const { picture } = stage.value;
  return picture?.view === currentView().id ? picture.boxAt(currentProjection().toPlane(at)) : null;
}

function hover(canvas: HTMLCanvasElement, at: Point): void {
  const box = boxAt(at);
  canvas.style.cursor = at.y < currentProjection().header ? "col-resize" : box ? "pointer" : "default";
  if (box ?? pointer.value.over) pointer.set({ over: box && { box, at } });
}

function press(canvas: HTMLCanvasElement, event: PointerEvent): void {
  const start = pointIn(canvas, event);
  const projection = currentProjection();
  const onClick = (at: Point): void => click(boxAt(at), at, event);
  const from = projection.toPlane(start).x;
  const extend = (at: Point): void => selectSpan(from, currentProjection().toPlane(at).x);
  if (start.y < projection.header) followDrag(canvas, event, extend, () => settings.set({ span: null }));
  else followDrag(canvas, event, event.shiftKey && currentView().id === "timeline" ? extend : drag, onClick);
}

/** Keeps the point of the plane that was grabbed under the pointer. */
function drag(at: Point, by: Point): void {
  const projection = currentProjection();
  const { left, right } = currentCamera();
  const shift = projection.toPlane({ x: at.x - by.x, y: at.y - by.y }).x - projection.toPlane(at).x;
  if (Math.abs(shift) < (right - left) / 2) moveCamera({ left: left + shift, right: right + shift });
  if (currentView().id !== "radial") panBy(0, -by.y / ROW);
}

function wheel(canvas: HTMLCanvasElement, event: WheelEvent): void {
  event.preventDefault();
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW;
  const [dx, dy] = [event.deltaX * pixels, event.deltaY * pixels];
  if (event.ctrlKey || event.metaKey || event.altKey) {
    // A pinch arrives as many small steps with Ctrl held, and a wheel as a few large ones.
    const amount = Math.max(-35, Math.min(dy, 35));
    zoomBy(Math.exp(amount / 100), currentProjection().toPlane(pointIn(canvas, event)).x);
  } else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
    panBy((dx || dy) / stage.value.width, 0);
  } else {
    panBy(0, dy / ROW);
  }
}
