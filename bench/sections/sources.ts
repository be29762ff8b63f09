/** The commands that read source files, against the comparison that they start with. */
import { measure } from "../measure";
import { atMost, type Bench, duration, table } from "../report";

const MOST_TIME = 1.5;

export async function sources({ flameline, large, repeats }: Bench): Promise<string> {
  const job = (...command: string[]) => ({
    pipeline: [[flameline, ...command, "before.pb.gz", "after.pb.gz"]],
    cwd: large,
  });
  const rows: string[][] = [];
  for (const command of [["annotate"], ["blame", "--baseline-root", "old-checkout"]]) {
    const [delta, { ms }] = await measure(repeats, job("delta"), job(...command, "--root", "checkout"));
    rows.push([`\`${command[0]}\``, duration(ms), duration(delta.ms), atMost(ms / delta.ms, MOST_TIME)]);
  }
  return table(["on `large`", "time", "`delta`", "as long (at most)"], rows);
}
