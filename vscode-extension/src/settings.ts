/** The extension's settings. Their defaults and descriptions are in package.json. */
import { existsSync } from "node:fs";
import * as vscode from "vscode";

interface Settings {
  "daemon.path": string;
  codeLens: boolean;
  lineHeat: boolean;
  showGraphOnStartup: boolean;
  "record.command": string;
  "record.build": string;
  "record.profiler": string;
  "record.runs": number;
}

export function setting<K extends keyof Settings>(key: K, scope?: vscode.Uri): Settings[K] {
  return vscode.workspace.getConfiguration("flameline", scope).get(key) as Settings[K];
}

export function onSettingChanged(key: keyof Settings, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`flameline.${key}`)) listener();
  });
}

export const SETTINGS_FILE = "flameline.toml";

/** Opens a folder's flameline.toml. One that is not there yet is made when the user saves it. */
export async function openSettings(folder: vscode.Uri | undefined): Promise<void> {
  if (!folder) throw new Error(`Open a folder first. Its ${SETTINGS_FILE} holds the settings.`);
  const file = vscode.Uri.joinPath(folder, SETTINGS_FILE);
  await vscode.window.showTextDocument(existsSync(file.fsPath) ? file : file.with({ scheme: "untitled" }));
}
