/** All of the viewer's state. `settings` and `cameras` outlive the page; the rest is asked for again. */
import type { FrameAddress } from "../../generated/FrameAddress";
import type { FrameDetails } from "../../generated/FrameDetails";
import type { Minimap } from "../../generated/Minimap";
import type { Scene } from "../../generated/Scene";
import type { SearchResult } from "../../generated/SearchResult";
import type { TableQuery } from "../../generated/TableQuery";
import type { View } from "../../generated/View";
import type { ViewSummary } from "../../generated/ViewSummary";
import type { Status } from "../../shared/messages";
import type { Box, Picture } from "../graph/picture";
import { Store } from "./store";

export interface Settings extends Omit<Scene, "view"> {
  /** Null until the user picks one: a comparison then shows Diff, and a single profile Aggregated. */
  view: View | null;
  selection: FrameAddress | null;
  /** Null while the search box is closed. */
  search: string | null;
  /** Null until the user chooses: the table is then open in Sandwich only. */
  tableOpen: boolean | null;
  table: Omit<TableQuery, "onlyMyCode" | "span">;
  detailsOpen: boolean;
  /** Null until the user drags it. */
  dockHeight: number | null;
  legendOpen: boolean;
  filterOpen: boolean;
  /** The id of the host's page that takes the graph's place. */
  page: string | null;
  /** Whether the sides were two when `view` was picked. Null before the first result. */
  compared: boolean | null;
}

/** The part of the graph's plane that a view shows. */
export interface Camera {
  left: number;
  right: number;
  /** The row at the top edge. Null until the user scrolls. */
  top: number | null;
  focus: Focus | null;
}

/** The frame that was zoomed to. When the layout changes, the camera moves with it. */
export interface Focus {
  address: FrameAddress;
  row: number;
  left: number;
  right: number;
  /** The layout in which it lay there. */
  layout: string;
}

export type Summary = ViewSummary & { generation: number };

export interface Results {
  status: Status | null;
  summary: Summary | null;
  details: (FrameDetails & { generation: number }) | null;
  search: SearchResult | null;
  /** Which match is selected, and of how many. Another count means another graph. */
  match: { index: number; of: number } | null;
  /** Why the last request failed. */
  failure: string | null;
}

export interface Stage {
  width: number;
  height: number;
  picture: Picture | null;
  minimap: Minimap | null;
}

export interface Point {
  x: number;
  y: number;
}

export type Popup =
  { kind: "palette" | "help" | "options" } | { kind: "menu"; at: Point; title: string; commands: string[] };

/** Raised when `Saved` changes shape, so that a tab from before an update starts afresh. */
export const VERSION = 1;
const KEEP_MS = 100;

export interface Saved {
  version: number;
  settings: Partial<Settings>;
  cameras: Partial<Record<View, Camera>>;
}

export const settings = new Store<Settings>({
  view: null,
  bottomUp: false,
  widths: "combined",
  fold: true,
  unfolded: [],
  onlyMyCode: false,
  span: null,
  centre: null,
  selection: null,
  search: null,
  tableOpen: null,
  table: { sort: "rank", ascending: false, search: "", filter: "all", basis: null },
  detailsOpen: true,
  dockHeight: null,
  legendOpen: false,
  filterOpen: false,
  page: null,
  compared: null,
});
export const cameras = new Store<Saved["cameras"]>({});
export const results = new Store<Results>({
  status: null,
  summary: null,
  details: null,
  search: null,
  match: null,
  failure: null,
});
export const stage = new Store<Stage>({ width: 0, height: 0, picture: null, minimap: null });
export const pointer = new Store<{ over: { box: Box; at: Point } | null; pressed: Box | null }>({
  over: null,
  pressed: null,
});
export const popup = new Store<{
  open: Popup | null;
  toast: string | null;
  /** The filter bar is to take the focus. */
  wantsFilter: boolean;
}>({ open: null, toast: null, wantsFilter: false });

export function restoreState(state: unknown): void {
  const saved = state as Saved | null | undefined;
  if (saved?.version !== VERSION) return;
  const unzoomed = Object.keys(cameras.value).map((view) => [view, undefined] as const);
  // A change of the settings saves the state, so the cameras must be in place first.
  cameras.set({ ...Object.fromEntries(unzoomed), ...saved.cameras });
  settings.set(saved.settings);
}

/** Hands `save` the state whenever it changes. */
export function keepState(save: (state: Saved) => void): void {
  let timer: number | undefined;
  const saveNow = (): void => {
    window.clearTimeout(timer);
    timer = undefined;
    save({ version: VERSION, settings: settings.value, cameras: cameras.value });
  };
  settings.subscribe(saveNow);
  // The camera moves many times a second, and the state holds call paths that can be thousands of frames long.
  cameras.subscribe(() => (timer ??= window.setTimeout(saveNow, KEEP_MS)));
  window.addEventListener("pagehide", saveNow);
}
