/** Memory against the size of the file. */
import { stat } from "node:fs/promises";
import path from "node:path";
import { measure } from "../measure";
import { type Bench, duration, percent, size, table } from "../report";

const FILES = [
  "huge.folded",
  "huge.speedscope.json",
  "before.cpuprofile",
  "after.perf.txt",
  "after.trace.json",
];

export async function streaming({ flameline, large, repeats }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const file of FILES) {
    const bytes = (await stat(path.join(large, file))).size;
    const [{ ms, peak }] = await measure(repeats, { pipeline: [[flameline, "hotspots", file]], cwd: large });
    rows.push([`\`${file}\``, size(bytes), duration(ms), size(peak), percent(peak / bytes)]);
  }
  return table(["`hotspots` of", "size", "time", "peak memory", "of the size"], rows);
}
