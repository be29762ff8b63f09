/** Runs the programs that the scripts are made of. */
import type { SpawnOptions } from "node:child_process";
import { once } from "node:events";
import spawn from "cross-spawn";
import { ROOT } from "./paths";

export interface RunOptions extends SpawnOptions {
  /** Is given the program's standard output, which is shown too. */
  onOutput?: (text: string) => void;
}

/** Runs a program to its end, in the checkout and on this terminal unless told otherwise. */
export async function run(
  program: string,
  args: string[],
  { onOutput, ...options }: RunOptions = {},
): Promise<void> {
  const child = spawn(program, args, {
    cwd: ROOT,
    stdio: ["inherit", onOutput ? "pipe" : "inherit", "inherit"],
    ...options,
  });
  if (onOutput) child.stdout?.setEncoding("utf8").on("data", onOutput).pipe(process.stdout, { end: false });
  const [code] = (await once(child, "close").catch((error: unknown) => {
    const advice = program === "cargo" ? " Install Rust from https://rustup.rs." : "";
    throw new Error(`Cannot run ${program} (${String(error)}).${advice}`);
  })) as [number | null];
  if (code !== 0) throw new Error(`\`${[program, ...args].join(" ")}\` failed.`);
}

/** Runs a script's body, and reports a failure in one line. */
export async function main(body: () => Promise<void>): Promise<void> {
  try {
    await body();
  } catch (error) {
    console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
    process.exitCode = 1;
  }
}
