/** The command line beside its peers, on the large inputs. */
import { COLUMNS, races, run } from "../races";
import { type Bench, judged, percent, table, times } from "../report";

const MOST_MEMORY = 0.5;

export async function peers(bench: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const race of await races()) {
    const { cells, ratios } = await run(bench, race, bench.large);
    const verdicts = ratios && [
      `${times(ratios.speed)} (${judged(`${race.target}×`, ratios.speed >= race.target)})`,
      `${percent(ratios.memory)} (${judged(percent(MOST_MEMORY), ratios.memory <= MOST_MEMORY)})`,
    ];
    rows.push([...cells, ...(verdicts ?? ["", ""])]);
  }
  return table([...COLUMNS, "faster (target)", "memory (target)"], rows);
}
