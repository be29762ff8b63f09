import * as vscode from "vscode";

/** The only command that a link in a hover may run. */
export const TRUSTED_LINKS = { enabledCommands: ["flameline.showInGraph"] };

/** A hover that the daemon wrote. */
export function daemonMarkdown(text: string): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString(text);
  markdown.isTrusted = TRUSTED_LINKS;
  return markdown;
}
