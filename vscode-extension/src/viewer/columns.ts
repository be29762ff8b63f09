/** Keeps the graph and the source side by side, without opening one more editor group on each jump. */
import * as vscode from "vscode";

/** Where to show a graph: beside the source being edited, if there is one. */
export function graphColumn(): vscode.ViewColumn | undefined {
  const source = vscode.window.activeTextEditor?.viewColumn;
  return source === undefined ? undefined : columnBeside(source);
}

/** Where to show a source file: where it is in sight, or with the other sources, but never over `graph`. */
export function sourceColumn(uri: vscode.Uri, graph: vscode.WebviewPanel | undefined): vscode.ViewColumn {
  const editors = vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn !== undefined);
  const editor = editors.find(({ document }) => document.uri.toString() === uri.toString()) ?? editors[0];
  return editor?.viewColumn ?? (graph?.visible ? columnBeside(graph.viewColumn) : vscode.ViewColumn.Active);
}

/** An existing group other than `taken`, or else the one to make beside it. */
function columnBeside(taken: vscode.ViewColumn | undefined): vscode.ViewColumn {
  const column = taken ?? vscode.window.tabGroups.activeTabGroup.viewColumn;
  const other = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== column);
  return other?.viewColumn ?? column + 1;
}
