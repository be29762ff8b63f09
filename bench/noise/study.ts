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

/** What the study reads of `flameline delta --json`. */
interface Delta {
  functions: { name: string; verdict: string }[];
  total_verdict: string;
}

/** A command, and the runs of it to record. */
interface Series {
  name: string;
  command: string;
  runs: number;
}

/** Asks one question of two sides. Undefined when they have too few samples for an answer. */
type Question = (baseline: string, current: string) => boolean | undefined;

const DRAWS = 100;
const SERIES: Series[] = [
  { name: "ledger", command: "node ledger.mjs", runs: 20 },
  { name: "ledger-slower", command: "node ledger.mjs slower", runs: 10 },
  { name: "ledger-faster", command: "node ledger.mjs faster", runs: 10 },
  { name: "orders", command: "node orders.mjs", runs: 20 },
  { name: "orders-faster", command: "node orders.mjs faster", runs: 10 },
  { name: "words", command: "python3 words.py", runs: 20 },
  { name: "words-faster", command: "python3 words.py faster", runs: 10 },
  { name: "index", command: "go test -C index", runs: 16 },
];

const flameline = path.resolve(process.env.FLAMELINE_BINARY ?? (await buildRelease(hostPlatform())));
const folder = path.resolve(process.argv[2] ?? path.join(ROOT, ".cache", "noise"));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "flameline-noise-"));
let seed = 1;

try {
  recordMissingRuns();
  console.log("| Program | Question | 5 runs a side | 1 run a side |\n|---|---|---|---|");
  for (const name of ["ledger", "orders", "words", "index"]) {
    report(name, name, "unchanged: anything flagged, self", flagsAnything("self"));
    report(name, name, "unchanged: anything flagged, inclusive", flagsAnything("inclusive"));
  }
  for (const name of ["ledger", "orders", "words"]) {
    report(name, `${name}-faster`, "only faster: the gate fails at 5 pp", failsGate);
  }
  report("ledger", "ledger-slower", "10% to 15%: `increased`", findsChecksum);
} finally {
  fs.rmSync(scratch, { recursive: true });
}

/** Interleaves the series, as `record --against` does its sides. */
function recordMissingRuns(): void {
  const rounds = Math.max(...SERIES.map((series) => series.runs));
  for (let round = 0; round < rounds; round++) {
    for (const { name, command, runs } of SERIES) {
      fs.mkdirSync(path.join(folder, name), { recursive: true });
      const have = filesIn(path.join(folder, name)).length;
      if (have >= ((round + 1) * runs) / rounds) continue;
      const cwd = path.join(import.meta.dirname, "programs");
      console.error(`Recording ${name}, run ${have + 1} of ${runs}`);
      execFileSync(flameline, ["record", "-o", scratch, "--", command], { cwd, stdio: "pipe" });
      for (const file of filesIn(path.join(scratch, "current"))) {
        fs.copyFileSync(file, path.join(folder, name, `${have + 1}-${path.basename(file)}`));
      }
    }
  }
}

function report(baseline: string, current: string, title: string, question: Question): void {
  seed = 1;
  const rates = [5, 1].map((runs) => {
    const answers = Array.from({ length: DRAWS }, () => question(...draw(baseline, current, runs)));
    const judged = answers.filter((answer) => answer !== undefined);
    return `${judged.filter(Boolean).length} of ${judged.length}`;
  });
  console.log(`| ${baseline} | ${title} | ${rates.join(" | ")} |`);
}

/** Two folders of randomly chosen runs, with no run in both. */
function draw(baseline: string, current: string, runs: number): [string, string] {
  const first = shuffled(filesIn(path.join(folder, baseline)));
  const second = current === baseline ? first.slice(runs) : shuffled(filesIn(path.join(folder, current)));
  return [folderOf("a", first.slice(0, runs)), folderOf("b", second.slice(0, runs))];
}

function flagsAnything(basis: string): Question {
  return (baseline, current) => {
    const { functions, total_verdict } = delta(baseline, current, basis);
    const verdicts = [total_verdict, ...functions.map((row) => row.verdict)];
    if (verdicts.every((verdict) => verdict === "unknown")) return undefined;
    return verdicts.includes("increased") || verdicts.includes("decreased");
  };
}

function findsChecksum(baseline: string, current: string): boolean | undefined {
  const verdict = delta(baseline, current, "self").functions.find((row) => row.name === "checksum")?.verdict;
  return verdict === "unknown" ? undefined : verdict === "increased";
}

function failsGate(baseline: string, current: string): boolean | undefined {
  const { status } = spawnSync(flameline, ["check", baseline, current, "--max-increase", "5"]);
  return status === 2 ? undefined : status === 1;
}

function delta(baseline: string, current: string, basis: string): Delta {
  const args = ["delta", baseline, current, "--match", "follow", "--basis", basis, "--json"];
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
