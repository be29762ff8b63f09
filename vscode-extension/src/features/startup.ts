/** Starts the daemon in a workspace that has a comparison to show. In any other, no process is started. */
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { reporting } from "../notify";
import type { Feature, Services } from "../services";
import { setting, SETTINGS_FILE } from "../settings";
import { showComparison } from "../viewer/show";

const LAST_RECORDING = ".flameline/runs/current";

export const startup: Feature = (services) => {
  const { daemon, comparisons } = services;
  const startIfConfigured = () => {
    const folders = vscode.workspace.workspaceFolders ?? [];
    const has = (file: string) =>
      folders.some(({ uri }) => existsSync(vscode.Uri.joinPath(uri, file).fsPath));
    if (has(SETTINGS_FILE) || has(LAST_RECORDING)) daemon.start();
  };
  if (comparisons.wereInUse()) daemon.start();
  startIfConfigured();
  const watcher = vscode.workspace.createFileSystemWatcher(
    `**/{${SETTINGS_FILE},${LAST_RECORDING}}`,
    false,
    true,
    true,
  );
  watcher.onDidCreate(startIfConfigured);
  return [
    watcher,
    vscode.workspace.onDidChangeWorkspaceFolders(startIfConfigured),
    ...(setting("showGraphOnStartup") ? [showGraphWhenLoaded(services)] : []),
  ];
};

/** Opens the first result's graph, unless the window came back with one, and its largest change beside it. */
function showGraphWhenLoaded(services: Services): vscode.Disposable {
  const listener = services.comparisons.onChange(() => {
    const status = services.comparisons.inFocus();
    if (!status?.result) return;
    listener.dispose();
    if (services.tabs.all.size > 0) return;
    void reporting(async () => {
      await showComparison(services, status, vscode.ViewColumn.One);
      await vscode.commands.executeCommand("flameline.nextChange");
    });
  });
  return listener;
}
