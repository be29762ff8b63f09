/** The extension's settings. Their defaults and descriptions are in package.json. */
import * as vscode from "vscode";

interface Settings {
  "daemon.path": string;
  codeLens: boolean;
  lineHeat: boolean;
  showGraphOnStartup: boolean;
  "record.command": string;
  "record.build": string;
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
