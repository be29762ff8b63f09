/** The side bar's list of the edits that changed the cost. A click opens the diff at the hunk. */
import path from "node:path";
import * as vscode from "vscode";
import type { PricedEdit } from "../../generated/PricedEdit";
import type { Which } from "../../generated/Which";
import { plain } from "../../shared/wording";
import { colorOf } from "../decorations";
import { commands, setContext } from "../notify";
import type { Feature, Services } from "../services";
import { inert, messageOf } from "../text";
import { sourceColumn } from "../viewer/columns";
import { showPlace } from "../viewer/open-source";

/** Its documents are the files as a side ran them. The query names the comparison and the side. */
const RECORDED = "flameline-recorded";
/** Long enough to gather a burst of keystrokes. */
const TYPING_PAUSE_MS = 200;

type Edit = PricedEdit & { id: string; generation: number };

export const editsList: Feature = (services) => {
  const list = new EditsList(services);
  const refresh = () =>
    void list
      .refresh()
      .catch((error: unknown) => services.log.warn(`Cannot list the edits: ${messageOf(error)}`));
  let typing: NodeJS.Timeout | undefined;
  const followFocus = () => list.isOfFocus() || refresh();
  return [
    list.view,
    services.daemon.onHintsChanged(refresh),
    services.comparisons.onChange(followFocus),
    vscode.window.onDidChangeActiveTextEditor(followFocus),
    vscode.workspace.onDidSaveTextDocument(refresh),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!list.hasEditIn(document.uri)) return;
      clearTimeout(typing);
      typing = setTimeout(refresh, TYPING_PAUSE_MS);
    }),
    vscode.workspace.registerTextDocumentContentProvider(RECORDED, {
      provideTextDocumentContent: (uri) => recordedText(services, uri),
    }),
    ...commands({
      openEdit: (edit: Edit) => openDiff(services, edit),
      showAnswer: (id: string) => showAnswer(services, id),
    }),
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
    return this.subject === this.services.comparisons.subjectInFocus();
  }

  hasEditIn({ scheme, fsPath }: vscode.Uri): boolean {
    return scheme === "file" && this.edits.some(({ file }) => file === fsPath);
  }

  async refresh(): Promise<void> {
    const status = this.services.comparisons.inFocus();
    const subject = (this.subject = this.services.comparisons.subjectInFocus());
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
    const isStale = edit.sideInFile === null;
    return {
      label: inert(`${path.posix.basename(edit.path)}:${line}`),
      description: inert([isStale && "stale", label.slice(2), edit.function].filter(Boolean).join(" · ")),
      tooltip: `${edit.path}:${line}\n${plain(sentence)}${isStale ? "\nIt was edited after it was recorded." : ""}`,
      iconPath: new vscode.ThemeIcon(
        tone === "more" ? "arrow-up" : "arrow-down",
        colorOf(isStale ? "quiet" : tone),
      ),
      command: { title: "Open the Diff", command: "flameline.openEdit", arguments: [edit] },
    };
  }
}

/** Opens the side bar, and the source at the line that cost the most. */
async function showAnswer({ daemon, tabs }: Services, id: string): Promise<void> {
  await vscode.commands.executeCommand("workbench.view.extension.flameline");
  const [edit] = (await daemon.request("flameline/blame", { id }))?.edits ?? [];
  const [change] = (await daemon.request("flameline/largestChanges", { id, limit: 1 })).changes;
  const place = edit?.file
    ? { uri: vscode.Uri.file(edit.file).toString(), line: edit.line - 1, character: 0 }
    : change?.place;
  if (place) await showPlace(place, tabs.showing(id)?.panel);
}

/** The diff that was priced. The file stands for its side while the hunk is still in it, so that it can be edited. */
async function openDiff({ comparisons, tabs }: Services, edit: Edit): Promise<void> {
  const { id, generation, file, sideInFile } = edit;
  const uriOf = (side: Which, name: string | null): vscode.Uri => {
    if (side === sideInFile && file !== null) return vscode.Uri.file(file);
    // The generation is there because the editor keeps a document's text for as long as its address is the same.
    const query = new URLSearchParams({ id, generation: String(generation), side, path: name ?? "" });
    return vscode.Uri.from({ scheme: RECORDED, path: `/${name ?? edit.path}`, query: query.toString() });
  };
  const [baseline, current] = [uriOf("baseline", edit.baselinePath), uriOf("current", edit.path)];
  const line = current.scheme === RECORDED ? edit.recordedLine : edit.line;
  const options = {
    selection: new vscode.Range(line - 1, 0, line - 1, 0),
    viewColumn: sourceColumn(current, tabs.showing(id)?.panel),
  };
  // A snapshot with no source has only the hunk's place.
  if (edit.lines.length === 0 && file !== null) {
    await vscode.window.showTextDocument(vscode.Uri.file(file), options);
    return;
  }
  const { baseline: before, current: now } = comparisons.get(id)?.result ?? {};
  const title = inert(`${path.posix.basename(edit.path)} (${before ?? "baseline"} → ${now ?? "current"})`);
  await vscode.commands.executeCommand("vscode.diff", baseline, current, title, options);
}

async function recordedText({ daemon }: Services, uri: vscode.Uri): Promise<string> {
  const query = new URLSearchParams(uri.query);
  const side = query.get("side") === "current" ? "current" : "baseline";
  const wanted = { id: query.get("id") ?? "", path: query.get("path") ?? "", side } as const;
  return (await daemon.request("flameline/baselineSource", wanted)) ?? "";
}
