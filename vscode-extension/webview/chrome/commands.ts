/** Everything that the viewer can be told to do. Keys, buttons, menus, the palette and the help all read this list. */
import type { FrameDetails } from "../../generated/FrameDetails";
import type { Action } from "../../shared/messages";
import { enter } from "../graph/clicks";
import { canDo, choose, closePanel, pages, post } from "../host";
import {
  currentCamera,
  currentProjection,
  forgetCameras,
  isZoomed,
  panBy,
  resetZoom,
  zoomBy,
  zoomToFrame,
} from "../state/camera";
import { currentPage, currentScene, currentView, isTableOpen } from "../state/scene";
import {
  centreSandwich,
  clearSelection,
  closeSearch,
  copy,
  copyStack,
  goBack,
  inTurn,
  openSource,
  stepMatch,
  stepSelection,
  stepThread,
  summaryArrived,
  toggleChain,
} from "../state/selection";
import { cropToSpan } from "../state/span";
import { popup, results, settings, type Point } from "../state/stores";
import { VIEWS } from "../views";
import type { ViewKind } from "../views/kind";

export interface Command {
  id: string;
  title: string;
  /** As the help writes them: `Shift+←`, `Ctrl+F`, `N`. */
  keys?: string[];
  /** Whether it applies now. By default it always does. */
  when?: () => boolean;
  /** For a command that toggles something. */
  isOn?: () => boolean;
  run: () => void;
}

const isCompared = (): boolean => results.value.summary?.baseline != null;
/** A snapshot can neither take another baseline nor be one. */
const isOneSide = (): boolean => results.value.status?.holdsBothSides === false;
const viewHas = (setting: ViewKind["settings"][number]) => (): boolean =>
  currentView().settings.includes(setting);
const hasLanes = (): boolean =>
  currentView().id === "timeline" && (results.value.summary?.current.selectedThreads.length ?? 0) > 1;
const hasFunction = (): boolean => results.value.details?.function != null;

/** The graphs, and then the host's pages, each with the next digit. */
const viewCommands = (): Command[] => [
  ...Object.values(VIEWS).map((view, index) => ({
    id: view.id,
    title: `${view.name} view`,
    keys: [`${index + 1}`],
    when: () => results.value.summary !== null && view.isOffered(results.value.summary),
    isOn: () => currentView() === view && !currentPage(),
    run: () => showView(view),
  })),
  ...pages().map((page, index) => ({
    id: page.id,
    title: `${page.name} view`,
    keys: [`${Object.keys(VIEWS).length + index + 1}`],
    when: page.isOffered,
    isOn: () => currentPage() === page,
    run: () => settings.set({ page: page.id }),
  })),
];

const PANEL_COMMANDS: Command[] = [
  { ...toggle("bottomUp", "Bottom-up", "B", turnOver), when: viewHas("bottomUp") },
  {
    ...toggle("fold", "Fold chains", "Shift+F", () => settings.set({ unfolded: [] })),
    when: viewHas("fold"),
  },
  toggle("onlyMyCode", "Only my code", "M"),
  {
    id: "table",
    title: "Function table",
    keys: ["T"],
    isOn: isTableOpen,
    run: () => settings.set({ tableOpen: !isTableOpen() }),
  },
  {
    id: "filter",
    title: "Filter the samples",
    keys: ["Y"],
    isOn: () => settings.value.filterOpen,
    run: openFilter,
  },
  toggle("detailsOpen", "Details of the selection", "I"),
  toggle("legendOpen", "Legend", "L"),
  { id: "options", title: "Options…", keys: [","], run: () => popup.set({ open: { kind: "options" } }) },
];

const FRAME_COMMANDS: Command[] = [
  {
    id: "enter",
    title: "Zoom to the frame, or re-centre",
    keys: ["Enter"],
    when: () => results.value.details !== null,
    run: onSelection(enter),
  },
  {
    id: "zoom",
    title: "Zoom to the frame",
    keys: ["Z"],
    when: () => results.value.details !== null,
    run: onSelection(zoomToFrame),
  },
  {
    id: "source",
    title: "Go to source",
    keys: ["O", "Ctrl+Enter"],
    when: hasFunction,
    run: onSelection((frame) => openSource(frame.function?.row, frame.generation)),
  },
  {
    id: "centre",
    title: "Show callers and callees",
    keys: ["S"],
    when: hasFunction,
    run: onSelection((frame) => {
      if (frame.function) centreSandwich(frame.function.key);
    }),
  },
  {
    id: "chain",
    title: "Fold or unfold the chain",
    keys: ["F"],
    when: () => results.value.details?.chain != null,
    run: onSelection(toggleChain),
  },
  {
    id: "copyName",
    title: "Copy name",
    keys: ["C"],
    when: hasFunction,
    run: onSelection((frame) => copy(frame.function?.name ?? "", "name")),
  },
  { id: "copyStack", title: "Copy stack", keys: ["Shift+C"], when: hasFunction, run: onSelection(copyStack) },
  filterBy("focus", "Keep only stacks with this function"),
  filterBy("ignore", "Drop stacks with this function"),
  filterBy("hide", "Hide this function"),
];

const MOVE_COMMANDS: Command[] = [
  { id: "up", title: "Select the frame above", keys: ["↑"], run: () => stepSelection("up") },
  { id: "down", title: "Select the frame below", keys: ["↓"], run: () => stepSelection("down") },
  { id: "left", title: "Select the frame to the left", keys: ["←"], run: () => stepSelection("left") },
  { id: "right", title: "Select the frame to the right", keys: ["→"], run: () => stepSelection("right") },
  { id: "zoomIn", title: "Zoom in", keys: ["+", "="], run: () => zoomAboutSelection(0.5) },
  { id: "zoomOut", title: "Zoom out", keys: ["-"], run: () => zoomAboutSelection(2) },
  { id: "back", title: "Back", keys: ["Backspace"], run: goBack },
  { id: "reset", title: "Reset zoom", keys: ["0", "Home"], run: resetZoom },
  { id: "panLeft", title: "Pan left", keys: ["Shift+←"], run: () => panBy(-0.2, 0, true) },
  { id: "panRight", title: "Pan right", keys: ["Shift+→"], run: () => panBy(0.2, 0, true) },
  {
    id: "pageUp",
    title: "Scroll up",
    keys: ["PageUp", "Shift+↑"],
    run: () => panBy(0, -0.8 * currentProjection().rows),
  },
  {
    id: "pageDown",
    title: "Scroll down",
    keys: ["PageDown", "Shift+↓"],
    run: () => panBy(0, 0.8 * currentProjection().rows),
  },
  { id: "end", title: "Scroll to the deepest row", keys: ["End"], run: () => panBy(0, Infinity) },
  { id: "nextThread", title: "Next thread", keys: ["]"], when: hasLanes, run: () => stepThread("right") },
  {
    id: "previousThread",
    title: "Previous thread",
    keys: ["["],
    when: hasLanes,
    run: () => stepThread("left"),
  },
];

const OTHER_COMMANDS: Command[] = [
  {
    id: "search",
    title: "Search",
    keys: ["/", "Ctrl+F"],
    isOn: () => settings.value.search !== null,
    run: openSearch,
  },
  {
    id: "next",
    title: "Next match",
    keys: ["N", "F3"],
    when: () => Boolean(settings.value.search),
    run: () => stepMatch(1),
  },
  {
    id: "previous",
    title: "Previous match",
    keys: ["Shift+N", "Shift+F3"],
    when: () => Boolean(settings.value.search),
    run: () => stepMatch(-1),
  },
  {
    id: "markSpan",
    title: "Select the frame's span of time",
    keys: ["X"],
    when: () => results.value.details?.time != null,
    run: onSelection((frame) => settings.set({ span: frame.time })),
  },
  {
    id: "crop",
    title: "Crop to the span",
    keys: ["Shift+X"],
    when: () => currentView().id === "timeline" && settings.value.span !== null,
    run: cropToSpan,
  },
  {
    id: "clearSpan",
    title: "Clear the span",
    when: () => settings.value.span !== null,
    run: () => settings.set({ span: null }),
  },
  {
    id: "escape",
    title: "Close the search or the source, zoom out, or deselect",
    keys: ["Esc"],
    run: retreat,
  },
  { id: "palette", title: "All commands", keys: ["P"], run: () => popup.set({ open: { kind: "palette" } }) },
  { id: "help", title: "Keys and gestures", keys: ["?"], run: () => popup.set({ open: { kind: "help" } }) },
];

const FILE_COMMANDS: Command[] = [
  { id: "json", title: "Export JSON…", run: () => post({ type: "export", format: "json" }) },
  { id: "csv", title: "Export CSV…", run: () => post({ type: "export", format: "csv" }) },
  { id: "svg", title: "Export SVG…", when: () => !currentPage(), run: exportPicture },
  action("saveSnapshot", "Save snapshot…", () => true),
  action("pickBaseline", "Choose a baseline…", isOneSide),
  action("swap", "Swap baseline and current", isCompared),
  action("clearBaseline", "Clear the baseline", () => isCompared() && isOneSide()),
  action("pin", "Pin the baseline", () => results.value.status?.canPin === true),
  action("useAsCurrent", "Use as current", () => results.value.status?.active === false),
  action("useAsBaseline", "Use as baseline", () => results.value.status?.active === false && isOneSide()),
];

/** The other commands act on a graph, so they do not apply on a page of the host's. */
const ON_ANY_PAGE = ["filter", "options", "escape", "palette", "help"];

export function commandGroups(): Record<string, Command[]> {
  return {
    Views: [...viewCommands(), ...PANEL_COMMANDS],
    "The selected frame": FRAME_COMMANDS,
    Moving: MOVE_COMMANDS,
    More: OTHER_COMMANDS,
    Files: FILE_COMMANDS,
  };
}

/** The commands that apply now, optionally those with the given ids, in that order. */
export function availableCommands(ids?: string[]): Command[] {
  const anywhere = [...viewCommands(), ...FILE_COMMANDS].map(({ id }) => id).concat(ON_ANY_PAGE);
  const all = Object.values(commandGroups()).flat();
  const chosen = ids ? ids.flatMap((id) => all.filter((command) => command.id === id)) : all;
  return chosen.filter(({ id, when }) => (!currentPage() || anywhere.includes(id)) && (when?.() ?? true));
}

/** For the host, which may ask before there is a graph. */
export function runWhenReady(id: string): void {
  inTurn(async () => {
    await summaryArrived();
    availableCommands([id])[0]?.run();
  });
}

export function openMainMenu(at: Point): void {
  const commands = [
    ...["bottomUp", "onlyMyCode", "fold", "filter", "legendOpen", "options"],
    ...["pickBaseline", "swap", "pin", "clearBaseline"],
    ...["svg", "json", "csv", "saveSnapshot", "palette", "help"],
  ];
  popup.set({ open: { kind: "menu", at, title: "More", commands } });
}

export function openFrameMenu(at: Point): void {
  const commands = [
    "source",
    "centre",
    "zoom",
    "chain",
    "markSpan",
    "focus",
    "ignore",
    "hide",
    "copyName",
    "copyStack",
    "reset",
    "palette",
  ];
  popup.set({ open: { kind: "menu", at, title: results.value.details?.name ?? "Graph", commands } });
}

function toggle(
  setting: "bottomUp" | "fold" | "onlyMyCode" | "detailsOpen" | "legendOpen",
  title: string,
  key: string,
  after?: () => void,
): Command {
  const run = (): void => {
    settings.set({ [setting]: !settings.value[setting] });
    after?.();
  };
  return { id: setting, title, keys: [key], isOn: () => settings.value[setting], run };
}

function action(id: Action, title: string, when: () => boolean): Command {
  return { id, title, when: () => canDo(id) && when(), run: () => post({ type: "action", action: id }) };
}

/** A new focus replaces the last one. The other filters add up. */
function filterBy(key: "focus" | "ignore" | "hide", title: string): Command {
  const run = onSelection((frame) => {
    const whole = `^${frame.function?.recorded.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") ?? ""}$`;
    const before = key === "focus" ? null : results.value.status?.filter?.[key];
    choose({ [key]: before ? `${before}|${whole}` : whole });
  });
  return { id: key, title, when: hasFunction, run };
}

function onSelection(
  act: (frame: FrameDetails & { generation: number }) => void | Promise<void>,
): () => void {
  return () => inTurn(() => (results.value.details ? act(results.value.details) : undefined));
}

function showView(view: ViewKind): void {
  settings.set({ page: null });
  const selected = results.value.details?.function;
  if (view.id === "sandwich" && selected) centreSandwich(selected.key);
  else settings.set({ view: view.id });
}

function turnOver(): void {
  forgetCameras(Object.values(VIEWS).flatMap((view) => (view.settings.includes("bottomUp") ? view.id : [])));
}

function zoomAboutSelection(factor: number): void {
  const { left, right } = currentCamera();
  const frame = results.value.details;
  const about = frame && frame.left < right && frame.right > left ? frame : { left, right };
  zoomBy(factor, (Math.max(left, about.left) + Math.min(right, about.right)) / 2, true);
}

function openSearch(): void {
  if (settings.value.search === null) settings.set({ search: "" });
  const field = document.querySelector<HTMLInputElement>(".search input");
  field?.focus();
  field?.select();
}

function openFilter(): void {
  settings.set({ filterOpen: true });
  popup.set({ wantsFilter: true });
}

function retreat(): void {
  if (settings.value.search !== null) closeSearch();
  else if (closePanel()) return;
  else if (isZoomed()) goBack();
  else clearSelection();
}

function exportPicture(): void {
  const { left, right } = currentCamera();
  post({ type: "export", format: "svg", picture: { scene: currentScene(), left, right } });
}
