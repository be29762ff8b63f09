/** The commands that choose what is compared. */
import path from "node:path";
import * as vscode from "vscode";
import type { ComparisonStatus } from "../../generated/ComparisonStatus";
import type { SetSidesParams } from "../../generated/SetSidesParams";
import { holdsBothSides } from "../../shared/describe";
import { hasSides } from "../comparisons";
import { commands, Refusal } from "../notify";
import type { Feature, Services } from "../services";
import { pickSide, pickSplit } from "../sides/pick";
import { runAction } from "../viewer/actions";
import { onlyFile, showComparison, showFile } from "../viewer/show";
import type { Tab } from "../viewer/tabs";

type Sides = Omit<SetSidesParams, "id">;

export const sideCommands: Feature = (services) => {
  const { daemon, comparisons, tabs } = services;
  /** The comparison in the focused graph, or else the active one. */
  const inFront = async () => tabs.focused()?.id ?? (await comparisons.chosen()).id;
  const active = async () => (await activeInFront(services)).id;
  const setBaseline = async (baseline: string[]) => {
    refuseBothSides(comparisons.get(await inFront()));
    await daemon.request("flameline/setSides", { id: await active(), baseline });
  };
  return commands({
    open: onSelection((selected) => open(services, selected)),
    setBaseline: onSelection((selected) => setSide(services, "baseline", selected)),
    setCurrent: onSelection((selected) => setSide(services, "current", selected)),
    compare: onSelection((selected) => compare(services, selected)),
    compareWithPrevious: () => setBaseline(["previous"]),
    clearBaseline: () => setBaseline([]),
    clear: async () => daemon.request("flameline/clear", { id: await active() }),
    pin: async () => daemon.request("flameline/pin", { id: await active(), pinned: true }),
    unpin: async () => daemon.request("flameline/pin", { id: await active(), pinned: false }),
    swap: async () => daemon.request("flameline/swap", { id: await inFront() }),
    reload: async () => daemon.request("flameline/reload", { id: await inFront() }),
    cancel: async () => daemon.request("flameline/cancel", { id: await inFront() }),
  });
};

/** The active comparison in focus. A command must not reach it from behind the graph of another. */
async function activeInFront(services: Services): Promise<ComparisonStatus> {
  const [status, tab] = [await services.comparisons.target(), services.tabs.focused()];
  if (!tab || services.comparisons.get(tab.id)?.active !== false) return status;
  throw new Refusal("This graph stands alone: it is not the comparison that the hints come from.", {
    "Use as Current": () => runAction(services, tab, "useAsCurrent"),
    ...(hasSides(status) && { "Show That Comparison": () => showComparison(services, status) }),
  });
}

function refuseBothSides(status: ComparisonStatus | undefined): void {
  if (status && holdsBothSides(status))
    throw new Error(`${(status.current ?? status.baseline)?.label ?? ""} holds both sides of a comparison.`);
}

/** The Explorer passes the clicked file and the whole selection, a tab its file, and the palette nothing. */
function onSelection(run: (selected: vscode.Uri[]) => Promise<void>) {
  return (clicked?: unknown, selection?: unknown) =>
    run(
      (Array.isArray(selection) && selection.length > 0 ? selection : [clicked]).filter(
        (uri) => uri instanceof vscode.Uri,
      ),
    );
}

async function open(services: Services, selected: vscode.Uri[]): Promise<void> {
  const current = selected.length > 0 ? pathsOf(selected) : await pickSide("current");
  if (!current) return;
  const file = onlyFile(current);
  if (file) await showFile(services, file);
  else await showComparison(services, await setSides(services, { current }));
}

async function setSide(
  services: Services,
  side: "baseline" | "current",
  selected: vscode.Uri[],
): Promise<void> {
  const taken = side === "baseline" ? services.comparisons.inFocus()?.current?.sources : [];
  const sources = selected.length > 0 ? pathsOf(selected) : await pickSide(side, taken);
  if (!sources) return;
  const open = [...services.tabs.all].find(({ file }) => file?.fsPath === sources[0]);
  const own = open && services.comparisons.get(open.id);
  if (side === "baseline") refuseBothSides(own);
  const other =
    side === "baseline"
      ? { current: profileInFront(services, open) }
      : own && holdsBothSides(own) && { baseline: [] };
  await setSides(services, { ...other, [side]: sources });
}

/** The profile that the user looked at last, if it stands alone. That is what a new baseline is meant for. */
function profileInFront({ tabs, comparisons }: Services, baseline: Tab | undefined): string[] | undefined {
  const front = [...tabs.all].findLast((tab) => tab !== baseline);
  const status = front && comparisons.get(front.id);
  return status && !status.active && !holdsBothSides(status) ? status.current?.sources : undefined;
}

async function compare(services: Services, selected: vscode.Uri[]): Promise<void> {
  const sides = selected.length > 1 ? await splitSelection(selected) : await askForSides(pathsOf(selected));
  if (!sides) return;
  const tab = await showComparison(services, await setSides(services, sides));
  tab?.tell({ type: "run", command: "diff" });
}

async function splitSelection(selected: vscode.Uri[]): Promise<Sides | undefined> {
  const split = await pickSplit(selected);
  const paths = (files: { uri: vscode.Uri }[]) => pathsOf(files.map(({ uri }) => uri));
  return split && { baseline: paths(split.baseline), current: paths(split.current) };
}

async function askForSides(given: string[]): Promise<Sides | undefined> {
  const baseline = await pickSide("baseline", given);
  if (!baseline) return undefined;
  const current = given.length > 0 ? given : await pickSide("current", baseline);
  return current && { baseline, current };
}

/** Sets sides in the workspace folder that holds them, or else in the one in focus. */
async function setSides({ daemon, comparisons }: Services, sides: Sides) {
  const [first = ""] = sides.current ?? sides.baseline ?? [];
  const { id } = await comparisons.target(path.isAbsolute(first) ? vscode.Uri.file(first) : undefined);
  return daemon.request("flameline/setSides", { id, ...sides });
}

function pathsOf(uris: vscode.Uri[]): string[] {
  return uris.map(({ fsPath }) => fsPath);
}
