/** From a function in a graph to its source, with the user's help when the file is not found. */
import * as vscode from "vscode";
import type { LocateParams } from "../../generated/LocateParams";
import type { LocateResult } from "../../generated/LocateResult";
import type { SourcePlace } from "../../generated/SourcePlace";
import { notify } from "../notify";
import type { Services } from "../services";
import { inert } from "../text";
import { sourceColumn } from "./columns";

export async function openSource(
  { daemon }: Services,
  wanted: LocateParams,
  graph: vscode.WebviewPanel | undefined,
): Promise<void> {
  const follow = async (result: LocateResult): Promise<void> => {
    const { place, gone, recorded, candidates, tried } = result;
    const use = async (file: vscode.Uri | undefined) => {
      if (file)
        await follow(await daemon.request("flameline/pickSource", { ...wanted, uri: file.toString() }));
    };
    if (place && gone) {
      const file = vscode.workspace.asRelativePath(vscode.Uri.parse(place.uri));
      notify("info", `This function is not in ${file} any more. It may have been removed or renamed.`, {
        "Open the File": () => showPlace(place, graph),
      });
    } else if (place) await showPlace(place, graph);
    else if (candidates.length > 0) await use(await pickCandidate(result));
    else if (recorded === null) notify("info", ["Found no source for this function.", ...tried].join(" "));
    else {
      notify("warning", [`Cannot find ${recorded}.`, ...tried].join(" "), {
        "Locate File…": async () => use(await browseFor(recorded)),
      });
    }
  };
  await follow(await daemon.request("flameline/locate", wanted));
}

export async function showPlace(place: SourcePlace, graph: vscode.WebviewPanel | undefined): Promise<void> {
  const uri = vscode.Uri.parse(place.uri);
  const selection = new vscode.Range(place.line, place.character, place.line, place.character);
  await vscode.window.showTextDocument(uri, { viewColumn: sourceColumn(uri, graph), selection });
}

async function pickCandidate({ recorded, candidates }: LocateResult): Promise<vscode.Uri | undefined> {
  const items = candidates
    .map((candidate) => vscode.Uri.parse(candidate))
    .map((uri) => ({ label: inert(vscode.workspace.asRelativePath(uri)), uri }));
  const title = inert(recorded === null ? "Which file defines this function?" : `Which file is ${recorded}?`);
  return (await vscode.window.showQuickPick(items, { title }))?.uri;
}

async function browseFor(recorded: string): Promise<vscode.Uri | undefined> {
  const picked = await vscode.window.showOpenDialog({
    title: inert(`Locate ${recorded}`),
    openLabel: "Use This File",
    defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
  });
  return picked?.[0];
}
