/** Offers `flameline mcp` to the editor's agents, one server for each folder. */
import * as vscode from "vscode";
import type { Feature } from "../services";

/** These came with VS Code 1.101, later than the oldest version that the extension runs in. */
interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: object,
    version: string,
  ) => object;
  lm?: {
    registerMcpServerDefinitionProvider?: (
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<unknown>;
        provideMcpServerDefinitions: () => object[];
      },
    ) => vscode.Disposable;
  };
}

export const mcpServer: Feature = ({ context, daemon }) => {
  const { McpStdioServerDefinition: Definition, lm } = vscode as McpApi;
  if (!Definition || !lm?.registerMcpServerDefinitionProvider) return [];
  const { version } = context.extension.packageJSON as { version: string };
  const changed = new vscode.EventEmitter<void>();
  const definitions = (): object[] => {
    // One of its tools runs the workspace's code.
    const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
    return folders.map(({ name, uri }) => {
      const label = folders.length > 1 ? `Flameline (${name})` : "Flameline";
      return new Definition(label, daemon.program, ["mcp", "--root", uri.fsPath], {}, version);
    });
  };
  return [
    changed,
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    lm.registerMcpServerDefinitionProvider("flameline", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: definitions,
    }),
  ];
};
