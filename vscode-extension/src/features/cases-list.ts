/** The side bar's list of the tests and benchmarks that changed. A click opens the definition. */
import * as vscode from "vscode";
import type { ListedCase } from "../../generated/ListedCase";
import { colorOf } from "../decorations";
import { commands, notify, setContext } from "../notify";
import type { Feature, Services } from "../services";
import { inert, messageOf } from "../text";
import { showPlace } from "../viewer/open-source";

type Case = ListedCase & { id: string };

export const casesList: Feature = (services) => {
  const list = new CasesList(services);
  const refresh = () =>
    void list
      .refresh()
      .catch((error: unknown) => services.log.warn(`Cannot list the cases: ${messageOf(error)}`));
  const followFocus = () => list.isOfFocus() || refresh();
  return [
    list.view,
    services.daemon.onHintsChanged(refresh),
    services.comparisons.onChange(followFocus),
    vscode.window.onDidChangeActiveTextEditor(followFocus),
    ...commands({ openCase: (listed: Case) => open(services, listed) }),
  ];
};

class CasesList implements vscode.TreeDataProvider<Case> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView("flameline.cases", { treeDataProvider: this });
  private cases: Case[] = [];
  /** The comparison and generation that the list is of. */
  private subject = "";

  constructor(private readonly services: Services) {}

  isOfFocus(): boolean {
    return this.subject === this.services.comparisons.subjectInFocus();
  }

  async refresh(): Promise<void> {
    const { comparisons, daemon } = this.services;
    const { id = "", result } = comparisons.inFocus() ?? {};
    const subject = (this.subject = comparisons.subjectInFocus());
    const cases = result?.compared ? await daemon.request("flameline/cases", { id }) : [];
    if (subject !== this.subject) return;
    this.cases = cases.map((listed) => ({ ...listed, id }));
    setContext("hasCases", cases.length > 0);
    this.changed.fire();
  }

  getChildren(parent?: Case): Case[] {
    return parent ? [] : this.cases;
  }

  getTreeItem(listed: Case): vscode.TreeItem {
    const { name, label, tone, sentence } = listed;
    return {
      // The start of a name is its file or package, which would push the rest out of sight.
      label: inert(name.split(/ > |::|: /).at(-1) ?? name),
      description: inert(label.slice(2)),
      tooltip: `${sentence}\n${label}`,
      iconPath: new vscode.ThemeIcon(tone === "more" ? "arrow-up" : "arrow-down", colorOf(tone)),
      command: { title: "Go to Definition", command: "flameline.openCase", arguments: [listed] },
    };
  }
}

/** The list's lines may be older than the last edit, so the daemon is asked where the case is now. */
async function open({ daemon, tabs }: Services, { id, name }: Case): Promise<void> {
  const { file, line } =
    (await daemon.request("flameline/cases", { id })).find((now) => now.name === name) ?? {};
  if (!file || !line) {
    notify("info", "Its definition was not found in this workspace.");
    return;
  }
  const place = { uri: vscode.Uri.file(file).toString(), line: line - 1, character: 0 };
  await showPlace(place, tabs.showing(id)?.panel);
}
