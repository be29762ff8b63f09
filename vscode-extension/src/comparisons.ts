/** The daemon's comparisons as last heard of, and the choices that must outlive the daemon and the window. */
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { ComparisonStatus } from "../generated/ComparisonStatus";
import type { Daemon } from "./daemon/daemon";
import { Refusal } from "./notify";

const OVERRIDES = "overrides";
const IN_USE = "inUse";

export class Comparisons {
  private readonly statuses = new Map<string, ComparisonStatus>();
  private lastChanged: string | undefined;
  /** The id of the graph that has the focus. */
  private inFront: string | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(
    private readonly daemon: Daemon,
    private readonly memento: vscode.Memento,
  ) {
    daemon.onStatus((status) => this.update(status));
    daemon.onState(({ kind }) => {
      // A daemon that dies on this request is restarted, and asked again.
      if (kind === "running") this.refresh().catch(() => undefined);
      else this.statuses.clear();
      this.changed.fire();
    });
    vscode.workspace.onDidChangeWorkspaceFolders(({ removed }) => {
      for (const { uri } of removed) this.forget(this.ofFolder(uri)?.id ?? "");
    });
  }

  get(id: string): ComparisonStatus | undefined {
    return this.statuses.get(id);
  }

  /** The active comparison of each workspace folder. */
  folders(): ComparisonStatus[] {
    return [...this.statuses.values()].filter(({ id, folder }) => id === folder);
  }

  /** The active comparison that the user is working with: of the graph or file in front, or else the latest. */
  inFocus(): ComparisonStatus | undefined {
    const graph = this.inFront === undefined ? undefined : this.get(this.inFront);
    if (graph) return this.get(graph.folder);
    const edited = vscode.window.activeTextEditor?.document.uri;
    const candidates = [edited && this.holding(edited), this.get(this.lastChanged ?? ""), ...this.folders()];
    return candidates.find((status) => status && hasSides(status)) ?? candidates.find(Boolean);
  }

  /** Names the comparison in focus and its generation, so that a list can tell whether it is still of that. */
  subjectInFocus(): string {
    const status = this.inFocus();
    return `${status?.id ?? ""} ${status?.generation ?? 0}`;
  }

  focusOn(id: string | undefined): void {
    if (id === this.inFront) return;
    this.inFront = id;
    this.changed.fire();
  }

  /** The active comparison that a command on `uri` acts on. It starts the daemon. */
  async target(uri?: vscode.Uri): Promise<ComparisonStatus> {
    await this.refresh();
    const status = (uri && this.holding(uri)) ?? this.inFocus();
    if (!status) throw new Error("The daemon knows of no workspace folder.");
    return status;
  }

  /** The comparison in focus, which must have a profile. */
  async chosen(): Promise<ComparisonStatus> {
    const status = await this.target();
    if (hasSides(status)) return status;
    throw new Refusal("No profile is open.", {
      "Open a Profile": () => vscode.commands.executeCommand("flameline.open"),
    });
  }

  /** Takes a status from a response. A notification may have overtaken it, so a known status stays. */
  learn(status: ComparisonStatus): void {
    if (!this.statuses.has(status.id)) this.update(status);
  }

  forget(id: string): void {
    if (this.statuses.delete(id)) this.changed.fire();
  }

  savedOverrides(): Record<string, unknown> {
    return this.memento.get(OVERRIDES, {});
  }

  /** Whether some folder had a profile when this workspace was last open. */
  wereInUse(): boolean {
    return this.memento.get(IN_USE, false);
  }

  private async refresh(): Promise<void> {
    for (const status of await this.daemon.request("flameline/comparisons", {})) {
      if (status.id === status.folder) this.learn(status);
    }
  }

  private holding(uri: vscode.Uri): ComparisonStatus | undefined {
    const folder = vscode.workspace.getWorkspaceFolder(uri);
    return folder && this.ofFolder(folder.uri);
  }

  /** The daemon may spell a URI with other escapes than the editor, so both are parsed. */
  private ofFolder(uri: vscode.Uri): ComparisonStatus | undefined {
    return this.folders().find((status) => folderUri(status)?.toString() === uri.toString());
  }

  private update(status: ComparisonStatus): void {
    this.statuses.set(status.id, status);
    if (status.id === status.folder) {
      if (hasSides(status)) this.lastChanged = status.id;
      save(this.memento, OVERRIDES, { ...this.savedOverrides(), [status.id]: status.overrides });
      save(this.memento, IN_USE, this.folders().some(hasSides));
    }
    this.changed.fire();
  }
}

export function hasSides(status: ComparisonStatus): boolean {
  return status.current !== null || status.baseline !== null;
}

/** A comparison's workspace folder. A window without one has none. */
export function folderUri(status: ComparisonStatus): vscode.Uri | undefined {
  return status.folder === "" ? undefined : vscode.Uri.parse(status.folder);
}

/** Stores a value unless it is stored already: statuses arrive with every step of a load. */
export function save(memento: vscode.Memento, key: string, value: unknown): void {
  if (!isDeepStrictEqual(memento.get(key), value)) void memento.update(key, value);
}
