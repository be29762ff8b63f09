/**
 * Measures how often verdicts are wrong on real recordings: `npm run noise -- [FOLDER]`.
 *
 * Runs that FOLDER lacks are recorded first, so a changed method can be measured on the same recordings.
 * FLAMELINE_BINARY is the program to measure; by default a release build of this checkout.
 */
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildRelease } from "../../scripts/lib/cargo";
import { ROOT } from "../../scripts/lib/paths";
import { hostPlatform } from "../../scripts/lib/platforms";
import { table } from "../report";
import { FASTER, REFACTORED, type Series, SLOWER, UNCHANGED } from "./series";

/** What the study reads of `flameline delta --json`. */
interface Delta {
  cost: { verdict: string };
  culprits: { name: string }[];
  functions: { verdict: string }[];
}

/** Asks one question of two folders of runs. */
type Question = (baseline: string, current: string) => boolean;

const DRAWS = 100;
const SERIES = [...UNCHANGED, ...[...FASTER, ...REFACTORED, ...SLOWER].map(([, changed]) => changed)];

const flameline = path.resolve(process.env.FLAMELINE_BINARY ?? (await buildRelease(hostPlatform())));
const folder = path.resolve(process.argv[2] ?? path.join(ROOT, ".cache", "noise"));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "flameline-noise-"));
let seed = 1;

try {
  recordMissingRuns();
  const rows = [
    ...UNCHANGED.map((series) => count(series, series, "anything is flagged", flagsAnything)),
    ...[...FASTER, ...REFACTORED].map((sides) => count(...sides, "the gate fails", failsGate)),
    ...SLOWER.map(([before, after, name]) => count(before, after, `${name} is the culprit`, blames(name))),
  ];
  console.log(table(["Series", `In ${DRAWS} draws`, "5 runs a side", "1 run a side"], rows));
} finally {
  fs.rmSync(scratch, { recursive: true });
}

/** Interleaves the series, as `record --against` does its sides. */
function recordMissingRuns(): void {
  const rounds = Math.max(...SERIES.map((series) => series.runs));
  for (let round = 0; round < rounds; round++) {
    for (const series of SERIES) {
      const runs = path.join(folder, series.name);
      fs.mkdirSync(runs, { recursive: true });
      const have = filesIn(runs).length;
      if (have >= ((round + 1) * series.runs) / rounds) continue;
      console.error(`Recording ${series.name}, run ${have + 1} of ${series.runs}`);
      const run = record(series);
      fs.copyFileSync(run, path.join(runs, `${have + 1}-${path.basename(run)}`));
    }
  }
}

/** Returns the profile of one run. Every series runs in the same folder, so that paths agree. */
function record({ file, command, edits }: Series): string {
  const cwd = path.join(folder, "programs");
  fs.cpSync(path.join(import.meta.dirname, "programs"), cwd, { recursive: true });
  let text = fs.readFileSync(path.join(cwd, file), "utf8");
  for (const [from, to] of edits) {
    if (!text.includes(from)) throw new Error(`${file} lacks ${from}`);
    text = text.replaceAll(from, () => to);
  }
  fs.writeFileSync(path.join(cwd, file), text);
  execFileSync(flameline, ["record", "-o", scratch, "--", command], { cwd, stdio: "pipe" });
  const run = filesIn(path.join(scratch, "current")).find((it) => path.basename(it).startsWith("run-"));
  if (!run) throw new Error(`${command} left no run`);
  return run;
}

function count(baseline: Series, current: Series, title: string, question: Question): string[] {
  seed = 1;
  const counts = [5, 1].map((runs) => {
    const ask = () => question(...draw(baseline.name, current.name, runs));
    return String(Array.from({ length: DRAWS }, ask).filter(Boolean).length);
  });
  return [current.name, title, ...counts];
}

/** Two folders of randomly chosen runs, with no run in both. */
function draw(baseline: string, current: string, runs: number): [string, string] {
  const first = shuffled(filesIn(path.join(folder, baseline)));
  const second = current === baseline ? first.slice(runs) : shuffled(filesIn(path.join(folder, current)));
  return [folderOf("a", first.slice(0, runs)), folderOf("b", second.slice(0, runs))];
}

function flagsAnything(baseline: string, current: string): boolean {
  const { cost, functions } = delta(baseline, current);
  return [cost, ...functions].some(({ verdict }) => verdict === "increased" || verdict === "decreased");
}

function blames(name: string): Question {
  return (baseline, current) => delta(baseline, current).culprits[0]?.name === name;
}

function failsGate(baseline: string, current: string): boolean {
  return spawnSync(flameline, ["check", baseline, current]).status === 1;
}

function delta(baseline: string, current: string): Delta {
  const args = ["delta", baseline, current, "--json"];
  return JSON.parse(execFileSync(flameline, args, { encoding: "utf8", stdio: "pipe" })) as Delta;
}

function folderOf(name: string, files: string[]): string {
  const side = path.join(scratch, name);
  fs.rmSync(side, { recursive: true, force: true });
  fs.mkdirSync(side);
  for (const file of files) fs.copyFileSync(file, path.join(side, path.basename(file)));
  return side;
}

function filesIn(parent: string): string[] {
  return fs.readdirSync(parent).map((name) => path.join(parent, name));
}

/** In a seeded order, so that the same recordings give the same figures. */
function shuffled(files: string[]): string[] {
  const keyed = files.toSorted().map((file) => ({ file, key: (seed = (seed * 48271) % 2147483647) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ file }) => file);
}
