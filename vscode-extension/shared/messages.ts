// What the viewer and its host say to each other.
//
// The webview sends `ready` whenever its page loads, which is also after its tab was hidden, and the host
// answers with `status`. Everything that is drawn then comes from `view` requests, which the host passes
// to the daemon's `flameline/view` unread.

import type { Basis } from "../generated/Basis";
import type { Filter } from "../generated/Filter";
import type { Matching } from "../generated/Matching";
import type { Metric } from "../generated/Metric";
import type { Normalize } from "../generated/Normalize";
import type { ViewPicture } from "../generated/ViewPicture";
import type { ViewRequest } from "../generated/ViewRequest";
import type { ViewResponse } from "../generated/ViewResponse";
import type { Warning } from "../generated/Warning";

export type ToHost =
  | { type: "ready" }
  /** Answered by exactly one `answer` or `failure` with the same id. */
  | { type: "view"; id: number; request: ViewRequest }
  /** Changes the given choices and keeps the others. Hints follow. */
  | { type: "choose"; choices: Partial<Choices> }
  | { type: "action"; action: Action }
  /** Opens a function's source beside the graph. A row means nothing in another generation. */
  | { type: "openSource"; row: number; generation: number }
  | { type: "export"; format: "json" | "csv" }
  | { type: "export"; format: "svg"; picture: ViewPicture }
  | { type: "copy"; text: string };

/** Named as in flameline.toml. Null returns a choice to its default. */
export interface Choices extends Filter {
  match: Matching;
  basis: Basis | null;
  metric: Metric;
  /** A name, an index, or `all`. */
  thread: string | null;
  baseline_thread: string | null;
  weight: string | null;
  normalize: Normalize | null;
}

export type Action =
  | "useAsCurrent"
  | "useAsBaseline"
  /** Asks the user for a baseline to compare this tab's profile with. */
  | "pickBaseline"
  | "clearBaseline"
  | "swap"
  /** Pairs by `follow`, and remembers that in flameline.toml. */
  | "follow"
  | "pin"
  | "saveSnapshot"
  | "cancel"
  | "reload"
  | "openSettings"
  | "openAsText";

export type ToWebview =
  /** Sent after `ready`, and again whenever any part of it changes. */
  | { type: "status"; status: Status }
  | { type: "answer"; id: number; generation: number; response: ViewResponse }
  | { type: "failure"; id: number; message: string }
  /** Selects a function, for "Show in flame graph". Send it after the `status` that follows `ready`. */
  | { type: "reveal"; row: number }
  /** Runs one of the viewer's own commands, once there is a graph. */
  | { type: "run"; command: "diff" | "svg" }
  /** Returns to a state that the viewer once saved, as the browser's Back does. */
  | { type: "restore"; state: unknown };

export interface Status {
  /** The file that the tab was opened on, without its folder. */
  title: string;
  /** That of the last good result, or null while there is none. Any new value makes the webview ask again. */
  generation: number | null;
  /** The load under way. The last good result stays in view meanwhile. */
  loading: Loading | null;
  /** Why the latest load failed, with the file and the cause. With a `generation`, the result is stale. */
  error: string | null;
  /** Whether this tab's comparison feeds the hints. If not, it offers "use as current" and "use as baseline". */
  active: boolean;
  /** Whether the baseline is `previous`, so that it can be pinned. */
  canPin: boolean;
  /** Whether its file has the baseline too, so that none can be set or cleared. */
  holdsBothSides: boolean;
  /** Which samples and frames the result leaves out. */
  filter: Filter | null;
  /** What only the source shows. It comes later than the graph. */
  sourceWarnings: Warning[];
}

export interface Loading {
  message: string;
  /** From 0 to 1, where the size is known. */
  fraction: number | null;
}
