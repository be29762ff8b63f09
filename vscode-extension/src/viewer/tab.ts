/** One open graph: relays between its webview and the daemon. */
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { ViewRequest } from "../../generated/ViewRequest";
import type { Status, ToHost, ToWebview } from "../../shared/messages";
import { viewerStatus } from "../../shared/status";
import { exportComparison } from "../export";
import { reporting } from "../notify";
import type { Services } from "../services";
import { messageOf } from "../text";
import { runAction } from "./actions";
import { openSource } from "./open-source";
import { viewerPage } from "./page";
import type { Tab } from "./tabs";

export class GraphTab implements Tab {
  readonly id: string;
  readonly file: vscode.Uri | undefined;
  private refusal: string | null = null;
  /** What the page was last told, or undefined while there is no page. */
  private sent: Status | undefined;
  private untold: ToWebview | undefined;

  constructor(
    private readonly services: Services,
    readonly panel: vscode.WebviewPanel,
    { id, file }: Pick<Tab, "id"> & Partial<Pick<Tab, "file">>,
  ) {
    this.id = id;
    this.file = file;
    const listeners = [
      panel.webview.onDidReceiveMessage((message: ToHost) => reporting(() => this.receive(message))),
      // VS Code destroys a hidden page. It says `ready` again when it is back.
      panel.onDidChangeViewState(() => {
        if (!panel.visible) this.sent = undefined;
      }),
      services.comparisons.onChange(() => this.update()),
    ];
    panel.onDidDispose(() => {
      this.sent = undefined;
      for (const listener of listeners) listener.dispose();
    });
    services.tabs.add(this);
    loadPage(panel.webview, services.context.extensionUri);
  }

  /** Says in the tab why its file could not be opened at all, or that it could be. */
  refuse(reason: string | null): void {
    this.refusal = reason;
    this.update();
  }

  tell(message: ToWebview): void {
    this.untold = message;
    this.update();
  }

  private update(): void {
    if (this.sent) this.sendStatus();
  }

  private sendStatus(): void {
    const { daemon, comparisons } = this.services;
    const failure = daemon.state.kind === "failed" ? daemon.state.reason : this.refusal;
    const title = this.file?.path.split("/").at(-1) ?? this.panel.title;
    const status = viewerStatus(title, comparisons.get(this.id), failure);
    if (!isDeepStrictEqual(status, this.sent)) this.post({ type: "status", status });
    this.sent = status;
    if (this.untold && status.generation !== null) {
      this.post(this.untold);
      this.untold = undefined;
    }
  }

  private async receive(message: ToHost): Promise<unknown> {
    const { services, id } = this;
    switch (message.type) {
      case "ready":
        this.sent = undefined;
        this.sendStatus();
        return;
      case "view":
        return this.answer(message.id, message.request);
      case "choose":
        return services.daemon.request("flameline/setOptions", { id, options: message.choices });
      case "action":
        return runAction(services, this, message.action);
      case "openSource":
        return openSource(services, { id, generation: message.generation, row: message.row }, this.panel);
      case "export":
        return exportComparison(
          services,
          id,
          message.format,
          message.format === "svg" ? message.picture : undefined,
        );
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
    }
  }

  private async answer(id: number, request: ViewRequest): Promise<void> {
    try {
      const { generation, response } = await this.services.daemon.request("flameline/view", {
        id: this.id,
        request,
      });
      this.post({ type: "answer", id, generation, response });
    } catch (error) {
      this.post({ type: "failure", id, message: messageOf(error) });
    }
  }

  private post(message: ToWebview): void {
    if (this.services.tabs.all.has(this)) void this.panel.webview.postMessage(message);
  }
}

function loadPage(webview: vscode.Webview, extension: vscode.Uri): void {
  const dist = vscode.Uri.joinPath(extension, "dist");
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = viewerPage({
    script: address("webview.js"),
    style: address("webview.css"),
    cspSource: webview.cspSource,
  });
}
