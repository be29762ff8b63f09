/**
 * Keeps the viewer's state in the browser's history. The address holds the view and the focus, so it can be
 * bookmarked, and a change of either is a step that Back undoes. The entry's own state holds the rest.
 */
import type { View } from "../../../generated/View";
import { VERSION, type Camera, type Saved } from "../../state/stores";
import { VIEWS } from "../../views";

/** Browsers limit how often the history may be rewritten. */
const REWRITE_MS = 400;

let rewrite: number | undefined;

export function savedState(): unknown {
  window.clearTimeout(rewrite);
  return history.state ?? stateOf(new URLSearchParams(location.hash.slice(1)));
}

export function saveState(state: Saved, view: View): void {
  window.clearTimeout(rewrite);
  const hash = `#${addressOf(state, view).toString()}`;
  // The first address only spells out where the page started.
  if (history.state === null) history.replaceState(state, "", hash);
  else if (hash !== location.hash) history.pushState(state, "", hash);
  else rewrite = window.setTimeout(() => history.replaceState(state, ""), REWRITE_MS);
}

function addressOf({ settings, cameras }: Saved, view: View): URLSearchParams {
  const focus = cameras[view]?.focus?.address;
  const parts = {
    view: settings.page ?? view,
    centre: view === "sandwich" && settings.centre?.toString(),
    bottomUp: settings.bottomUp && "1",
    [focus?.callers ? "callers" : "focus"]: focus?.path.join("."),
  };
  return new URLSearchParams(Object.entries(parts).flatMap(([key, value]) => (value ? [[key, value]] : [])));
}

function stateOf(address: URLSearchParams): Saved {
  const name = address.get("view");
  const view = Object.values(VIEWS).find(({ id }) => id === name)?.id ?? null;
  const path = (address.get("focus") ?? address.get("callers"))?.split(".").map(Number);
  const centre = address.get("centre");
  // A focus of no known layout makes the camera look for its frame.
  const frame = path && { path, callers: address.has("callers"), moment: null };
  const camera: Camera | undefined = frame && {
    left: 0,
    right: 1,
    top: null,
    focus: { address: frame, row: 0, left: 0, right: 1, layout: "" },
  };
  return {
    version: VERSION,
    settings: {
      view,
      page: view ? null : name,
      centre: centre === null ? null : Number(centre),
      bottomUp: address.has("bottomUp"),
    },
    cameras: view && camera ? { [view]: camera } : {},
  };
}
