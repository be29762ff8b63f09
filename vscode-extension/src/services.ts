import type * as vscode from "vscode";
import type { Comparisons } from "./comparisons";
import type { Daemon } from "./daemon/daemon";
import type { Tabs } from "./viewer/tabs";

/** What the features share. They never call each other, except through commands. */
export interface Services {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  daemon: Daemon;
  comparisons: Comparisons;
  tabs: Tabs;
}

/** Starts one feature, and returns what to dispose when the extension stops. */
export type Feature = (services: Services) => vscode.Disposable[];
