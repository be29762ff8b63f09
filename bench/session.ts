/** A language server on one workspace, with one tab. */
import { EventEmitter, once } from "node:events";
import { Daemon } from "../tests/viewer/harness/daemon";
import type { ComparisonStatus } from "../vscode-extension/generated/ComparisonStatus";
import type { Scene } from "../vscode-extension/generated/Scene";
import type { View } from "../vscode-extension/generated/View";
import type { ViewRequest } from "../vscode-extension/generated/ViewRequest";
import { output } from "./measure";

const SCENE: Omit<Scene, "view"> = {
  bottomUp: false,
  widths: "combined",
  fold: true,
  unfolded: [],
  onlyMyCode: false,
  span: null,
  centre: null,
};

export class Session {
  readonly id = "tab";
  readonly daemon = new Daemon();
  status: ComparisonStatus | undefined;
  private readonly changes = new EventEmitter();

  static async with<T>(root: string, work: (session: Session) => Promise<T>): Promise<T> {
    const session = new Session();
    try {
      await session.daemon.start(root, (status) => session.hear(status));
      return await work(session);
    } finally {
      await session.daemon.stop();
    }
  }

  /** Makes the sides the folder's active comparison, and shows it in the tab. It does not wait for the load. */
  async begin(current: string, baseline?: string): Promise<void> {
    const { id, daemon } = this;
    const { folder } = await daemon.request("flameline/open", { id, current: [current] });
    if (baseline) await daemon.request("flameline/setSides", { id: folder, baseline: [baseline] });
  }

  async open(current: string, baseline?: string): Promise<void> {
    await this.begin(current, baseline);
    await this.until(({ result, loading }) => result?.compared === Boolean(baseline) && !loading);
  }

  async close(): Promise<void> {
    const { folder } = await this.until(() => true);
    await this.daemon.request("flameline/release", { id: this.id });
    await this.daemon.request("flameline/clear", { id: folder });
    this.status = undefined;
  }

  /** Waits until the tab's status passes. A failed load stops the benchmark. */
  async until(passes: (status: ComparisonStatus) => boolean): Promise<ComparisonStatus> {
    for (;;) {
      if (this.status?.error) throw new Error(this.status.error);
      if (this.status && passes(this.status)) return this.status;
      await once(this.changes, "status", { signal: AbortSignal.timeout(120_000) });
    }
  }

  /** Waits for a result other than the present one. */
  async nextResult(): Promise<void> {
    const last = this.status?.generation;
    await this.until(({ generation }) => generation !== last);
  }

  async view(request: ViewRequest): Promise<unknown> {
    return (await this.daemon.request("flameline/view", { id: this.id, request })).response;
  }

  /** Most of a graph, from `left` on. */
  viewport(view: View, left = 0): Promise<unknown> {
    const window = { left, right: left + 0.9, pixels: 1400, firstRow: 0, rows: 50 };
    return this.view({ type: "viewport", scene: { ...SCENE, view }, window, search: "" });
  }

  async residentBytes(): Promise<number> {
    return 1024 * Number(await output(["ps", "-o", "rss=", "-p", String(this.daemon.pid)]));
  }

  private hear(status: ComparisonStatus): void {
    if (status.id !== this.id) return;
    this.status = status;
    this.changes.emit("status");
  }
}
