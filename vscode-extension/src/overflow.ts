/** Keeps a hint's figures in sight where its line leaves no room for them, by putting them above the line. */
import * as vscode from "vscode";
import type { DocumentHint } from "../generated/DocumentHint";
import { inert } from "./text";

const SEPARATOR = " · ";
/** In pixels: the line numbers and the scroll bar, and the widest that the minimap gets. */
const MARGINS = 90;
const MINIMAP = 120;
/** The width of a monospace character, as a part of the font's size. */
const ADVANCE = 0.61;

/** As `vscode.getEditorLayout` gives it. Sizes are in pixels, and the direction changes at each level. */
interface Layout {
  orientation?: number;
  size?: number;
  groups?: Layout[];
}

export class Overflow implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly lenses = new Map<string, vscode.CodeLens[]>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly registration = vscode.languages.registerCodeLensProvider({ scheme: "file" }, this);

  /** Gives the hints, with each change cut down to the figures that fit in `columns`. */
  fit({ document, options }: vscode.TextEditor, hints: DocumentHint[], columns: number): DocumentHint[] {
    const lenses: vscode.CodeLens[] = [];
    const fitted = hints.map((hint) => {
      if ((hint.tone !== "more" && hint.tone !== "less") || hint.line >= document.lineCount) return hint;
      const { text, range } = document.lineAt(hint.line);
      const room = columns - text.replaceAll("\t", " ".repeat(Number(options.tabSize))).length - 2;
      if (hint.label.length <= room) return hint;
      lenses.push(new vscode.CodeLens(range, { title: inert(hint.label), command: "" }));
      const end = hint.label.lastIndexOf(SEPARATOR, room);
      return { ...hint, label: end > 0 ? hint.label.slice(0, end) : "" };
    });
    const key = document.uri.toString();
    const hadLenses = this.lenses.delete(key);
    if (lenses.length > 0) this.lenses.set(key, lenses);
    if (hadLenses || lenses.length > 0) this.changed.fire();
    return fitted;
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    return this.lenses.get(uri.toString()) ?? [];
  }

  dispose(): void {
    this.registration.dispose();
  }
}

/** About how many characters of a line are in sight. Infinity where lines wrap, or no lens would show. */
export async function columnsIn({ document, viewColumn }: vscode.TextEditor): Promise<number> {
  const settings = vscode.workspace.getConfiguration("editor", document);
  if (viewColumn === undefined || settings.get("wordWrap") !== "off" || !settings.get("codeLens"))
    return Infinity;
  const layout = await vscode.commands.executeCommand<Layout>("vscode.getEditorLayout");
  const width = widthsIn(layout, layout.orientation === 0, Infinity)[viewColumn - 1] ?? Infinity;
  const minimap = settings.get("minimap.enabled") ? Math.min(MINIMAP, width / 8) : 0;
  return (width - MARGINS - minimap) / (ADVANCE * settings.get("fontSize", 14));
}

/** In the order of the groups' view columns. */
function widthsIn({ groups }: Layout, isRow: boolean, width: number): number[] {
  return (
    groups?.flatMap((group) => widthsIn(group, !isRow, isRow ? (group.size ?? width) : width)) ?? [width]
  );
}
