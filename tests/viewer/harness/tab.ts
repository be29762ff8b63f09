/** One viewer in a plain browser page, with this module in the part of the extension host. */
import path from "node:path";
import type { Page } from "playwright-core";
import type { ComparisonStatus } from "../../../vscode-extension/generated/ComparisonStatus";
import type { Status, ToHost, ToWebview } from "../../../vscode-extension/shared/messages";
import { viewerStatus } from "../../../vscode-extension/shared/status";
import { Daemon } from "./daemon";
import { themeOf, type ThemeName } from "./themes";

const id = "tab";

/** Paths from the workspace's root. */
export interface Sides {
  root: string;
  current: string;
  baseline?: string;
}

export class Tab {
  /** What the page asked of the editor itself: to copy, to export and so on. */
  readonly told: ToHost[] = [];
  /** Each place that it asked to have opened, as `file:line`. */
  readonly opened: string[] = [];
  /** Uncaught exceptions, breaches of the content security policy, and refused requests. */
  readonly faults: string[] = [];
  /** The size of the largest answer so far, in characters of JSON. */
  largestAnswer = 0;
  readonly daemon = new Daemon();
  private status: ComparisonStatus | undefined;
  private pretence: Partial<Status> = {};

  constructor(
    readonly page: Page,
    readonly sides: Sides,
  ) {}

  async open(url: string, theme: ThemeName): Promise<void> {
    const { page, daemon } = this;
    const { root, current, baseline } = this.sides;
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    await page.exposeFunction("toHost", (message: string) => this.receive(JSON.parse(message) as ToHost));
    await page.addInitScript(playEditor, themeOf(theme));
    await daemon.start(root, (status) => {
      if (status.id !== id) return;
      this.status = status;
      this.sendStatus();
    });
    const side = (file: string) => [path.resolve(root, file)];
    if (baseline)
      await daemon.request("flameline/setSides", {
        id: await this.folderId(),
        baseline: side(baseline),
        current: side(current),
      });
    await daemon.request("flameline/open", { id, current: side(current) });
    await page.goto(url);
  }

  async close(): Promise<void> {
    await this.page.close();
    await this.daemon.stop();
  }

  /** Changes the status that the page is told from now on, for states that pass too quickly to catch. */
  pretend(changes: Partial<Status>): void {
    this.pretence = changes;
    this.sendStatus();
  }

  post(message: ToWebview): void {
    const text = JSON.stringify(message);
    this.largestAnswer = Math.max(this.largestAnswer, text.length);
    // Like the editor, this drops what is sent to a page that has gone.
    this.page.evaluate((json) => postMessage(JSON.parse(json)), text).catch(() => undefined);
  }

  async setTheme(name: ThemeName): Promise<void> {
    await this.page.evaluate(({ className, style }) => {
      document.documentElement.style.cssText = style;
      document.body.className = className;
    }, themeOf(name));
  }

  async folderId(): Promise<string> {
    return (await this.daemon.request("flameline/comparisons", {}))[0]?.id ?? "";
  }

  private sendStatus(): void {
    const status = viewerStatus(path.basename(this.sides.current), this.status, null);
    this.post({ type: "status", status: { ...status, ...this.pretence } });
  }

  private async receive(message: ToHost): Promise<void> {
    const { daemon } = this;
    if (message.type === "ready") this.sendStatus();
    else if (message.type === "view") await this.answer(message);
    else if (message.type === "choose")
      await daemon.request("flameline/setOptions", { id, options: message.choices });
    else if (message.type === "action" && message.action === "follow")
      await daemon.request("flameline/setOptions", { id, options: { match: "follow" } });
    else if (message.type === "openSource") {
      const { place } = await daemon.request("flameline/locate", { id, ...message });
      this.opened.push(place ? `${path.basename(place.uri)}:${place.line + 1}` : "nowhere");
    } else this.told.push(message);
  }

  private async answer(message: Extract<ToHost, { type: "view" }>): Promise<void> {
    try {
      const { generation, response } = await this.daemon.request("flameline/view", {
        id,
        request: message.request,
      });
      this.post({ type: "answer", id: message.id, generation, response });
    } catch (error) {
      if (!this.page.isClosed()) this.faults.push(String(error));
      this.post({ type: "failure", id: message.id, message: String(error) });
    }
  }
}

/** Runs in the page before its own script. State lasts across a reload, as across the hiding of a tab. */
function playEditor(theme: { className: string; style: string }): void {
  const { toHost } = window as unknown as { toHost: (message: string) => void };
  // Methods, since tsx wraps a named arrow function in a helper that the page does not have.
  Object.assign(window, {
    acquireVsCodeApi() {
      document.documentElement.style.cssText = theme.style;
      document.body.className = theme.className;
      return {
        postMessage(message: unknown): void {
          toHost(JSON.stringify(message));
        },
        getState(): unknown {
          return JSON.parse(sessionStorage.getItem("state") ?? "null");
        },
        setState(state: unknown): void {
          sessionStorage.setItem("state", JSON.stringify(state));
        },
      };
    },
  });
}
