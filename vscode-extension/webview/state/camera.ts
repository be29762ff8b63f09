/** Zoom, pan and back. */
import type { FrameDetails } from "../../generated/FrameDetails";
import type { View } from "../../generated/View";
import type { ViewWindow } from "../../generated/ViewWindow";
import type { Projection } from "../views/kind";
import { currentLayout, currentView } from "./scene";
import { cameras, stage, type Camera } from "./stores";

const WHOLE: Camera = { left: 0, right: 1, top: null, focus: null };
/** Any narrower, and rounding would show as jitter. */
const NARROWEST = 1e-11;

const history = new Map<View, Camera[]>();

/** Whether the last move should be shown as a glide rather than at once. */
export const motion = { glides: false };

export function currentCamera(): Camera {
  return cameras.value[currentView().id] ?? WHOLE;
}

export function currentProjection(camera = currentCamera()): Projection {
  return currentView().project(camera, stage.value);
}

export function wantedWindow(): ViewWindow {
  return currentProjection().window();
}

export function isZoomed(): boolean {
  const { left, right, focus } = currentCamera();
  return left > 0 || right < 1 || focus !== null;
}

export function moveCamera(changes: Partial<Camera>, glides = false): void {
  const camera = { ...currentCamera(), ...changes };
  const width = clamp(camera.right - camera.left, NARROWEST, 1);
  const left = clamp(camera.left, 0, 1 - width);
  motion.glides = glides;
  cameras.set({ [currentView().id]: { ...camera, left, right: left + width } });
}

/** A move that `zoomBack` undoes. */
export function jumpTo(changes: Partial<Camera>): void {
  const before = currentCamera();
  moveCamera(changes, true);
  if (JSON.stringify(before) === JSON.stringify(currentCamera())) return;
  history.set(currentView().id, [...(history.get(currentView().id) ?? []), before]);
}

export function zoomToFrame(frame: FrameDetails): void {
  const { address, row, left, right } = frame;
  if (right <= left) return;
  // A timeline's zoom is a span of time, which stays put whatever happens to the frame.
  const follows = address.path.length > 0 && address.moment === null;
  const focus = follows ? { address, row, left, right, layout: currentLayout() } : null;
  jumpTo({ left, right, focus, top: currentProjection().topFor(row, "focus") });
}

export function zoomBack(): void {
  moveCamera(history.get(currentView().id)?.pop() ?? WHOLE, true);
}

export function resetZoom(): void {
  jumpTo(WHOLE);
}

/** For when views are about to show something else altogether. */
export function forgetCameras(views: View[]): void {
  for (const view of views) history.delete(view);
  motion.glides = false;
  cameras.set(Object.fromEntries(views.map((view) => [view, WHOLE])));
}

/** Shows `factor` times as much, keeping the point `x` of the plane where it is. */
export function zoomBy(factor: number, x: number, glides = false): void {
  const { left, right, focus } = currentCamera();
  const scale = Math.max(factor, NARROWEST / (right - left));
  const range = { left: x - (x - left) * scale, right: x + (right - x) * scale };
  moveCamera({ ...range, focus: range.right - range.left >= 1 ? null : focus }, glides);
}

/** Moves by a fraction of the screen's width, and by rows. */
export function panBy(screens: number, rows: number, glides = false): void {
  const { left, right, top } = currentCamera();
  const shift = screens * (right - left);
  const projection = currentProjection();
  const scrolled = rows === 0 ? top : clamp(projection.top + rows, ...projection.scrollRange);
  moveCamera({ left: left + shift, right: right + shift, top: scrolled }, glides);
}

/** Moves as little as it takes to make a frame visible, and `least` pixels wide. */
export function bringIntoView(frame: FrameDetails, least = 8): void {
  const camera = currentCamera();
  const top = currentProjection().topFor(frame.row, "visible");
  const pixels = stage.value.width / (camera.right - camera.left);
  const width = frame.right - frame.left;
  const shown = Math.min(frame.right, camera.right) - Math.max(frame.left, camera.left);
  if (width <= 0) return;
  if (currentView().id === "radial") {
    if (shown * pixels < least || !currentProjection().shows(frame.row)) centreRings(frame);
  } else if (shown * pixels >= least) moveCamera({ top });
  else {
    const closer = width * Math.min(12, stage.value.width / (1.25 * least));
    const range = width * pixels >= least ? camera.right - camera.left : closer;
    const middle = frame.left + width / 2;
    moveCamera({ left: middle - range / 2, right: middle + range / 2, top, focus: null }, true);
  }
}

/** A sunburst that is merely scrolled falls apart into sectors, so it zooms until the callers are whole rings. */
function centreRings(frame: FrameDetails): void {
  zoomToFrame(frame);
  moveCamera({ top: Math.max(0, frame.row - 2) }, true);
}

/** Scrolls after a change of the canvas's size, if that pushed a frame off it, as opening a panel can. */
export function keepInSight(frame: FrameDetails | null, resize: () => void): void {
  const wasInSight = frame !== null && currentProjection().shows(frame.row);
  resize();
  if (wasInSight && !currentProjection().shows(frame.row)) bringIntoView(frame, 0);
}

/** Carries the camera to where its frame now lies, keeping any panning and zooming done since. */
export function followFocus(frame: FrameDetails | null): void {
  const { left, right, top, focus } = currentCamera();
  if (!focus || !frame || frame.right <= frame.left) {
    moveCamera(WHOLE);
    return;
  }
  const scale = (frame.right - frame.left) / (focus.right - focus.left);
  const carried = (x: number): number => frame.left + (x - focus.left) * scale;
  moveCamera({
    left: carried(left),
    right: carried(right),
    top: top ? top + frame.row - focus.row : top,
    focus: { ...focus, row: frame.row, left: frame.left, right: frame.right, layout: currentLayout() },
  });
}

export function clamp(value: number, least: number, greatest: number): number {
  return Math.max(least, Math.min(value, greatest));
}
