/** How time grows with ten times the input. */
import { measure } from "../measure";
import { type Bench, duration, judged, table, times } from "../report";

const MOST_GROWTH = 13;

const COMMANDS = [
  "svg before.folded --max-depth 0",
  "diff before.folded after.folded --max-depth 0",
  "hotspots before.pb.gz",
  "delta before.pb.gz after.pb.gz",
  "hotspots before.speedscope.json",
  "hotspots before.cpuprofile",
  "delta before.pb.gz after.shifted.pb.gz --match follow",
  "annotate before.pb.gz after.pb.gz --root checkout",
  "hotspots after.perf.txt",
  "hotspots after.trace.json",
];

export async function scaling({ flameline, usual, large, repeats }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const command of COMMANDS) {
    const pipeline = [[flameline, ...command.split(" ")]];
    const [small, big] = await measure(repeats, { pipeline, cwd: usual }, { pipeline, cwd: large });
    const growth = big.ms / small.ms;
    const verdict = `${times(growth)} (${judged(`${MOST_GROWTH}×`, growth <= MOST_GROWTH)})`;
    rows.push([`\`${command}\``, duration(small.ms), duration(big.ms), verdict]);
  }
  return table(["command", "`usual`", "`large`", "growth (at most)"], rows);
}
