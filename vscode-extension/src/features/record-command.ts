/** "Compare with HEAD": records the working tree and the last commit, and shows the comparison. */
import { createHash } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { commands, notify } from "../notify";
import { record, type Recording } from "../record/recording";
import type { Feature, Services } from "../services";
import { setting } from "../settings";
import { inert, messageOf } from "../text";
import { graphColumn } from "../viewer/columns";
import { showComparison } from "../viewer/show";

export const recordCommand: Feature = (services) => {
  let busy = false;
  return commands({
    compareWithHead: async () => {
      if (busy) throw new Error("A recording is under way. Wait for it, or cancel it.");
      busy = true;
      try {
        await compareWithHead(services);
      } finally {
        busy = false;
      }
    },
  });
};

async function compareWithHead(services: Services): Promise<void> {
  const { daemon, comparisons } = services;
  if (!vscode.workspace.isTrusted) {
    notify("warning", "Recording runs this workspace's code, so it needs a trusted workspace.", {
      "Manage Workspace Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
    });
    return;
  }
  const folder = await pickFolder();
  const command = folder && (await commandFor(services, folder));
  if (!folder || !command) return;
  const { id } = await comparisons.target(folder);
  await vscode.workspace.saveAll();
  const output = outputFor(services, folder);
  const [build, runs] = [setting("record.build", folder), setting("record.runs", folder)];
  const recording = { program: daemon.program, folder: folder.fsPath, output, command, build, runs };
  if (!(await recordWithProgress(services, recording))) return;
  const [baseline, current] = [[path.join(output, "baseline")], [path.join(output, "current")]];
  const status = await daemon.request("flameline/setSides", { id, baseline, current });
  await vscode.commands.executeCommand("flameline.toggleHints", true);
  await showComparison(services, status, graphColumn());
}

async function pickFolder(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder of a git repository first.");
  return (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())?.uri;
}

/** The configured command, or else the user's answer, which starts as their last one. */
async function commandFor({ context }: Services, folder: vscode.Uri): Promise<string | undefined> {
  const configured = setting("record.command", folder).trim();
  if (configured) return configured;
  const key = `recordCommand:${folder.toString()}`;
  const answer = await vscode.window.showInputBox({
    title: "Compare with HEAD",
    prompt: "The command to profile. It runs in the workspace folder, and in a checkout of HEAD.",
    placeHolder: "node main.js · python main.py · go test ./search · ./target/release/app",
    value: context.workspaceState.get(key),
    ignoreFocusOut: true,
  });
  const command = answer?.trim();
  if (command) await context.workspaceState.update(key, command);
  return command;
}

/** Recordings go to the editor's storage, so that the working tree stays as it is. */
function outputFor({ context }: Services, folder: vscode.Uri): string {
  const name = createHash("sha256").update(folder.toString()).digest("hex").slice(0, 12);
  return path.join((context.storageUri ?? context.globalStorageUri).fsPath, "recordings", name);
}

async function recordWithProgress({ log }: Services, recording: Recording): Promise<boolean> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Compare with HEAD",
    cancellable: true,
  };
  log.info(`Recording ${recording.command} into ${recording.output}`);
  try {
    return await vscode.window.withProgress(options, (progress, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      let shown = 0;
      return record(recording, {
        cancel: cancel.signal,
        line: (line) => log.info(line),
        step: ({ done, total, message }) => {
          const percent = (100 * done) / total;
          progress.report({ message: inert(message), increment: percent - shown });
          shown = percent;
        },
      });
    });
  } catch (error) {
    notify("error", `Compare with HEAD failed: ${messageOf(error)}`, { "Show Log": () => log.show() });
    return false;
  }
}
