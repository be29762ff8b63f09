/** Opens graphs. */
import { statSync } from "node:fs";
import * as vscode from "vscode";
import type { ComparisonStatus } from "../../generated/ComparisonStatus";
import { folderUri } from "../comparisons";
import type { Services } from "../services";
import { GraphTab } from "./tab";
import type { Tab } from "./tabs";

/** The custom editor, for a profile in one file. */
export const PROFILE_EDITOR = "flameline.profile";
/** The same editor, as a mere option for the files that VS Code's own viewer claims. */
export const OPTIONAL_EDITOR = "flameline.v8Profile";
/** The panel for an active comparison whose current side is not one file: runs, or a URL. */
export const COMPARISON_PANEL = "flameline.comparison";

/** Opens a file's graph, or goes to the tab that has it. */
export async function showFile(
  { tabs }: Services,
  file: vscode.Uri,
  column?: vscode.ViewColumn,
): Promise<void> {
  const open = [...tabs.all].find((tab) => tab.file?.toString() === file.toString());
  if (open) open.panel.reveal(open.panel.visible ? undefined : column);
  else {
    const options: vscode.TextDocumentShowOptions = { viewColumn: column, preview: false };
    await vscode.commands.executeCommand("vscode.openWith", file, PROFILE_EDITOR, options);
  }
}

/** Brings a folder's active comparison into sight, in `column` unless it is in sight already. */
export async function showComparison(
  services: Services,
  status: ComparisonStatus,
  column?: vscode.ViewColumn,
): Promise<Tab | undefined> {
  // After a change of sides, the news that a tab has left the comparison may still be on its way.
  const statuses = await services.daemon.request("flameline/comparisons", {});
  const open = services.tabs.showing(status.folder, statuses);
  if (open) {
    open.panel.reveal(open.panel.visible ? undefined : column);
    return open;
  }
  const file = onlyFile(status.current?.sources ?? []);
  if (file) {
    await showFile(services, file, column);
    return [...services.tabs.all].find((tab) => tab.file?.fsPath === file.fsPath);
  }
  const panel = vscode.window.createWebviewPanel(
    COMPARISON_PANEL,
    panelTitle(status),
    column ?? vscode.ViewColumn.Active,
  );
  return fillComparisonPanel(services, panel, status.folder);
}

/** Among several folders it names its own, which is also how a panel finds its folder after a reload. */
export function panelTitle(status: ComparisonStatus): string {
  const uri = folderUri(status);
  const isOneOfSeveral = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const name = uri && isOneOfSeveral ? vscode.workspace.getWorkspaceFolder(uri)?.name : undefined;
  return name === undefined ? "Flame Graph" : `Flame Graph: ${name}`;
}

export function fillComparisonPanel(services: Services, panel: vscode.WebviewPanel, folder: string): Tab {
  panel.iconPath = vscode.Uri.joinPath(services.context.extensionUri, "media", "icon.png");
  return new GraphTab(services, panel, { id: folder });
}

/** The file that a side consists of, if it is just one. */
export function onlyFile([source, ...others]: string[]): vscode.Uri | undefined {
  if (source === undefined || others.length > 0) return undefined;
  try {
    return statSync(source).isFile() ? vscode.Uri.file(source) : undefined;
  } catch {
    // A URL or a glob is no path, and each system refuses it in its own way.
    return undefined;
  }
}
