/** Keeps the hints in every visible editor up to date, and turns them on and off. */
import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";
import { Decorations } from "../decorations";
import { commands } from "../notify";
import { columnsIn, Overflow } from "../overflow";
import type { Feature, Services } from "../services";
import { onSettingChanged, setting } from "../settings";
import { messageOf } from "../text";

const HIDDEN = "hintsHidden";
/** Long enough to gather a burst of keystrokes. VS Code moves the hints with the text meanwhile. */
const TYPING_PAUSE_MS = 60;

export const hints: Feature = (services) => {
  const painter = new Painter(services);
  const redraw = () => painter.redraw();
  let typing: NodeJS.Timeout | undefined;
  redraw();
  return [
    painter,
    services.daemon.onHintsChanged(redraw),
    services.daemon.onState(redraw),
    vscode.window.onDidChangeVisibleTextEditors(redraw),
    vscode.window.tabGroups.onDidChangeTabGroups(redraw),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme !== "file" || contentChanges.length === 0) return;
      if (contentChanges.some(({ range }) => range.end.line - range.start.line > 1)) painter.erase(document);
      clearTimeout(typing);
      typing = setTimeout(redraw, TYPING_PAUSE_MS);
    }),
    onSettingChanged("lineHeat", redraw),
    onSettingChanged("codeLens", redraw),
    ...commands({
      toggleHints: (shown?: unknown) => painter.show(typeof shown === "boolean" ? shown : !painter.shown),
    }),
  ];
};

class Painter implements vscode.Disposable {
  private decorations: Decorations | undefined;
  private overflow: Overflow | undefined;
  /** Counts redraws, so that a slow answer never paints over a newer one. */
  private round = 0;
  private readonly reminder = vscode.window.createStatusBarItem("hintsOff", vscode.StatusBarAlignment.Left);

  constructor(private readonly services: Services) {
    Object.assign(this.reminder, {
      name: "Flameline's hints",
      text: "$(eye-closed) Hints off",
      tooltip: "Show Flameline's hints",
      command: "flameline.toggleHints",
    });
  }

  get shown(): boolean {
    return !this.services.context.workspaceState.get(HIDDEN, false);
  }

  async show(shown: boolean): Promise<void> {
    await this.services.context.workspaceState.update(HIDDEN, !shown);
    this.redraw();
  }

  redraw(): void {
    const { daemon, log } = this.services;
    if (daemon.state.kind === "idle" && !this.decorations) return;
    this.round += 1;
    if (this.shown) this.reminder.hide();
    else this.reminder.show();
    daemon.showLenses(this.shown && setting("codeLens"));
    for (const editor of vscode.window.visibleTextEditors) {
      if (!this.shown || daemon.state.kind !== "running") this.clear(editor);
      else if (editor.document.uri.scheme === "file") {
        this.paint(editor).catch((error: unknown) => log.warn(`Cannot get hints: ${messageOf(error)}`));
      }
    }
  }

  /** The editor piles the hints of replaced lines up on one, as when a file changes on the disk. */
  erase(document: vscode.TextDocument): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document === document) this.clear(editor);
    }
  }

  dispose(): void {
    this.reminder.dispose();
    this.decorations?.dispose();
    this.overflow?.dispose();
  }

  private clear(editor: vscode.TextEditor): void {
    this.overflow?.fit(editor, [], Infinity);
    this.decorations?.draw(editor, []);
  }

  private async paint(editor: vscode.TextEditor): Promise<void> {
    const { daemon, context } = this.services;
    const { document } = editor;
    const round = this.round;
    const [{ version, annotations: hints }, columns] = await Promise.all([
      daemon.request("flameline/annotations", { uri: document.uri.toString() }),
      columnsIn(editor),
    ]);
    if (round !== this.round) return;
    if (version !== null && version !== document.version) {
      await pause(TYPING_PAUSE_MS);
      if (round === this.round && !document.isClosed) await this.paint(editor);
      return;
    }
    const lineHeat = setting("lineHeat", document.uri);
    this.decorations ??= new Decorations(context.extensionUri);
    this.overflow ??= new Overflow();
    const shown = hints.filter(({ kind }) => lineHeat || kind === "function");
    this.decorations.draw(editor, this.overflow.fit(editor, shown, columns));
  }
}
