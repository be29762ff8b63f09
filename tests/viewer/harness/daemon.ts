/** The real language server, spoken to as the extension does. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { flamelineBinary } from "../../../scripts/lib/tools";
import type { ComparisonStatus } from "../../../vscode-extension/generated/ComparisonStatus";
import type { DaemonRequests } from "../../../vscode-extension/generated/DaemonRequests";

export class Daemon {
  private readonly process = spawn(flamelineBinary(), ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
  private readonly spawned = once(this.process, "spawn");
  private readonly connection = createMessageConnection(this.process.stdout, this.process.stdin);
  readonly pid = this.process.pid;

  async start(root: string, onStatus: (status: ComparisonStatus) => void): Promise<void> {
    await this.spawned;
    this.connection.onNotification("flameline/status", onStatus);
    this.connection.listen();
    await this.connection.sendRequest("initialize", {
      capabilities: {},
      workspaceFolders: [{ uri: pathToFileURL(root).href, name: "workspace" }],
      initializationOptions: { editor: { decorations: true } },
    });
    await this.connection.sendNotification("initialized", {});
  }

  request<Method extends keyof DaemonRequests>(
    method: Method,
    params: DaemonRequests[Method][0],
  ): Promise<DaemonRequests[Method][1]> {
    return this.connection.sendRequest(method, params);
  }

  notify(method: string, params: object): Promise<void> {
    return this.connection.sendNotification(method, params);
  }

  async stop(): Promise<void> {
    this.connection.dispose();
    if (this.process.kill()) await once(this.process, "exit");
  }
}
