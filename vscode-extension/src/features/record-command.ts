/** "Compare with HEAD" and "Compare with Revision": record the working tree and a commit, and show the answer. */
import { createHash } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import type { RecordParams } from "../../generated/RecordParams";
import { plain } from "../../shared/wording";
import { commands, notify } from "../notify";
import type { Feature, Services } from "../services";
import { setting } from "../settings";
import { inert, messageOf } from "../text";

export const recordCommand: Feature = (services) => {
  let busy = false;
  const compare = async (revision: string | undefined) => {
    if (busy) throw new Error("A recording is under way. Wait for it, or cancel it.");
    busy = true;
    try {
      await compareWith(services, revision);
    } finally {
      busy = false;
    }
  };
  return commands({
    compareWithHead: (revision?: unknown) => compare(typeof revision === "string" ? revision : "HEAD"),
    compareWithRevision: () => compare(undefined),
  });
};

/** With no revision, it asks for one. */
async function compareWith(services: Services, given: string | undefined): Promise<void> {
  const { comparisons } = services;
  if (!vscode.workspace.isTrusted) {
    notify("warning", "Recording runs this workspace's code, so it needs a trusted workspace.", {
      "Manage Workspace Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
    });
    return;
  }
  const folder = await pickFolder();
  const revision = folder && (given ?? (await askRevision(services, folder)));
  const command = folder && revision && (await commandFor(services, folder, revision));
  if (!folder || !revision || !command) return;
  const { id } = await comparisons.target(folder);
  await vscode.workspace.saveAll();
  const isRecorded = await recordWithProgress(services, {
    id,
    command,
    against: revision,
    out: outputFor(services, folder),
    build: setting("record.build", folder).trim() || undefined,
    profiler: setting("record.profiler", folder) || undefined,
    runs: setting("record.runs", folder) || undefined,
  });
  if (!isRecorded) return;
  await vscode.commands.executeCommand("flameline.toggleHints", true);
  await vscode.commands.executeCommand("flameline.showAnswer", id);
}

async function pickFolder(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder of a git repository first.");
  return (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())?.uri;
}

function askRevision(services: Services, folder: vscode.Uri): Promise<string | undefined> {
  return askRemembering(services, `recordRevision:${folder.toString()}`, {
    title: "Compare with Revision",
    prompt: "The branch, tag or commit to compare the working tree with.",
    placeHolder: "main · v1.2 · HEAD~3",
  });
}

/** The configured command, or else the user's answer. */
async function commandFor(
  services: Services,
  folder: vscode.Uri,
  revision: string,
): Promise<string | undefined> {
  const configured = setting("record.command", folder).trim();
  if (configured) return configured;
  return askRemembering(services, `recordCommand:${folder.toString()}`, {
    title: inert(`Compare with ${revision}`),
    prompt: inert(
      `The command to measure. It runs in the workspace folder, and in a checkout of ${revision}.`,
    ),
    placeHolder: "npm test · pytest · cargo bench · go test -bench . · node main.js",
  });
}

/** The answer starts as the last one. */
async function askRemembering(
  { context }: Services,
  key: string,
  box: vscode.InputBoxOptions,
): Promise<string | undefined> {
  const value = context.workspaceState.get<string>(key);
  const answer = (await vscode.window.showInputBox({ ...box, value, ignoreFocusOut: true }))?.trim();
  if (answer) await context.workspaceState.update(key, answer);
  return answer;
}

/** Recordings go to the editor's storage, so that the working tree stays as it is. */
function outputFor({ context }: Services, folder: vscode.Uri): string {
  const name = createHash("sha256").update(folder.toString()).digest("hex").slice(0, 12);
  return path.join((context.storageUri ?? context.globalStorageUri).fsPath, "recordings", name);
}

/** False if it was cancelled, or failed. */
async function recordWithProgress({ daemon, log }: Services, recording: RecordParams): Promise<boolean> {
  const title = inert(`Compare with ${recording.against}`);
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  log.info(`Recording ${recording.command} into ${recording.out ?? ""}`);
  try {
    return await vscode.window.withProgress(options, async (progress, token) => {
      token.onCancellationRequested(() => daemon.request("flameline/cancelRecording", {}));
      let [shown, answer] = [0, ""];
      const listener = daemon.onRecording((news) => {
        if (news.type === "output") {
          log.info(news.line);
          return;
        }
        if (news.type === "answer") {
          answer = `${plain(news.headline)} `;
          return;
        }
        const percent = (100 * news.done) / news.total;
        progress.report({ message: inert(answer + news.message), increment: percent - shown });
        shown = percent;
      });
      const status = await daemon
        .request("flameline/record", recording)
        .finally(() => void listener.dispose());
      return status !== null;
    });
  } catch (error) {
    notify("error", `Compare with ${recording.against} failed: ${messageOf(error)}`, {
      "Show Log": () => log.show(),
      "Open Settings": () =>
        vscode.commands.executeCommand("workbench.action.openSettings", "flameline.record"),
    });
    return false;
  }
}
