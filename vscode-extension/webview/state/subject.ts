/** Keeps the selection, or else the culprit, in sight when the graph is arranged anew. */
import type { FrameTarget } from "../../generated/FrameTarget";
import { ask } from "../host";
import { bringIntoView, isZoomed } from "./camera";
import { currentLayout, currentScene } from "./scene";
import { inTurn } from "./selection";
import { cameras, results, settings, stage, type Summary } from "./stores";

/** In pixels: what a letter of a name takes, and what its frame needs besides. */
const LETTER = 7;
const AROUND_NAME = 24;
const MOST_LETTERS = 14;

let last: string | undefined;

export function followSubject(summary: Summary): void {
  if (stage.value.picture?.layout !== currentLayout()) return;
  const { view, bottomUp, onlyMyCode, widths } = currentScene();
  const sides = [summary.baseline, summary.current].map((side) => [side?.label, side?.selectedThreads]);
  const culprit = view === "diff" && !bottomUp ? summary.named[0] : undefined;
  const arrangement = JSON.stringify([
    view,
    bottomUp,
    onlyMyCode,
    widths,
    sides,
    summary.valueType,
    culprit?.text,
  ]);
  // A page that comes back keeps the camera that the user left.
  const stays = arrangement === last || (last === undefined && cameras.value[view] !== undefined);
  last = arrangement;
  const address = settings.value.selection;
  if (stays) return;
  if (address) look({ by: "address", address });
  else if (culprit && !isZoomed()) {
    const letters = Math.min(culprit.text.length - 2, MOST_LETTERS);
    look({ by: "function", key: culprit.key }, AROUND_NAME + LETTER * letters);
  }
}

function look(target: FrameTarget, least?: number): void {
  inTurn(async () => {
    const [layout, details] = [currentLayout(), results.value.details];
    const { value } = await ask({ type: "details", scene: currentScene(), target, step: null });
    const isOvertaken = target.by === "function" && details !== results.value.details;
    if (value && layout === currentLayout() && !isOvertaken) bringIntoView(value, least);
  });
}
