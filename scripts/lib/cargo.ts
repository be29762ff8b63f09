/** Builds the daemon. */
import { execFileSync } from "node:child_process";
import path from "node:path";
import { ROOT } from "./paths";
import { binaryName, hostPlatform, rustTarget } from "./platforms";
import { run } from "./run";

/** Builds the optimised `flameline` for a platform, and returns its path. */
export async function buildRelease(platform: string): Promise<string> {
  const cross = platform === hostPlatform() ? [] : [rustTarget(platform)];
  const targets = cross.flatMap((target) => ["--target", target]);
  await run("cargo", ["build", "--release", "--locked", "--bin", "flameline", ...targets]);
  return path.join(targetFolder(), ...cross, "release", binaryName(platform));
}

/** Where cargo writes, which a variable or the user's configuration may have moved. */
export function targetFolder(): string {
  const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  return (JSON.parse(metadata) as { target_directory: string }).target_directory;
}
