/** What a section of the benchmark is given, and how its results are written. */
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { ROOT } from "../scripts/lib/paths";

export interface Bench {
  /** The program under test. */
  flameline: string;
  repeats: number;
  /** The folders of inputs. The second holds ten times as much. */
  usual: string;
  large: string;
  /** The folder of inputs whose stacks share little. */
  varied: string;
}

/** Measures something, and returns Markdown. */
export type Section = (bench: Bench) => Promise<string>;

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function duration(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
  return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

export function size(bytes: number): string {
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(0)} MiB`;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(1)}×`;
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(0)}%`;
}

/** A figure, and whether it meets its target. */
export function judged(figure: string, target: string, isMet: boolean): string {
  return `${figure} (${target}: ${isMet ? "met" : "**missed**"})`;
}

export function atLeast(ratio: number, target: number): string {
  return judged(times(ratio), `${target}×`, ratio >= target);
}

export function atMost(ratio: number, target: number): string {
  return judged(times(ratio), `${target}×`, ratio <= target);
}

/** Replaces what stands between a section's two markers. */
export async function writeIntoDocs(section: string, text: string): Promise<void> {
  const file = path.join(ROOT, "docs", "performance.md");
  const [open, close] = [`<!-- bench:${section} -->`, `<!-- /bench:${section} -->`];
  const page = await readFile(file, "utf8");
  const [start, end] = [page.indexOf(open), page.indexOf(close)];
  if (start < 0 || end < start) throw new Error(`${file} lacks ${open} and ${close}.`);
  await writeFile(file, `${page.slice(0, start)}${open}\n\n${text}\n\n${page.slice(end)}`);
}
