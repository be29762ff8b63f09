/** Timing whole programs. */
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";

export interface Cost {
  ms: number;
  /** Resident bytes. Of a pipeline, those of its largest process. */
  peak: number;
}

/** Commands, each piped to the next. */
export interface Job {
  pipeline: string[][];
  cwd: string;
}

/** Work that has taken this long in all is not repeated again. */
export const ENOUGH_MS = 4000;

/** What a program prints, in a folder. */
export async function output(command: string[], cwd?: string): Promise<string> {
  const [program = "", ...args] = command;
  return (await promisify(execFile)(program, args, { cwd, maxBuffer: 2 ** 30 })).stdout;
}

/** Each job's median cost. The jobs take turns, so that a slow spell of the machine falls on them all. */
export async function measure<Jobs extends Job[]>(
  repeats: number,
  ...jobs: Jobs
): Promise<{ [Index in keyof Jobs]: Cost }> {
  const costs = jobs.map((): Cost[] => []);
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [index, { pipeline, cwd }] of jobs.entries()) {
      if ((costs[index] ?? []).reduce((sum, { ms }) => sum + ms, 0) >= ENOUGH_MS) continue;
      const command = ["python3", path.join(import.meta.dirname, "measure.py"), JSON.stringify(pipeline)];
      costs[index]?.push(JSON.parse(await output(command, cwd)) as Cost);
    }
  }
  const medians = costs.map((runs) => ({
    ms: median(runs.map(({ ms }) => ms)),
    peak: median(runs.map(({ peak }) => peak)),
  }));
  return medians as { [Index in keyof Jobs]: Cost };
}

/** How many milliseconds `work` takes. */
export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of what `sample` gives, one call after another. */
export async function medianOf(
  repeats: number,
  sample: (repeat: number) => Promise<number>,
): Promise<number> {
  const values: number[] = [];
  for (let repeat = 0; repeat < repeats; repeat++) values.push(await sample(repeat));
  return median(values);
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}
