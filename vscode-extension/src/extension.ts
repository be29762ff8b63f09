/** The extension's entry: builds the shared services and starts each feature on them. */
import * as vscode from "vscode";
import { Comparisons } from "./comparisons";
import { Daemon } from "./daemon/daemon";
import { associationOffer } from "./features/association-offer";
import { casesList } from "./features/cases-list";
import { changesList } from "./features/changes-list";
import { daemonCommands } from "./features/daemon-commands";
import { demo } from "./features/demo";
import { editsList } from "./features/edits-list";
import { exportCommands } from "./features/export-commands";
import { followOffer } from "./features/follow-offer";
import { graphCommands } from "./features/graph-commands";
import { hints } from "./features/hints";
import { loadNotices } from "./features/load-notices";
import { mcpServer } from "./features/mcp-server";
import { recordCommand } from "./features/record-command";
import { sideCommands } from "./features/side-commands";
import { startup } from "./features/startup";
import { statusBar } from "./features/status-bar";
import { viewerEditors } from "./features/viewer-editors";
import type { Feature, Services } from "./services";
import { Tabs } from "./viewer/tabs";

/** A feature only registers commands and listeners. The daemon starts with the first request to it. */
const FEATURES: Feature[] = [
  viewerEditors,
  graphCommands,
  sideCommands,
  exportCommands,
  recordCommand,
  daemonCommands,
  hints,
  editsList,
  casesList,
  changesList,
  statusBar,
  loadNotices,
  followOffer,
  associationOffer,
  mcpServer,
  demo,
  startup,
];

let running: Daemon | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Flameline", { log: true });
  const daemon: Daemon = new Daemon(context, log, () => comparisons.savedOverrides());
  const comparisons = new Comparisons(daemon, context.workspaceState);
  const services: Services = { context, log, daemon, comparisons, tabs: new Tabs(comparisons) };
  context.subscriptions.push(log, ...FEATURES.flatMap((feature) => feature(services)));
  running = daemon;
}

export async function deactivate(): Promise<void> {
  await running?.end();
}
