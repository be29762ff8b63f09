/** Finds the programs that tests and scripts drive. */
import path from "node:path";
import which from "which";
import { targetFolder } from "./cargo";
import { ROOT } from "./paths";
import { binaryName, hostPlatform } from "./platforms";

/** The program that `variable` names, or else the first of `names` on PATH. */
export function findTool(variable: string, names: string[]): string | undefined {
  const chosen = process.env[variable];
  if (chosen) return which.sync(chosen);
  return names.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);
}

export function findChromium(): string | undefined {
  return findTool("FLAMELINE_CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
}

export function findCodeServer(): string | undefined {
  return findTool("FLAMELINE_CODE_SERVER", ["code-server"]);
}

/** The daemon under test: FLAMELINE_BINARY, or else what `cargo build` writes. */
export function flamelineBinary(): string {
  const built = () => path.join(targetFolder(), "debug", binaryName(hostPlatform()));
  return path.resolve(ROOT, process.env.FLAMELINE_BINARY ?? built());
}
