/** What the buttons in a graph do. */
import * as vscode from "vscode";
import { holdsBothSides } from "../../shared/describe";
import type { Action } from "../../shared/messages";
import { openSettings } from "../settings";
import { folderUri } from "../comparisons";
import { exportComparison } from "../export";
import type { Services } from "../services";
import { pickSide } from "../sides/pick";
import type { Tab } from "./tabs";

export async function runAction(services: Services, tab: Tab, action: Action): Promise<unknown> {
  const { daemon, comparisons } = services;
  const { id, file } = tab;
  const status = comparisons.get(id);
  const own = file ? [file.fsPath] : status?.current?.sources;
  switch (action) {
    case "useAsCurrent":
      return daemon.request("flameline/setSides", {
        id,
        current: own,
        baseline: status && holdsBothSides(status) ? [] : undefined,
      });
    case "useAsBaseline":
      return daemon.request("flameline/setSides", { id, baseline: own });
    case "pickBaseline": {
      const baseline = await pickSide("baseline", own);
      return (
        baseline &&
        daemon.request("flameline/setSides", { id, baseline, current: status?.active ? undefined : own })
      );
    }
    case "clearBaseline":
      return daemon.request("flameline/setSides", { id, baseline: [] });
    case "swap":
      return daemon.request("flameline/swap", { id });
    case "follow":
      return daemon.request("flameline/setOptions", { id, options: { match: "follow" } });
    case "pin":
      return daemon.request("flameline/pin", { id, pinned: true });
    case "saveSnapshot":
      return exportComparison(services, id, "snapshot");
    case "cancel":
      return daemon.request("flameline/cancel", { id });
    case "reload":
      return daemon.state.kind === "failed" ? daemon.restart() : daemon.request("flameline/reload", { id });
    case "openSettings":
      return openSettings(status && folderUri(status));
    case "openAsText":
      return file && vscode.commands.executeCommand("vscode.openWith", file, "default");
  }
}
