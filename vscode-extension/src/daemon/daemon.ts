/** The daemon's life: started on first use, restarted after a crash, given up on when it keeps crashing. */
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import type { ComparisonStatus } from "../../generated/ComparisonStatus";
import type { DaemonRequests } from "../../generated/DaemonRequests";
import type { RecordingProgress } from "../../generated/RecordingProgress";
import { notify, Refusal, Reported } from "../notify";
import { setting } from "../settings";
import { messageOf } from "../text";
import type { Client } from "./client";
import { Crashes, MAX_CRASHES } from "./crashes";
import { daemonProgram, PROTOCOL, versionMismatch, versionOf } from "./program";

export type DaemonState =
  | { kind: "idle" | "starting" | "running" }
  /** It stays down until the user restarts it. */
  | { kind: "failed"; reason: string };

interface Connection {
  child: ChildProcessWithoutNullStreams;
  client: Client;
}

export class Daemon {
  state: DaemonState = { kind: "idle" };
  private connection: Connection | undefined;
  private lensesShown = false;
  private crashes = new Crashes();
  private readonly stateChanged = new vscode.EventEmitter<DaemonState>();
  private readonly statusArrived = new vscode.EventEmitter<ComparisonStatus>();
  private readonly hintsChanged = new vscode.EventEmitter<void>();
  private readonly recordingProgressed = new vscode.EventEmitter<RecordingProgress>();
  readonly onState = this.stateChanged.event;
  readonly onStatus = this.statusArrived.event;
  readonly onHintsChanged = this.hintsChanged.event;
  readonly onRecording = this.recordingProgressed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly savedOverrides: () => Record<string, unknown>,
  ) {}

  get program(): string {
    return daemonProgram({
      configured: setting("daemon.path"),
      extension: this.context.extensionPath,
      // The user's own setting may be a relative path, which must not reach an untrusted program.
      folder: vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined,
      home: os.homedir(),
      path,
    });
  }

  /** Sends a request, after starting the daemon or waiting for its restart. */
  async request<M extends keyof DaemonRequests>(
    method: M,
    params: DaemonRequests[M][0],
  ): Promise<DaemonRequests[M][1]> {
    return (await this.client()).sendRequest(method, params);
  }

  start(): void {
    if (this.state.kind === "idle") void this.launch();
  }

  async restart(): Promise<void> {
    this.crashes = new Crashes();
    await this.stop({ kind: "idle" });
    this.start();
  }

  /** Stops the daemon for good, so that a late request does not start another. */
  end(): Promise<void> {
    return this.stop({ kind: "failed", reason: "The window is closing." });
  }

  showLenses(shown: boolean): void {
    if (shown === this.lensesShown) return;
    this.lensesShown = shown;
    this.connection?.client.refreshLenses();
  }

  private async stop(next: DaemonState): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    this.enter(next);
    await connection?.client.stop().catch(() => connection.child.kill());
  }

  private async client(): Promise<Client> {
    if (this.state.kind === "failed") {
      throw new Refusal(`Nothing was done, because the daemon is stopped. ${this.state.reason}`, {
        Restart: () => this.restart(),
      });
    }
    for (;;) {
      this.start();
      const state = this.state as DaemonState;
      if (state.kind === "failed") throw new Reported(state.reason);
      if (state.kind === "running" && this.connection) return this.connection.client;
      await new Promise((resolve) => {
        const listener = this.onState(() => resolve(listener.dispose()));
      });
    }
  }

  private async launch(): Promise<void> {
    const attempt: DaemonState = { kind: "starting" };
    this.enter(attempt);
    // A stop, a restart or a crash meanwhile has moved the state on, and ends this attempt.
    const isLive = () => this.state === attempt;
    try {
      const program = this.program;
      const [version, { Client }] = await Promise.all([versionOf(program), import("./client")]);
      if (!isLive()) return;
      const isVerbose =
        this.log.logLevel === vscode.LogLevel.Debug || this.log.logLevel === vscode.LogLevel.Trace;
      const env = { FLAMELINE_LOG: isVerbose ? "debug" : "info", ...process.env };
      const child = spawn(program, ["lsp"], { windowsHide: true, env });
      const client = new Client(child, {
        log: this.log,
        editor: { decorations: true, trusted: vscode.workspace.isTrusted, overrides: this.savedOverrides() },
        showsLenses: () => this.lensesShown,
      });
      this.adopt({ child, client });
      this.log.info(`Started ${program} ${version} as process ${String(child.pid)}.`);
      const protocol = await handshake(client).catch((error: unknown) => {
        // The process's end is what counts as a crash, so a daemon that answered wrongly is ended too.
        this.log.error(messageOf(error));
        child.kill();
      });
      if (protocol === undefined || !isLive()) return;
      this.checkVersion(program, version, protocol);
      this.enter({ kind: "running" });
    } catch (error) {
      if (isLive()) this.fail(`Flameline cannot start its daemon. ${messageOf(error)}`);
    }
  }

  private adopt(connection: Connection): void {
    const { child, client } = connection;
    this.connection = connection;
    let lastLine = "";
    createInterface({ input: child.stderr }).on("line", (line) => {
      const [, level, message = line] = /^ ?(DEBUG|INFO|WARN) (.*)/.exec(line) ?? [];
      this.log[level === "DEBUG" ? "debug" : level === "INFO" ? "info" : "warn"](message);
      // A panic or a failure to start is no line of the log.
      if (level === undefined) lastLine = line.trim() || lastLine;
    });
    client.onNotification("flameline/status", (status: ComparisonStatus) => {
      if (this.connection === connection) this.statusArrived.fire(status);
    });
    client.onNotification("flameline/annotationsChanged", () => this.hintsChanged.fire());
    client.onNotification("flameline/recording", (progress: RecordingProgress) =>
      this.recordingProgressed.fire(progress),
    );
    void once(child, "close")
      .then(
        ([code, signal]) => (signal ? `signal ${String(signal)}` : `exit code ${String(code)}`),
        messageOf,
      )
      .then((cause) => {
        if (this.connection === connection) this.crashed(lastLine ? `${cause}: ${lastLine}` : cause);
      });
  }

  private checkVersion(program: string, version: string, protocol: number): void {
    const own = (this.context.extension.packageJSON as { version: string }).version;
    const mismatch = versionMismatch(program, version, own);
    if (protocol !== PROTOCOL)
      throw new Error(`It speaks protocol ${protocol}, not ${PROTOCOL}. ${mismatch}`);
    if (version !== own) notify("warning", mismatch, { "Open Settings": openDaemonSetting });
  }

  private crashed(cause: string): void {
    this.connection = undefined;
    this.log.error(`The daemon stopped (${cause}).`);
    if (this.crashes.allowRestart(Date.now())) void this.launch();
    else this.fail(`Flameline's daemon stopped ${MAX_CRASHES} times in a row and stays off (${cause}).`);
  }

  private fail(reason: string): void {
    this.connection?.child.kill();
    this.connection = undefined;
    this.log.error(reason);
    this.enter({ kind: "failed", reason });
    notify("error", reason, {
      "Show Log": () => this.log.show(),
      Restart: () => this.restart(),
      "Open Settings": openDaemonSetting,
    });
  }

  private enter(state: DaemonState): void {
    this.state = state;
    this.stateChanged.fire(state);
  }
}

/** Initialises the connection, and returns the daemon's protocol version. */
async function handshake(client: Client): Promise<number> {
  await client.start();
  const answer = await client.sendRequest<DaemonRequests["flameline/version"][1]>("flameline/version", {});
  return answer.protocol;
}

function openDaemonSetting(): Thenable<unknown> {
  return vscode.commands.executeCommand("workbench.action.openSettings", "flameline.daemon.path");
}
