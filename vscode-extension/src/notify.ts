/** Notifications, and commands that report their own failures. All text is shown as plain text. */
import * as vscode from "vscode";
import { plain } from "../shared/wording";
import { inert, messageOf } from "./text";

/** What each button does, by its label. */
export type Buttons = Record<string, () => unknown>;

/** A failure that the user has been told about already. */
export class Reported extends Error {}

/** A failure that the user can mend with a click. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly buttons: Buttons,
  ) {
    super(message);
  }
}

export function notify(level: "info" | "warning" | "error", message: string, buttons: Buttons = {}): void {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { info: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[level];
  show(inert(plain(message)), ...Object.keys(buttons)).then(
    (chosen) => reporting(() => chosen !== undefined && buttons[chosen]?.()),
    // A closing window fails every notification, and would fail the report of that too, without end.
    () => undefined,
  );
}

/** Runs what the user asked for, and shows why if it fails. */
export async function reporting(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof Refusal) notify("warning", error.message, error.buttons);
    else if (!(error instanceof Reported)) notify("error", `Flameline: ${messageOf(error)}`);
  }
}

/** Registers `flameline.NAME` for each entry. */
export function commands(table: Record<string, (...args: never[]) => unknown>): vscode.Disposable[] {
  return Object.entries(table).map(([name, run]) =>
    vscode.commands.registerCommand(`flameline.${name}`, (...args: never[]) => reporting(() => run(...args))),
  );
}

/** Sets `flameline.NAME` for the `when` clauses in package.json. */
export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `flameline.${name}`, value);
}
