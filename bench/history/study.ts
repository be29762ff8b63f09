/**
 * Holds Flameline's answers on real commits against long independent timing: `npm run history -- CASES.json`.
 *
 * The file is a list of `Case`, and stays outside this repository with the projects that it names. Each case is recorded
 * once, with default options. The truth comes from hyperfine, which times both revisions in turns.
 * FLAMELINE_BINARY is the program to measure; by default a release build of this checkout.
 */
import { execFileSync, execSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buildRelease } from "../../scripts/lib/cargo";
import { hostPlatform } from "../../scripts/lib/platforms";
import { withScratch } from "../../scripts/lib/scratch";
import { table } from "../report";

interface Case {
  name: string;
  /** What `git clone` takes. */
  repository: string;
  baseline: string;
  current: string;
  /** Shell text, run once in each checkout. */
  build?: string;
  command: string;
  /** For how long to time the revisions for the truth. By default 120. */
  truthSeconds?: number;
}

interface Cost {
  percent: number;
  interval: { low: number; high: number } | null;
  verdict: string;
}

/** What the study reads of `flameline blame --json`. */
interface Blame {
  cost: Cost;
  hunks: { path: string; line: number; cost: Cost }[];
}

const GATE = ["passed", "failed", "undecided"];

const [file] = process.argv.slice(2);
if (file === undefined) throw new Error("Name the file of cases: npm run history -- CASES.json");
const flameline = path.resolve(process.env.FLAMELINE_BINARY ?? (await buildRelease(hostPlatform())));
const rows: string[][] = [];
for (const each of JSON.parse(fs.readFileSync(file, "utf8")) as Case[]) {
  rows.push(await withScratch((scratch) => Promise.resolve(measure(each, scratch))));
  console.error(rows.at(-1)?.join(" | "));
}
console.log(table(["change", "truth", "Flameline", "seconds", "gate", "first hunk"], rows));

function measure(each: Case, scratch: string): string[] {
  const folders = [
    checkOut(each, each.baseline, scratch, "old"),
    checkOut(each, each.current, scratch, "new"),
  ];
  const options = { cwd: folders[1], encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  const [build, start] = [each.build ? ["--build", each.build] : [], performance.now()];
  const record = ["record", "--against", each.baseline, "--no-merge-base", ...build, "--", each.command];
  const recorded = spawnSync(flameline, record, options);
  const seconds = ((performance.now() - start) / 1000).toFixed(0);
  console.error(recorded.stdout);
  const truth = timeInTurns(each, folders, scratch);
  if (recorded.status !== 0)
    return [each.name, truth, recorded.stderr.trim().split("\n").at(-1) ?? "", seconds, "", ""];

  const { cost, hunks } = JSON.parse(execFileSync(flameline, ["blame", "--json"], options)) as Blame;
  const gate = GATE[spawnSync(flameline, ["check"], options).status ?? -1] ?? "crashed";
  const standing = hunks.filter((hunk) => cost.verdict !== "noise" && hunk.cost.verdict === cost.verdict);
  const hunk = standing.at(cost.verdict === "decreased" ? -1 : 0);
  return [each.name, truth, spelled(cost), seconds, gate, hunk ? `${hunk.path}:${hunk.line}` : "none"];
}

function checkOut({ repository, build }: Case, revision: string, scratch: string, name: string): string {
  const folder = path.join(scratch, name);
  execFileSync("git", ["clone", "--shared", "--no-checkout", repository, folder], { stdio: "pipe" });
  execFileSync("git", ["checkout", "--detach", revision], { cwd: folder, stdio: "pipe" });
  if (build) execSync(build, { cwd: folder, stdio: "pipe" });
  return folder;
}

/** The mean ratio of wall times over pairs of runs, which take turns at going first, with its 95% interval. */
function timeInTurns({ command, truthSeconds = 120 }: Case, folders: string[], scratch: string): string {
  const [results, logs] = [path.join(scratch, "hyperfine.json"), [] as number[]];
  const commands = folders.map((folder) => `env -C '${folder}' ${command}`);
  const end = performance.now() + 1000 * truthSeconds;
  // The first pair only fills caches.
  for (let pair = -1; pair < 5 || performance.now() < end; pair++) {
    const order = pair % 2 === 0 ? commands : commands.toReversed();
    execFileSync("hyperfine", ["-N", "--runs", "1", "--export-json", results, ...order], { stdio: "pipe" });
    const [first, second] = (JSON.parse(fs.readFileSync(results, "utf8")) as { results: { mean: number }[] })
      .results;
    if (pair >= 0)
      logs.push((pair % 2 === 0 ? 1 : -1) * Math.log((second?.mean ?? NaN) / (first?.mean ?? NaN)));
  }
  const mean = logs.reduce((sum, log) => sum + log, 0) / logs.length;
  const variance = logs.reduce((sum, log) => sum + (log - mean) ** 2, 0) / (logs.length - 1) / logs.length;
  const percent = (errors: number) => 100 * Math.expm1(mean + errors * Math.sqrt(variance));
  return `${spelled({ percent: percent(0), interval: { low: percent(-2), high: percent(2) } })}, ${logs.length} pairs`;
}

function spelled({ percent, interval }: Omit<Cost, "verdict">): string {
  const signed = (value: number) => `${value > 0 ? "+" : ""}${value.toFixed(1)}`;
  return `${signed(percent)}%${interval ? ` (${signed(interval.low)} to ${signed(interval.high)})` : ""}`;
}
