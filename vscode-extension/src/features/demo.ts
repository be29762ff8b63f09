/** Opens a fresh copy of the demo that ships in the extension. */
import { cp } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { commands } from "../notify";
import type { Feature } from "../services";

export const demo: Feature = ({ context }) =>
  commands({
    openDemo: async () => {
      const copy = path.join(context.globalStorageUri.fsPath, "flameline-demo");
      await cp(context.asAbsolutePath("demo"), copy, { recursive: true });
      const forceNewWindow = vscode.workspace.workspaceFolders !== undefined;
      await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(copy), { forceNewWindow });
    },
  });
