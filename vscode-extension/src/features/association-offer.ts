/** VS Code's own viewer opens V8's profiles. This offers, once, to make Flameline their default instead. */
import * as vscode from "vscode";
import { notify } from "../notify";
import type { Feature } from "../services";
import { PROFILE_EDITOR } from "../viewer/show";

const OFFERED = "associationOffered";
const V8_PROFILE = /\.(cpu|heap)profile$/;

export const associationOffer: Feature = ({ context: { globalState } }) => [
  vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
    const isV8 = opened.some(
      ({ input }) => input instanceof vscode.TabInputCustom && V8_PROFILE.test(input.uri.path),
    );
    const workbench = vscode.workspace.getConfiguration("workbench");
    if (
      !isV8 ||
      globalState.get(OFFERED) ||
      workbench.get<Record<string, string>>("editorAssociations")?.["*.cpuprofile"]
    )
      return;
    void globalState.update(OFFERED, true);
    notify("info", "Open .cpuprofile and .heapprofile files with Flameline by default?", {
      "Use Flameline": associate,
    });
  }),
];

function associate(): Thenable<void> {
  const workbench = vscode.workspace.getConfiguration("workbench");
  const own = workbench.inspect<Record<string, string>>("editorAssociations")?.globalValue;
  const associations = { ...own, "*.cpuprofile": PROFILE_EDITOR, "*.heapprofile": PROFILE_EDITOR };
  return workbench.update("editorAssociations", associations, vscode.ConfigurationTarget.Global);
}
