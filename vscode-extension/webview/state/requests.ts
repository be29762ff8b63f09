/** Asks the daemon for whatever the present state needs. */
import type { Scene } from "../../generated/Scene";
import { Picture } from "../graph/picture";
import { MINIMAP_BANDS } from "../graph/minimap";
import { currentCamera, followFocus, wantedWindow } from "./camera";
import { Query } from "./query";
import { currentLayout, currentScene, currentView } from "./scene";
import { carrySpan } from "./span";
import { cameras, results, settings, stage } from "./stores";
import { followSubject } from "./subject";

const summary = new Query<"summary">(({ generation, value }) => {
  const compared = value.baseline !== null;
  // Setting a baseline asks to see the difference, whichever view was open.
  const before = settings.value.compared;
  if (compared !== before) settings.set({ compared, ...(before === false && { view: null }) });
  carrySpan(results.value.summary?.time ?? null, value.time);
  results.set({ summary: { ...value, generation }, match: null });
});

const viewport = new Query<"viewport">(({ generation, value }, request) => {
  if (JSON.stringify([generation, request.scene]) !== currentLayout()) return;
  stage.set({ picture: new Picture(value, request, generation) });
});

const minimap = new Query<"minimap">(({ value }) => stage.set({ minimap: value }));

const search = new Query<"search">(({ value }) => results.set({ search: value }));

const selection = new Query<"details">(({ generation, value }, _, isLatest) => {
  if (isLatest) results.set({ details: value && { ...value, generation } });
});

const focus = new Query<"details">(({ value }, _, isLatest) => {
  if (isLatest) followFocus(value);
});

export function startRequests(): void {
  let queued = false;
  // One action often changes several stores, and only the state after all of them is worth asking about.
  const changed = (): void => {
    if (queued) return;
    queued = true;
    queueMicrotask(() => {
      queued = false;
      request();
    });
  };
  for (const store of [settings, cameras, results, stage]) store.subscribe(changed);
}

function request(): void {
  const generation = results.value.status?.generation ?? null;
  summary.want(generation === null ? null : { type: "summary" });
  if (results.value.summary?.generation !== generation) return;
  const scene = currentScene();
  const pattern = settings.value.search ?? "";
  const address = settings.value.selection;
  if (!requestGraph(scene, pattern)) return;
  followSubject(results.value.summary);
  search.want(pattern ? { type: "search", scene, search: pattern } : null);
  selection.want(address && { type: "details", scene, target: { by: "address", address }, step: null });
}

/** Returns whether there is a place to draw it. */
function requestGraph(scene: Scene, search: string): boolean {
  const { width, picture } = stage.value;
  if (width === 0) return false;
  const anchor = currentCamera().focus;
  // The camera has to find its frame again before it is worth asking what it sees.
  const lost = anchor && anchor.layout !== currentLayout() ? anchor.address : null;
  focus.want(lost && { type: "details", scene, target: { by: "address", address: lost }, step: null });
  viewport.want(lost ? null : { type: "viewport", scene, window: wantedWindow(), search });
  const wantsMinimap = currentView().hasMinimap && picture !== null;
  minimap.want(wantsMinimap ? { type: "minimap", scene, pixels: width, bands: MINIMAP_BANDS, search } : null);
  return true;
}
