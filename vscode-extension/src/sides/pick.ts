/** Asks the user for a side, as a list of profile arguments. */
import path from "node:path";
import * as vscode from "vscode";
import { inert } from "../text";
import { describeFiles, findProfiles, type ProfileFile } from "./profile-files";
import { splitSides, type Split } from "./split";

type Picked = Promise<string[] | undefined>;

interface Item extends vscode.QuickPickItem {
  pick?: () => Picked;
}

/** Offers the workspace's profiles, newest first and except those in `taken`, then the other kinds of side. */
export async function pickSide(side: "baseline" | "current", taken: string[] = []): Picked {
  const title = side === "baseline" ? "Choose the baseline" : "Choose a profile";
  const items = profileItems(taken).then((files) => [...files, ...otherItems(side)]);
  const chosen = await vscode.window.showQuickPick(items, { title, matchOnDescription: true });
  return chosen?.pick?.();
}

/** Splits a selection into two sides, and asks when their names and ages do not tell. */
export async function pickSplit(uris: vscode.Uri[]): Promise<Split<ProfileFile> | undefined> {
  const files = await describeFiles(uris);
  const split = splitSides(files);
  if (split) return split;
  const chosen = await vscode.window.showQuickPick(
    files.map((file) => ({ label: inert(file.path), file })),
    { title: "Tick the baseline's runs. The others are the current side.", canPickMany: true },
  );
  if (!chosen) return undefined;
  if (chosen.length === 0 || chosen.length === files.length)
    throw new Error("Each side needs at least one run.");
  const baseline = chosen.map(({ file }) => file);
  return { baseline, current: files.filter((file) => !baseline.includes(file)) };
}

async function profileItems(taken: string[]): Promise<Item[]> {
  const files = await describeFiles(await findProfiles(500, 10_000));
  return files
    .filter(({ uri }) => !taken.includes(uri.fsPath))
    .sort((a, b) => b.modified - a.modified)
    .map((file) => ({
      label: inert(path.basename(file.path)),
      description: inert(path.dirname(file.path).replace(/^\.$/, "")),
      pick: () => Promise.resolve([file.uri.fsPath]),
    }));
}

function otherItems(side: "baseline" | "current"): Item[] {
  const previous: Item = {
    label: "$(history) Previous run",
    description: "what the current profile held before it was last rewritten",
    pick: () => Promise.resolve(["previous"]),
  };
  return [
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...(side === "baseline" ? [previous] : []),
    {
      label: "$(file) Browse…",
      description: "a file, or several runs",
      pick: () => browse({ canSelectMany: true }),
    },
    {
      label: "$(folder) Folder of runs…",
      pick: () => browse({ canSelectFiles: false, canSelectFolders: true }),
    },
    { label: "$(link) URL or glob…", pick: askForArgument },
  ];
}

async function browse(options: vscode.OpenDialogOptions): Picked {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  return (await vscode.window.showOpenDialog({ defaultUri, ...options }))?.map(({ fsPath }) => fsPath);
}

async function askForArgument(): Picked {
  const text = await vscode.window.showInputBox({
    prompt: "A URL, or a path or glob from the workspace folder",
    placeHolder: "runs/*.cpuprofile",
  });
  return text?.trim() ? [text.trim()] : undefined;
}
