/** The status bar item that names what is compared, and the context keys that show the rest of the UI. */
import * as vscode from "vscode";
import type { ComparisonStatus } from "../../generated/ComparisonStatus";
import { hasSides } from "../comparisons";
import type { DaemonState } from "../daemon/daemon";
import { problemOf } from "../../shared/describe";
import { plain } from "../../shared/wording";
import { commands, setContext } from "../notify";
import type { Feature } from "../services";
import { findProfiles, onProfileCreated } from "../sides/profile-files";
import { inert } from "../text";

/** The search for a first profile gives up early, since most workspaces have none. */
const SEARCH_MS = 5000;

export const statusBar: Feature = ({ daemon, comparisons }) => {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Flameline";
  item.command = "flameline.showMenu";
  let hasProfiles = false;
  const update = () => {
    if (!hasProfiles && daemon.state.kind === "idle") return;
    const status = comparisons.inFocus();
    setContext("inUse", true);
    setContext("hasProfile", status !== undefined && hasSides(status));
    setContext("pinned", status?.pinned ?? false);
    render(item, daemon.state, status);
    item.show();
  };
  const noteProfile = () => {
    hasProfiles = true;
    update();
  };
  void findProfiles(1, SEARCH_MS).then((found) => found.length > 0 && noteProfile());
  return [
    item,
    comparisons.onChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    onProfileCreated(noteProfile),
    ...commands({
      showMenu: () => vscode.commands.executeCommand("workbench.action.quickOpen", ">Flameline: "),
    }),
  ];
};

function render(item: vscode.StatusBarItem, daemon: DaemonState, status: ComparisonStatus | undefined): void {
  const problem = daemon.kind === "failed" ? daemon.reason : status && problemOf(status);
  const busy = daemon.kind === "starting" || status?.loading;
  const icon = busy ? "loading~spin" : problem ? "warning" : "flame";
  const subject = status && hasSides(status) ? status.title : undefined;
  const label = daemon.kind === "failed" ? "Flameline stopped" : (subject ?? "Flameline");
  item.text = `$(${icon}) ${inert(label)}`;
  item.backgroundColor = problem ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  item.tooltip = [problem, ...(status && subject ? details(status) : ["No profile is open."])]
    .flatMap((line) => (line ? plain(line) : []))
    .join("\n");
}

function details({ result, loading, warnings }: ComparisonStatus): (string | undefined)[] {
  return [loading?.message, result?.headline, ...warnings.map(({ message }) => `Warning: ${message}`)];
}
