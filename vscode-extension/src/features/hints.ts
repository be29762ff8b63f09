/** Keeps the hints in every visible editor up to date, and turns them on and off. */
import * as vscode from "vscode";
import { Decorations } from "../decorations";
import { commands } from "../notify";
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
    services.daemon.onAnnotationsChanged(redraw),
    services.daemon.onState(redraw),
    vscode.window.onDidChangeVisibleTextEditors(redraw),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme !== "file" || contentChanges.length === 0) return;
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
  /** Counts redraws, so that a slow answer never paints over a newer one. */
  private round = 0;

  constructor(private readonly services: Services) {}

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
    daemon.showLenses(this.shown && setting("codeLens"));
    for (const editor of vscode.window.visibleTextEditors) {
      if (!this.shown || daemon.state.kind !== "running") this.decorations?.draw(editor, []);
      else if (editor.document.uri.scheme === "file") {
        this.paint(editor).catch((error: unknown) => log.warn(`Cannot get hints: ${messageOf(error)}`));
      }
    }
  }

  dispose(): void {
    this.decorations?.dispose();
  }

  private async paint(editor: vscode.TextEditor): Promise<void> {
    const { daemon, context } = this.services;
    const { document } = editor;
    const round = this.round;
    const { version, annotations } = await daemon.request("flameline/annotations", {
      uri: document.uri.toString(),
    });
    if (round !== this.round || (version !== null && version !== document.version)) return;
    const lineHeat = setting("lineHeat", document.uri);
    this.decorations ??= new Decorations(context.extensionUri);
    this.decorations.draw(
      editor,
      annotations.filter(({ kind }) => lineHeat || kind === "function"),
    );
  }
}
