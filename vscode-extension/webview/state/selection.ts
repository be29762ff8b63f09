/** Selecting frames, and what can be done with the selected one. */
import type { FrameDetails } from "../../generated/FrameDetails";
import type { FrameStep } from "../../generated/FrameStep";
import type { FrameTarget } from "../../generated/FrameTarget";
import type { FunctionKey } from "../../generated/FunctionKey";
import type { Box } from "../graph/picture";
import { ask, post } from "../host";
import {
  bringIntoView,
  currentCamera,
  currentProjection,
  forgetCameras,
  isZoomed,
  moveCamera,
  zoomBack,
} from "./camera";
import { reportFailure } from "./query";
import { currentScene, currentView } from "./scene";
import { popup, results, settings } from "./stores";

const TOAST_MS = 2500;

/** The functions that the sandwich was centred on before. Null is its default. */
const centres: (FunctionKey | null)[] = [];

let queue: Promise<unknown> = Promise.resolve();
/** While a task is starting: what it has started, which belongs to the same turn. */
let started: unknown[] | null = null;
let toastTimer: number | undefined;

/** Runs after the tasks before it, so that keys typed in a hurry act on the frame that they were meant for. */
export function inTurn(task: () => unknown): void {
  if (started) {
    started.push(task());
    return;
  }
  const run = (): Promise<unknown> => {
    const tasks: unknown[] = (started = []);
    try {
      tasks.push(task());
    } finally {
      started = null;
    }
    return Promise.all(tasks);
  };
  queue = queue.then(run).catch(reportFailure);
}

/** Selects a frame and returns it, or returns null and leaves the selection alone. */
export async function select(
  target: FrameTarget,
  step: FrameStep | null = null,
): Promise<FrameDetails | null> {
  const { generation, value } = await ask({ type: "details", scene: currentScene(), target, step });
  if (value) {
    settings.set({ selection: value.address });
    results.set({ details: { ...value, generation } });
  }
  return value;
}

export function targetOf(box: Box): FrameTarget {
  return { by: "point", row: box.row, x: (box.left + box.right) / 2 };
}

export function clearSelection(): void {
  settings.set({ selection: null });
  results.set({ details: null });
}

export function stepSelection(step: FrameStep): void {
  inTurn(async () => {
    const address = results.value.details?.address;
    const { left, right, focus } = currentCamera();
    const row = focus?.row ?? Math.max(0, Math.ceil(currentProjection().top));
    const frame = await (address
      ? select({ by: "address", address }, step)
      : select({ by: "point", row, x: (left + right) / 2 }));
    if (frame) bringIntoView(frame);
  });
}

/** Selects the root of the timeline's next or previous thread, and puts it at the top. */
export function stepThread(step: "left" | "right"): void {
  inTurn(async () => {
    const address = results.value.details?.address;
    const root = await select(
      address?.moment
        ? { by: "address", address: { ...address, path: [] } }
        : { by: "point", row: 0, x: 0.5 },
      step,
    );
    if (root) moveCamera({ top: root.row }, true);
  });
}

export function closeSearch(): void {
  settings.set({ search: null });
  results.set({ search: null, match: null });
}

export function stepMatch(direction: 1 | -1): void {
  inTurn(async () => {
    const { search } = settings.value;
    if (!search) return;
    const { frames } = (await ask({ type: "search", scene: currentScene(), search })).value;
    if (frames === 0) return;
    const { match } = results.value;
    const from = match?.of === frames ? match.index : Math.min(0, -direction);
    const index = (from + direction + frames) % frames;
    results.set({ match: { index, of: frames } });
    await show({ by: "match", search, index });
  });
}

/** For the table: the sandwich centres on the function, and any other view selects its most telling frame. */
export function revealFunction(key: FunctionKey): void {
  inTurn(async () => {
    if (currentView().id === "sandwich") centreSandwich(key);
    else if (!(await show({ by: "function", key }))) toast("This graph has no frame of that function.");
  });
}

/** For "Show in flame graph", which may come before there is a graph. */
export function revealRow(row: number): void {
  inTurn(async () => {
    await summaryArrived();
    if (await show({ by: "row", row })) return;
    // Only the whole graph is sure to have the function.
    settings.set({ view: null, bottomUp: false, onlyMyCode: false, span: null, widths: "combined" });
    await show({ by: "row", row });
  });
}

export function centreSandwich(key: FunctionKey): void {
  if (currentView().id !== "sandwich") centres.length = 0;
  else if (key !== settings.value.centre) centres.push(settings.value.centre);
  setCentre(key);
}

export function canGoBack(): boolean {
  return isZoomed() || (currentView().id === "sandwich" && centres.length > 0);
}

/** Undoes the last zoom or else, in the sandwich, the last change of its centre. */
export function goBack(): void {
  if (canGoBack() && !isZoomed()) setCentre(centres.pop() ?? null);
  else zoomBack();
}

function setCentre(centre: FunctionKey | null): void {
  if (centre === null) clearSelection();
  else settings.set({ selection: { path: [centre], callers: false, moment: null } });
  settings.set({ view: "sandwich", centre });
  forgetCameras(["sandwich"]);
}

export function toggleChain({ address, chain }: FrameDetails): void {
  if (!chain) return;
  const first = address.path.slice(0, address.path.length - chain.position);
  const others = settings.value.unfolded.filter((path) => path.join() !== first.join());
  settings.set({ unfolded: chain.folded ? [...others, first] : others });
}

export function openSource(row: number | null | undefined, generation: number): void {
  if (row != null) post({ type: "openSource", row, generation });
}

export function copy(text: string, what: string): void {
  post({ type: "copy", text });
  toast(`Copied the ${what}.`);
}

export async function copyStack({ address }: FrameDetails): Promise<void> {
  copy((await ask({ type: "stack", scene: currentScene(), address })).value, "stack");
}

/** Selects a frame and puts it in sight, unfolding the chain that hides it. */
export async function show(target: FrameTarget): Promise<boolean> {
  let frame = await select(target);
  if (frame?.chain?.folded && frame.chain.position > 0) {
    toggleChain(frame);
    frame = await select({ by: "address", address: frame.address });
  }
  if (frame) bringIntoView(frame);
  return frame !== null;
}

export function toast(text: string): void {
  popup.set({ toast: text });
  window.clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => popup.set({ toast: null }), TOAST_MS);
}

export async function summaryArrived(): Promise<void> {
  while (!results.value.summary || !document.querySelector("canvas"))
    await new Promise(requestAnimationFrame);
}
