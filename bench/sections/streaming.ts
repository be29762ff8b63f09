/** Memory against the size of the file. */
import { stat } from "node:fs/promises";
import path from "node:path";
import { measure } from "../measure";
import { type Bench, duration, size, table } from "../report";

const FILES = ["huge.folded", "huge.speedscope.json", "after.trace.json"];

export async function streaming({ flameline, large, repeats }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const file of FILES) {
    const bytes = (await stat(path.join(large, file))).size;
    const job = (...command: string[]) => ({ pipeline: [[...command, file]], cwd: large });
    const [{ ms, peak }, bare] = await measure(repeats, job(flameline, "hotspots"), job("cat"));
    rows.push([`\`${file}\``, size(bytes), duration(bare.ms), duration(ms), size(peak)]);
  }
  return table(["`hotspots` of", "size", "`cat`", "time", "peak memory"], rows);
}
