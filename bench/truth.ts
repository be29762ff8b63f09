/** Checks Flameline's answers against those that the generator worked out. A wrong one stops the benchmark. */
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { output } from "./measure";
import type { Bench } from "./report";

interface Truth {
  totals: { before: number; after: number };
  top_self_deltas: { name: string; before: number; after: number; delta: number }[];
  files: Record<string, { total: number; top_self: Record<string, number> }>;
}

interface Delta {
  baseline: { total: number };
  current: { total: number };
  functions: { name: string; self: { baseline: number; current: number; delta: number } }[];
}

interface Hotspots {
  total: number;
  functions: { name: string; self: number }[];
}

const COMPARISONS = [
  ...["folded", "speedscope.json", "cpuprofile", "pb.gz"].map((kind) => [`before.${kind}`, `after.${kind}`]),
  ["before.pb.gz", "after.shifted.pb.gz", "--match", "follow"],
];

const DETERMINED = [
  ["diff", "before.folded", "after.folded", "--max-depth", "0"],
  ["svg", "after.perf.txt", "--max-depth", "0"],
  ...COMPARISONS.map((sides) => ["delta", ...sides, "--csv"]),
];
const THREAD_COUNTS = [1, 5];

export async function checkTruth({ flameline, usual, large }: Bench): Promise<string> {
  let checked = 0;
  for (const folder of [usual, large]) {
    const truth = JSON.parse(await readFile(path.join(folder, "truth.json"), "utf8")) as Truth;
    const ask = async <T>(args: string[]) =>
      JSON.parse(await output([flameline, ...args, "--json"], folder)) as T;
    for (const sides of COMPARISONS) {
      checkDelta(
        await ask(["delta", ...sides, "--metric", "absolute"]),
        truth,
        `${folder}: ${sides.join(" ")}`,
      );
      checked++;
    }
    for (const [file, { total, top_self }] of Object.entries(truth.files)) {
      const answer = await ask<Hotspots>(["hotspots", file]);
      const named = answer.functions
        .filter(({ name }) => name in top_self)
        .map(({ name, self }) => [name, self] as const);
      assert.deepEqual(
        { file, total: answer.total, ...Object.fromEntries(named) },
        { file, total, ...top_self },
      );
      checked++;
    }
  }
  for (const args of DETERMINED) await checkThreadCounts([flameline, ...args], large);
  return (
    `In all ${checked} checks, the totals and the top 20 functions equal the generator's own. ` +
    `${DETERMINED.length} commands print the same bytes on ${THREAD_COUNTS.join(" and ")} threads.`
  );
}

async function checkThreadCounts(command: string[], folder: string): Promise<void> {
  const outputs = new Set<string>();
  for (const threads of THREAD_COUNTS)
    outputs.add(await output(["env", `RAYON_NUM_THREADS=${threads}`, ...command], folder));
  assert.equal(outputs.size, 1, `${command.join(" ")} depends on the number of threads`);
}

function checkDelta({ baseline, current, functions }: Delta, truth: Truth, what: string): void {
  assert.deepEqual({ what, before: baseline.total, after: current.total }, { what, ...truth.totals });
  const top = functions
    .slice(0, truth.top_self_deltas.length)
    .map(({ name, self }) => ({ name, before: self.baseline, after: self.current, delta: self.delta }));
  // Equal deltas may come in either order.
  assert.deepEqual({ what, top: new Set(top) }, { what, top: new Set(truth.top_self_deltas) });
}
