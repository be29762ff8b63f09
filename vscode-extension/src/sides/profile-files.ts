/** Finds the files in the workspace that look like profiles. */
import * as vscode from "vscode";
import { PROFILES } from "./patterns";
import type { Candidate } from "./split";

const SKIPPED = "**/{node_modules,.git,.venv,target}/**";

export interface ProfileFile extends Candidate {
  uri: vscode.Uri;
}

/** Up to `limit` files, or those found when `milliseconds` have passed. */
export async function findProfiles(limit: number, milliseconds: number): Promise<vscode.Uri[]> {
  const search = new vscode.CancellationTokenSource();
  const timer = setTimeout(() => search.cancel(), milliseconds);
  try {
    return await vscode.workspace.findFiles(PROFILES, SKIPPED, limit, search.token);
  } finally {
    clearTimeout(timer);
    search.dispose();
  }
}

export function onProfileCreated(listener: () => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(PROFILES, false, true, true);
  watcher.onDidCreate(listener);
  return watcher;
}

/** The files that still exist, with their age. */
export async function describeFiles(uris: vscode.Uri[]): Promise<ProfileFile[]> {
  const described = await Promise.allSettled(
    uris.map(async (uri) => ({
      uri,
      path: vscode.workspace.asRelativePath(uri),
      modified: (await vscode.workspace.fs.stat(uri)).mtime,
    })),
  );
  return described.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}
