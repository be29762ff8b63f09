/** How hints look: coloured text after the line, a mark in the gutter and one in the overview ruler. */
import * as vscode from "vscode";
import type { DocumentHint } from "../generated/DocumentHint";
import { daemonMarkdown } from "./markdown";

export type Tone = DocumentHint["tone"];

/** A hot line's background, from the faintest to the strongest. */
const HEAT_LEVELS = ["heatLow", "heatMedium", "heatHigh"] as const;

type Style = Tone | (typeof HEAT_LEVELS)[number];

export class Decorations implements vscode.Disposable {
  private readonly types: Map<Style, vscode.TextEditorDecorationType>;

  constructor(extension: vscode.Uri) {
    const marked = (tone: Tone): vscode.DecorationRenderOptions => ({
      after: { color: colorOf(tone), fontWeight: "600" },
      gutterIconPath: vscode.Uri.joinPath(extension, "media", `${tone}.svg`),
      overviewRulerColor: colorOf(tone),
      overviewRulerLane: vscode.OverviewRulerLane.Right,
    });
    const quiet: vscode.DecorationRenderOptions = { after: { color: colorOf("quiet") } };
    const styles: [Style, vscode.DecorationRenderOptions][] = [
      ["more", marked("more")],
      ["less", marked("less")],
      ["hot", marked("hot")],
      ["quiet", quiet],
      ...HEAT_LEVELS.map((level): [Style, vscode.DecorationRenderOptions] => [
        level,
        { ...quiet, isWholeLine: true, backgroundColor: colorOf(level) },
      ]),
    ];
    this.types = new Map(
      styles.map(([style, options]) => [
        style,
        vscode.window.createTextEditorDecorationType({
          ...options,
          after: { ...options.after, margin: "0 0 0 2ch" },
          rangeBehavior: vscode.DecorationRangeBehavior.ClosedOpen,
        }),
      ]),
    );
  }

  /** Replaces all of an editor's hints. */
  draw(editor: vscode.TextEditor, hints: DocumentHint[]): void {
    const { document } = editor;
    // The daemon reads a file that it has not been sent from disk, which may be ahead of the editor.
    const inRange = hints.filter(({ line }) => line < document.lineCount);
    for (const [style, type] of this.types) {
      const own = inRange.filter((hint) => styleOf(hint) === style);
      editor.setDecorations(
        type,
        own.map((hint) => decoration(document, hint)),
      );
    }
  }

  dispose(): void {
    for (const type of this.types.values()) type.dispose();
  }
}

/** One of the colours in package.json, which themes and users can change. */
export function colorOf(style: Style): vscode.ThemeColor {
  return new vscode.ThemeColor(`flameline.${style}`);
}

function styleOf({ kind, tone, strength }: DocumentHint): Style {
  if (kind === "function" || tone !== "hot") return tone;
  return HEAT_LEVELS[Math.floor(strength * HEAT_LEVELS.length)] ?? "heatHigh";
}

function decoration(document: vscode.TextDocument, hint: DocumentHint): vscode.DecorationOptions {
  const { end } = document.lineAt(hint.line).range;
  return {
    range: new vscode.Range(end, end),
    hoverMessage: daemonMarkdown(hint.hover),
    renderOptions: {
      after: { contentText: hint.label, fontStyle: hint.stale ? "italic" : undefined },
    },
  };
}
