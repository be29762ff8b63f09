/**
 * Measures `blame` and `check` on commits of public projects: `npm run history -- [HASH...]`.
 *
 * Clones and recordings are cached, so a changed method can be measured on the same recordings.
 * FLAMELINE_BINARY is the program to measure; by default a release build of this checkout.
 */
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buildRelease } from "../../scripts/lib/cargo";
import { ROOT } from "../../scripts/lib/paths";
import { hostPlatform } from "../../scripts/lib/platforms";
import { table } from "../report";
import { type Commit, type Fix, FIXES, NODE_PACKAGES, REFACTORINGS } from "./commits";

interface Cost {
  percent: number;
  verdict: string;
}

/** What the study reads of `flameline blame --json`. */
interface Blame {
  cost: Cost;
  hunks: { path: string | null; line: number; lines: number; cost: Cost }[];
}

const CACHE = path.join(ROOT, ".cache", "history");
const GATE = ["passed", "failed", "undecided"];

const flameline = path.resolve(process.env.FLAMELINE_BINARY ?? (await buildRelease(hostPlatform())));
const wanted = process.argv.slice(2);
const isWanted = ({ hash }: Commit) => wanted.length === 0 || wanted.some((it) => hash.startsWith(it));

execFileSync("npm", ["install", "--silent", "--ignore-scripts", "--prefix", CACHE, ...NODE_PACKAGES]);
const fixes = FIXES.filter(isWanted).map((fix) => {
  const { row, blame } = measure(fix, `${fix.hash}^`, fix.hash);
  return [...row, ...firstHunk(fix, blame)];
});
console.log(table(["Fix, undone", "Cost", "Gate", "First hunk", "Right"], fixes), "\n");
const refactorings = REFACTORINGS.filter(isWanted).map((commit) => {
  const { row, blame } = measure(commit, commit.hash, `${commit.hash}^`);
  return [...row, String(blame.hunks.filter((hunk) => hunk.cost.verdict === "increased").length)];
});
console.log(table(["Refactoring", "Cost", "Gate", "Hunks blamed"], refactorings));

/** Records `current` against `baseline` with default options, unless that was done before. */
function measure(commit: Commit, current: string, baseline: string): { row: string[]; blame: Blame } {
  const cwd = path.join(CACHE, commit.hash);
  const env = { ...process.env, NODE_PATH: path.join(CACHE, "node_modules") };
  const options = { cwd, env, encoding: "utf8", stdio: "pipe" } as const;
  const name = `${commit.project.repository} ${commit.hash.slice(0, 7)}`;
  if (!fs.existsSync(path.join(cwd, ".flameline", "runs", "current"))) {
    console.error(`Recording ${name}`);
    checkOut(commit, current, cwd);
    const command = `${commit.project.command} ${commit.argument ?? ""}`;
    execFileSync(flameline, ["record", "--against", baseline, "--", command], options);
  }
  const blame = JSON.parse(execFileSync(flameline, ["blame", "--json"], options)) as Blame;
  const gate = GATE[spawnSync(flameline, ["check"], options).status ?? -1] ?? "crashed";
  return { row: [name, `${blame.cost.percent.toFixed(0)}%, ${blame.cost.verdict}`, gate], blame };
}

function checkOut({ project }: Commit, revision: string, folder: string): void {
  const git = (...args: string[]) => execFileSync("git", args, { stdio: "pipe" });
  const clone = path.join(CACHE, project.repository);
  if (!fs.existsSync(clone)) git("clone", "--bare", `https://github.com/${project.repository}`, clone);
  fs.rmSync(folder, { recursive: true, force: true });
  git("clone", "--no-checkout", clone, folder);
  git("-C", folder, "checkout", "--detach", revision);
  const [from, to] = project.workload;
  fs.cpSync(path.join(import.meta.dirname, "workloads", from), path.join(folder, to), { recursive: true });
  // Some projects ignore every file that they do not list, and an ignored file is not given to the baseline.
  git("-C", folder, "add", "--force", to);
}

/** The dearest hunk is right if it is beyond noise and touches the slow code. */
function firstHunk({ slow }: Fix, { hunks: [hunk] }: Blame): [string, string] {
  if (hunk?.cost.verdict !== "increased") return ["none", "no"];
  const end = hunk.line + Math.max(hunk.lines - 1, 0);
  const isRight = slow.some(([file, first, last]) => hunk.path === file && hunk.line <= last && end >= first);
  return [`${hunk.path ?? ""}:${hunk.line}`, isRight ? "yes" : "no"];
}
