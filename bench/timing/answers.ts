/** What Flameline and hyperfine say of two sides, in the same terms. */
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Program } from "./programs";

/** A 95% interval of the cost, in per cent. */
export interface Answer {
  low: number;
  high: number;
  /** Whether a gate at 5% fails. */
  fails: boolean;
  seconds: number;
}

/** Records the working tree in `folder` against its commit, with default options but for any `precision`. */
export function ofFlameline(
  flameline: string,
  { build, command }: Program,
  folder: string,
  precision?: number,
): Answer {
  const options = [
    ...(precision ? ["--precision", String(precision)] : []),
    ...(build ? ["--build", build] : []),
  ];
  const start = performance.now();
  const printed = execFileSync(
    flameline,
    ["record", "--against", "HEAD", "--json", ...options, "--", command],
    {
      cwd: folder,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 2 ** 30,
    },
  );
  const seconds = (performance.now() - start) / 1000;
  const { cost } = JSON.parse(printed) as { cost: { interval: { low: number; high: number } } };
  return { ...cost.interval, fails: spawnSync(flameline, ["check"], { cwd: folder }).status === 1, seconds };
}

/**
 * Gives hyperfine that many seconds for the two folders. It prints a ratio and a standard deviation, but no interval.
 * So this is the usual one for a ratio of means, with its runs as independent samples.
 */
export function ofHyperfine({ command }: Program, folders: [string, string], seconds: number): Answer {
  const [baseline, current] = folders;
  const file = path.join(current, "hyperfine.json");
  const start = performance.now();
  execFileSync("sh", ["-c", command], { cwd: baseline });
  const runs = Math.max(3, Math.round((500 * seconds) / (performance.now() - start)));
  const commands = folders.map((folder) => `env -C '${folder}' ${command}`);
  execFileSync("hyperfine", ["-N", "--runs", String(runs), "--export-json", file, ...commands], {
    stdio: "pipe",
  });
  const { results } = JSON.parse(fs.readFileSync(file, "utf8")) as {
    results: { mean: number; stddev: number }[];
  };
  const ratio = (results[1]?.mean ?? NaN) / (results[0]?.mean ?? NaN);
  const error = Math.sqrt(results.reduce((sum, { mean, stddev }) => sum + (stddev / mean) ** 2 / runs, 0));
  const [low, high] = [100 * (ratio * Math.exp(-2 * error) - 1), 100 * (ratio * Math.exp(2 * error) - 1)];
  return { low, high, fails: low > 0 && ratio > 1.05, seconds: (performance.now() - start) / 1000 };
}
