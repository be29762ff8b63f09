/** The side bar's list of the edits that changed the cost. A click opens the diff at the hunk. */
import path from "node:path";
import * as vscode from "vscode";
import type { PricedEdit } from "../../generated/PricedEdit";
import { plain } from "../../shared/wording";
import { colorOf } from "../decorations";
import { commands, setContext } from "../notify";
import type { Feature, Services } from "../services";
import { inert, messageOf } from "../text";
import { sourceColumn } from "../viewer/columns";

/** Its documents are the baseline's files. The query names the comparison. */
const BASELINE = "flameline-baseline";

type Edit = PricedEdit & { id: string; generation: number };

export const editsList: Feature = (services) => {
  const list = new EditsList(services);
  const refresh = () =>
    void list
      .refresh()
      .catch((error: unknown) => services.log.warn(`Cannot list the edits: ${messageOf(error)}`));
  const followFocus = () => list.isOfFocus() || refresh();
  return [
    list.view,
    services.daemon.onAnnotationsChanged(refresh),
    services.comparisons.onChange(followFocus),
    vscode.window.onDidChangeActiveTextEditor(followFocus),
    vscode.workspace.onDidSaveTextDocument(refresh),
    vscode.workspace.registerTextDocumentContentProvider(BASELINE, {
      provideTextDocumentContent: (uri) => baselineText(services, uri),
    }),
    ...commands({ openEdit: (edit: Edit) => open(services, edit) }),
  ];
};

class EditsList implements vscode.TreeDataProvider<Edit> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView("flameline.edits", { treeDataProvider: this });
  private edits: Edit[] = [];
  /** The comparison and generation that the list is of. */
  private subject = "";

  constructor(private readonly services: Services) {}

  isOfFocus(): boolean {
    return this.subject === this.subjectInFocus();
  }

  async refresh(): Promise<void> {
    const status = this.services.comparisons.inFocus();
    const subject = (this.subject = this.subjectInFocus());
    const diff = status?.result?.compared
      ? await this.services.daemon.request("flameline/blame", { id: status.id })
      : null;
    if (subject !== this.subject) return;
    const of = { id: status?.id ?? "", generation: status?.generation ?? 0 };
    this.edits = diff?.edits.map((edit) => ({ ...edit, ...of })) ?? [];
    this.view.message = diff ? inert(plain([diff.headline, diff.rest ?? ""].join(" ").trim())) : undefined;
    setContext("hasEdits", diff !== null);
    this.changed.fire();
  }

  getChildren(parent?: Edit): Edit[] {
    return parent ? [] : this.edits;
  }

  getTreeItem(edit: Edit): vscode.TreeItem {
    const { label, tone, sentence, line } = edit;
    return {
      label: inert(`${path.posix.basename(edit.path)}:${line}`),
      description: inert([label.slice(2), edit.function].filter(Boolean).join(" · ")),
      tooltip: `${edit.path}:${line}\n${plain(sentence)}`,
      iconPath: new vscode.ThemeIcon(tone === "more" ? "arrow-up" : "arrow-down", colorOf(tone)),
      command: { title: "Open the Diff", command: "flameline.openEdit", arguments: [edit] },
    };
  }

  private subjectInFocus(): string {
    const status = this.services.comparisons.inFocus();
    return `${status?.id ?? ""} ${status?.generation ?? 0}`;
  }
}

async function open({ comparisons, tabs }: Services, edit: Edit): Promise<void> {
  const { id, generation, file, baselinePath, line } = edit;
  // The generation is there because the editor keeps a document's text for as long as its address is the same.
  const query = new URLSearchParams({
    id,
    generation: String(generation),
    path: baselinePath ?? "",
  }).toString();
  const baseline = vscode.Uri.from({ scheme: BASELINE, path: `/${baselinePath ?? edit.path}`, query });
  const current = file === null ? baseline : vscode.Uri.file(file);
  const options = {
    selection: new vscode.Range(line - 1, 0, line - 1, 0),
    viewColumn: sourceColumn(current, tabs.showing(id)?.panel),
  };
  // A snapshot with no source has only the hunk's place, and a deleted file only its old text.
  if (file === null || edit.lines.length === 0) {
    await vscode.window.showTextDocument(current, options);
    return;
  }
  const { baseline: before, current: now } = comparisons.get(id)?.result ?? {};
  const title = inert(`${path.posix.basename(edit.path)} (${before ?? "baseline"} → ${now ?? "current"})`);
  await vscode.commands.executeCommand("vscode.diff", baseline, current, title, options);
}

async function baselineText({ daemon }: Services, uri: vscode.Uri): Promise<string> {
  const query = new URLSearchParams(uri.query);
  const wanted = { id: query.get("id") ?? "", path: query.get("path") ?? "" };
  return (await daemon.request("flameline/baselineSource", wanted)) ?? "";
}
