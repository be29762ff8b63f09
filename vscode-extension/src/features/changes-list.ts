/** The side bar's list of the largest changes, and the commands that step through it. */
import * as vscode from "vscode";
import type { LargestChange } from "../../generated/LargestChange";
import type { ShowInGraphArgs } from "../../generated/ShowInGraphArgs";
import { withoutImportPath } from "../../shared/wording";
import { colorOf, type Tone } from "../decorations";
import { commands, notify } from "../notify";
import type { Feature, Services } from "../services";
import { inert, messageOf } from "../text";
import { openSource } from "../viewer/open-source";

/** A row of the list. Its menu hands it to `flameline.showInGraph`. */
type Change = LargestChange & ShowInGraphArgs;

const ICONS: Record<Tone, string> = { more: "arrow-up", less: "arrow-down", hot: "flame", quiet: "dash" };

export const changesList: Feature = (services) => {
  const list = new ChangesList(services);
  return [
    list.view,
    services.daemon.onHintsChanged(() => list.refresh()),
    services.comparisons.onChange(() => list.followFocus()),
    vscode.window.onDidChangeActiveTextEditor(() => list.followFocus()),
    vscode.workspace.onDidSaveTextDocument(() => list.refresh()),
    ...commands({
      nextChange: () => list.step(1),
      previousChange: () => list.step(-1),
      openChange: (change: Change) => list.open(change),
    }),
  ];
};

class ChangesList implements vscode.TreeDataProvider<Change> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView("flameline.changes", { treeDataProvider: this });
  /** The comparison and generation that the list is of. */
  private subject = "";
  private visited: string | undefined;

  constructor(private readonly services: Services) {}

  refresh(): void {
    this.changed.fire();
  }

  followFocus(): void {
    const status = this.services.comparisons.inFocus();
    const subject = this.services.comparisons.subjectInFocus();
    if (subject === this.subject) return;
    this.subject = subject;
    this.visited = undefined;
    this.view.title = status?.result?.compared === false ? "Heaviest Functions" : "Largest Changes";
    this.refresh();
  }

  async getChildren(parent?: Change): Promise<Change[]> {
    if (parent) return [];
    const changes = await this.fetch().catch((error: unknown) => {
      this.services.log.warn(`Cannot list the changes: ${messageOf(error)}`);
      return [];
    });
    const { headline = "", hasDiff = false } = this.services.comparisons.inFocus()?.result ?? {};
    const named = headline.replaceAll(/`(.*?)`/g, (_, name: string) => withoutImportPath(name));
    // With a diff, the list of edits stands above this one and has the headline.
    const message = !hasDiff ? named : changes.length === 0 ? "No function stands out." : "";
    this.view.message = inert(message) || undefined;
    return changes;
  }

  getParent(): undefined {
    return undefined;
  }

  getTreeItem(change: Change): vscode.TreeItem {
    const { name, label, tone, place } = change;
    const where = place
      ? `${vscode.workspace.asRelativePath(vscode.Uri.parse(place.uri))}:${place.line + 1}`
      : "Its definition is not in this workspace.";
    return {
      id: keyOf(change),
      label: inert(withoutImportPath(name)),
      description: inert(label),
      tooltip: `${name}\n${label}\n${where}`,
      iconPath: new vscode.ThemeIcon(ICONS[tone], colorOf(tone)),
      command: { title: "Go to Source", command: "flameline.openChange", arguments: [change] },
    };
  }

  /** Goes to the next or previous change in the list's order, and wraps around. */
  async step(direction: 1 | -1): Promise<void> {
    await this.services.comparisons.chosen();
    const changes = await this.fetch();
    const at = changes.findIndex((change) => keyOf(change) === this.visited);
    const index =
      at < 0 && direction < 0 ? changes.length - 1 : (at + direction + changes.length) % changes.length;
    const change = changes[index];
    if (!change) {
      notify("info", "No function stands out in the profile.");
      return;
    }
    await this.open(change);
    vscode.window.setStatusBarMessage(inert(`${index + 1} of ${changes.length}: ${change.name}`), 4000);
    if (this.view.visible) await this.view.reveal(change, { focus: false });
  }

  /** The list's lines may be older than the last edit, so the daemon is asked where the function is now. */
  async open(change: Change): Promise<void> {
    const { id, generation, row } = change;
    this.visited = keyOf(change);
    await openSource(this.services, { id, generation, row }, this.services.tabs.showing(id)?.panel);
  }

  private async fetch(): Promise<Change[]> {
    const status = this.services.comparisons.inFocus();
    if (!status?.result) return [];
    const { id } = status;
    const { generation, changes } = await this.services.daemon.request("flameline/largestChanges", { id });
    return changes.map((change) => ({ ...change, id, generation }));
  }
}

function keyOf({ row }: Change): string {
  return String(row);
}
