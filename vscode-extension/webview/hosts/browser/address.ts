/**
 * Keeps the viewer's state in the browser's history. The address holds the view, the focus, the zoom and the filters,
 * so it can be bookmarked. A change of any but the zoom is a step that Back undoes. The entry's own state holds the rest.
 */
import type { Filter } from "../../../generated/Filter";
import type { View } from "../../../generated/View";
import { toast } from "../../state/selection";
import { VERSION, type Camera, type Saved } from "../../state/stores";
import { VIEWS } from "../../views";
import { call, messageOf } from "./site";

/** Browsers limit how often the history may be rewritten. */
const REWRITE_MS = 400;

/** Each filter's name in the address. `focus` there is the frame that was zoomed to. */
const FILTERS = { focus: "keep", ignore: "drop", hide: "hide", label: "label" } as const;
const FILTER_KEYS = Object.keys(FILTERS) as (keyof typeof FILTERS)[];

type Patterns = Pick<Filter, keyof typeof FILTERS>;

let rewrite: number | undefined;
/** The filters that the address shows, and those that the server was last heard to have. */
let wanted: Patterns | undefined;
let heard: string | undefined;

/** Gives the server the filters of an address that the viewer wrote. Any other leaves them as they are. */
export function adoptFilter(): void {
  const address = currentAddress();
  if (!address.has("view")) return;
  wanted = patternsOf((key) => address.get(FILTERS[key]));
  if (JSON.stringify(wanted) !== heard)
    call("choose", wanted).catch((error: unknown) => toast(messageOf(error)));
}

/** Takes the server's filters, and says whether the address has to change. */
export function noteFilter(filter: Filter | null): boolean {
  const now = patternsOf((key) => filter?.[key] ?? null);
  const isNews = heard === undefined ? wanted === undefined : JSON.stringify(now) !== heard;
  heard = JSON.stringify(now);
  if (isNews) wanted = now;
  return isNews;
}

export function savedState(): unknown {
  window.clearTimeout(rewrite);
  return history.state ?? stateOf(currentAddress());
}

export function saveState(state: Saved, view: View): void {
  window.clearTimeout(rewrite);
  const [before, address] = [currentAddress(), addressOf(state, view)];
  const hash = `#${address.toString()}`;
  for (const each of [before, address]) each.delete("zoom");
  // The first address only spells out where the page started.
  if (history.state === null) history.replaceState(state, "", hash);
  else if (address.toString() !== before.toString()) history.pushState(state, "", hash);
  else rewrite = window.setTimeout(() => history.replaceState(state, "", hash), REWRITE_MS);
}

function addressOf({ settings, cameras }: Saved, view: View): URLSearchParams {
  const { left = 0, right = 1 } = cameras[view] ?? {};
  const focus = cameras[view]?.focus?.address;
  const parts = {
    view: settings.page ?? view,
    centre: view === "sandwich" && settings.centre?.toString(),
    bottomUp: settings.bottomUp && "1",
    [focus?.callers ? "callers" : "focus"]: focus?.path.join("."),
    zoom: !focus && right - left < 1 && `${left}_${right}`,
    span: settings.span && `${settings.span.start}_${settings.span.end}`,
    onlyMyCode: settings.onlyMyCode && "1",
    ...Object.fromEntries(FILTER_KEYS.map((key) => [FILTERS[key], wanted?.[key]])),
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
  const focus = frame ? { address: frame, row: 0, left: 0, right: 1, layout: "" } : null;
  const [zoom, span] = [rangeOf(address.get("zoom")), rangeOf(address.get("span"))];
  const [left, right] = zoom && zoom.start >= 0 && zoom.end <= 1 ? [zoom.start, zoom.end] : [0, 1];
  const camera: Camera | null = (focus ?? zoom) && { left, right, top: null, focus };
  return {
    version: VERSION,
    settings: {
      view,
      page: view ? null : name,
      centre: centre === null ? null : Number(centre),
      bottomUp: address.has("bottomUp"),
      onlyMyCode: address.has("onlyMyCode"),
      span,
    },
    cameras: view && camera ? { [view]: camera } : {},
  };
}

function currentAddress(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

function patternsOf(pattern: (key: keyof Patterns) => string | null): Patterns {
  return {
    focus: pattern("focus"),
    ignore: pattern("ignore"),
    hide: pattern("hide"),
    label: pattern("label"),
  };
}

function rangeOf(text: string | null): { start: number; end: number } | null {
  const [start = NaN, end = NaN] = text?.split("_").map(Number) ?? [];
  return start < end ? { start, end } : null;
}
