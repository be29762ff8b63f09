/** How time and memory grow with ten times the input. */
import { measure } from "../measure";
import { atMost, type Bench, duration, table } from "../report";

export const MOST_GROWTH = 13;

const COMMANDS = {
  "folded → SVG": "svg before.folded --max-depth 0",
  "two folded → diff SVG": "diff before.folded after.folded --max-depth 0",
  "two pprof → `delta`": "delta before.pb.gz after.pb.gz",
  "the same, with all code moved": "delta before.pb.gz after.shifted.pb.gz",
  "speedscope → `hotspots`": "hotspots before.speedscope.json",
  ".cpuprofile → `hotspots`": "hotspots before.cpuprofile",
  "`perf script` → `hotspots`": "hotspots after.perf.txt",
  "trace → `hotspots`": "hotspots after.trace.json",
  "`annotate`": "annotate before.pb.gz after.pb.gz --root checkout",
  "`annotate`, 2,000 files named `index.js`": "annotate index-files/app.cpuprofile --root index-files",
  "`annotate`, 1,000 `run` methods in a file": "annotate methods/app.cpuprofile --root methods",
  "`annotate`, 1,000 closures in a file": "annotate closures/app.cpuprofile --root closures",
  "`delta`, 10 runs a side that share half their functions": "delta runs/baseline runs/current",
};

export async function scaling({ flameline, usual, large, repeats }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const [work, command] of Object.entries(COMMANDS)) {
    const pipeline = [[flameline, ...command.split(" ")]];
    const [small, big] = await measure(repeats, { pipeline, cwd: usual }, { pipeline, cwd: large });
    const growths = [big.ms / small.ms, big.peak / small.peak].map((growth) => atMost(growth, MOST_GROWTH));
    rows.push([work, duration(small.ms), duration(big.ms), ...growths]);
  }
  return table(["work", "`usual`", "ten times that", "time (at most)", "memory (at most)"], rows);
}
