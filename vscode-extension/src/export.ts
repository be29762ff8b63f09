/** Asks where to save a comparison, and has the daemon write it. */
import os from "node:os";
import * as vscode from "vscode";
import type { ViewPicture } from "../generated/ViewPicture";
import { folderUri } from "./comparisons";
import { notify } from "./notify";
import type { Services } from "./services";

const EXPORTS = {
  json: { title: "JSON", extension: "json" },
  csv: { title: "CSV", extension: "csv" },
  svg: { title: "SVG", extension: "svg" },
  snapshot: { title: "Snapshot", extension: "flameline" },
};

export type ExportFormat = keyof typeof EXPORTS;

export async function exportComparison(
  { daemon, comparisons }: Services,
  id: string,
  format: ExportFormat,
  picture?: ViewPicture,
): Promise<void> {
  const status = comparisons.get(id);
  if (!status?.result) throw new Error("Nothing is loaded yet.");
  const { title, extension } = EXPORTS[format];
  const folder = folderUri(status) ?? vscode.Uri.file(os.homedir());
  const file = await vscode.window.showSaveDialog({
    title: `Save as ${title}`,
    defaultUri: vscode.Uri.joinPath(
      folder,
      `${status.result.compared ? "comparison" : "functions"}.${extension}`,
    ),
    filters: { [title]: [extension] },
  });
  if (!file) return;
  if (file.scheme !== "file") throw new Error("Choose a folder on the machine that holds the workspace.");
  const path = file.fsPath;
  if (format === "snapshot") await daemon.request("flameline/saveSnapshot", { id, path });
  else await daemon.request("flameline/export", { id, format, path, picture });
  notify("info", `Saved ${vscode.workspace.asRelativePath(file)}.`, {
    Open: () => vscode.commands.executeCommand("vscode.open", file),
  });
}
