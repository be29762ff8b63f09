/** The custom editor for profile files, and the panel that comes back after a window reload. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { save } from "../comparisons";
import type { Feature, Services } from "../services";
import { messageOf } from "../text";
import {
  COMPARISON_PANEL,
  fillComparisonPanel,
  OPTIONAL_EDITOR,
  panelTitle,
  PROFILE_EDITOR,
} from "../viewer/show";
import { GraphTab } from "../viewer/tab";

/** Before a file's URI, the key under which its tab's choices are stored. */
const TAB_KEY = "tab:";

export const viewerEditors: Feature = (services) => {
  forgetClosedTabs(services.context.workspaceState);
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor: ({ uri }, panel) => openTab(services, uri, panel),
  };
  return [
    vscode.window.registerCustomEditorProvider(PROFILE_EDITOR, provider),
    vscode.window.registerCustomEditorProvider(OPTIONAL_EDITOR, provider),
    vscode.window.registerWebviewPanelSerializer(COMPARISON_PANEL, {
      deserializeWebviewPanel: async (panel) => {
        const inFocus = await services.comparisons.target();
        const own = services.comparisons.folders().find((status) => panelTitle(status) === panel.title);
        fillComparisonPanel(services, panel, (own ?? inFocus).id);
      },
    }),
  ];
};

/** Holds a comparison open in the daemon for as long as the tab is, across restarts of either. */
function openTab(services: Services, file: vscode.Uri, panel: vscode.WebviewPanel): void {
  const { daemon, comparisons, context } = services;
  const id = randomUUID();
  const key = TAB_KEY + file.toString();
  const tab = new GraphTab(services, panel, { id, file });
  if (file.scheme !== "file") {
    tab.refuse(
      `Flameline reads files on disk, and this one is from “${file.scheme}”. Save a copy and open that.`,
    );
    return;
  }
  const open = () => {
    tab.refuse(null);
    daemon
      .request("flameline/open", { id, current: [file.fsPath], overrides: context.workspaceState.get(key) })
      .then(
        (status) => comparisons.learn(status),
        (error: unknown) => tab.refuse(messageOf(error)),
      );
  };
  const listeners = [
    daemon.onState(({ kind }) => {
      if (kind === "running") open();
    }),
    comparisons.onChange(() => {
      const status = comparisons.get(id);
      if (status) save(context.workspaceState, key, status.overrides);
    }),
  ];
  panel.onDidDispose(() => {
    for (const listener of listeners) listener.dispose();
    save(context.workspaceState, key, undefined);
    if (daemon.state.kind !== "running") return;
    const forget = () => comparisons.forget(id);
    daemon.request("flameline/release", { id }).then(forget, forget);
  });
  if (daemon.state.kind === "running") open();
  else daemon.start();
}

/** A restored tab that is closed without ever being shown is never heard of, so its choices are dropped here. */
function forgetClosedTabs(memento: vscode.Memento): void {
  const open = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .map(({ input }) => input instanceof vscode.TabInputCustom && TAB_KEY + input.uri.toString());
  for (const key of memento.keys()) {
    if (key.startsWith(TAB_KEY) && !open.includes(key)) save(memento, key, undefined);
  }
}
