/** A click zooms and a double-click opens the source, so a click waits a moment to see which it is. */
import type { FrameDetails } from "../../generated/FrameDetails";
import { currentCamera, currentProjection, zoomBack, zoomToFrame } from "../state/camera";
import { currentView } from "../state/scene";
import {
  centreSandwich,
  clearSelection,
  inTurn,
  openSource,
  select,
  targetOf,
  toggleChain,
} from "../state/selection";
import { pointer, stage, type Point } from "../state/stores";
import type { Box } from "./picture";
import { BADGE } from "./rows";

const WAIT_MS = 220;
/** The longest that a system lets pass between the clicks of a double-click, by default. */
const DOUBLE_CLICK_MS = 500;

interface Click {
  box: Box;
  at: Point;
  time: number;
  generation: number;
  timer: number;
}

let last: Click | null = null;

export function click(box: Box | null, at: Point, event: MouseEvent): void {
  // The second half of a double-click belongs to the frame of the first, even if that has moved since.
  const isRepeat =
    last &&
    event.timeStamp - last.time < DOUBLE_CLICK_MS &&
    Math.hypot(at.x - last.at.x, at.y - last.at.y) < 4;
  if (isRepeat) return;
  window.clearTimeout(last?.timer);
  last = null;
  const generation = stage.value.picture?.generation ?? 0;
  if (!box) {
    pointer.set({ pressed: null });
    clearSelection();
  } else if (event.ctrlKey || event.metaKey) {
    openSource(box.label.row, generation);
    selectThen(box);
  } else if (isOnBadge(box, at)) {
    selectThen(box, toggleChain);
  } else {
    pointer.set({ pressed: box });
    const timer = window.setTimeout(() => selectThen(box, event.shiftKey ? undefined : enter), WAIT_MS);
    last = { box, at, time: event.timeStamp, generation, timer };
  }
}

export function doubleClick(): void {
  if (!last) return;
  window.clearTimeout(last.timer);
  openSource(last.box.label.row, last.generation);
  if (pointer.value.pressed) selectThen(last.box);
  last = null;
}

/** What a click, or Enter, does with a frame. */
export function enter(frame: FrameDetails): void {
  const view = currentView().id;
  if (view === "sandwich" && frame.function) centreSandwich(frame.function.key);
  else if (view === "radial" && frame.row === currentCamera().focus?.row) zoomBack();
  else zoomToFrame(frame);
}

function selectThen(box: Box, action?: (frame: FrameDetails) => void): void {
  inTurn(async () => {
    const frame = await select(targetOf(box)).finally(() => pointer.set({ pressed: null }));
    if (frame) action?.(frame);
  });
}

function isOnBadge(box: Box, at: Point): boolean {
  if (!box.chain) return false;
  const reach = box.chain.folded ? BADGE : BADGE / 2;
  return at.x < reach || currentProjection().toPlane({ ...at, x: at.x - reach }).x < box.left;
}
