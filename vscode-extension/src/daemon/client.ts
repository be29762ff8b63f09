/** The language client for one daemon process. Loaded only once a daemon is needed. */
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import * as vscode from "vscode";
import { CloseAction, CodeLensRequest, ErrorAction, LanguageClient } from "vscode-languageclient/node";
import type { EditorOptions } from "../../generated/EditorOptions";
import { TRUSTED_LINKS } from "../markdown";

export interface ClientOptions {
  log: vscode.LogOutputChannel;
  editor: EditorOptions;
  showsLenses: () => boolean;
}

export class Client extends LanguageClient {
  constructor(child: ChildProcessWithoutNullStreams, { log, editor, showsLenses }: ClientOptions) {
    super("flameline", "Flameline", () => Promise.resolve({ reader: child.stdout, writer: child.stdin }), {
      documentSelector: [{ scheme: "file" }],
      outputChannel: log,
      initializationOptions: { editor },
      markdown: { isTrusted: TRUSTED_LINKS },
      middleware: {
        provideCodeLenses: (document, token, next) => (showsLenses() ? next(document, token) : []),
      },
      // `Daemon` watches the process, and decides about restarts and what to tell the user.
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({
          action: CloseAction.DoNotRestart,
          handled: true,
          message: "The connection closed.",
        }),
      },
    });
  }

  /** Logs without the library's own notifications. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  refreshLenses(): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      this.getFeature(CodeLensRequest.method).getProvider(document)?.onDidChangeCodeLensEmitter.fire();
    }
  }
}
