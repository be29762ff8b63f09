/** The commands that lead from the source to the graph. */
import * as vscode from "vscode";
import type { ShowInGraphArgs } from "../../generated/ShowInGraphArgs";
import { commands, notify } from "../notify";
import type { Feature, Services } from "../services";
import { graphColumn } from "../viewer/columns";
import { showComparison } from "../viewer/show";

export const graphCommands: Feature = (services) =>
  commands({
    showGraph: async () => showComparison(services, await services.comparisons.chosen(), graphColumn()),
    // A hover, a lens and the list of changes name a function. The editor's menu passes its file instead.
    showInGraph: async (given?: ShowInGraphArgs | vscode.Uri) => {
      const wanted = given && "row" in given ? given : await functionAtCursor(services);
      if (wanted) await showFunction(services, wanted);
      else notify("info", "The cursor is in no function that the profile has.");
    },
  });

async function functionAtCursor({ daemon }: Services): Promise<ShowInGraphArgs | null> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return null;
  const { line, character } = editor.selection.active;
  return daemon.request("flameline/functionAt", { uri: editor.document.uri.toString(), line, character });
}

async function showFunction(services: Services, { id, generation, row }: ShowInGraphArgs): Promise<void> {
  const status = services.comparisons.get(id);
  if (status?.generation !== generation) throw new Error("The profile has changed since. Try again.");
  (await showComparison(services, status, graphColumn()))?.tell({ type: "reveal", row });
}
