/** The command line beside its peers on real recordings, to show that a gain is not the generator's alone. */
import { copyFile } from "node:fs/promises";
import path from "node:path";
import { withScratch } from "../../scripts/lib/scratch";
import { output } from "../measure";
import { COLUMNS, races, run } from "../races";
import { type Bench, percent, table, times } from "../report";

export async function recordings(bench: Bench): Promise<string> {
  const corpus = process.env.FLAMELINE_CORPUS;
  if (!corpus) return "Skipped: FLAMELINE_CORPUS is not set.";
  return withScratch(async (folder) => {
    await copyFile(path.join(corpus, "public/pprof/pprof-large.cpu"), path.join(folder, "before.pb.gz"));
    await copyFile(
      path.join(corpus, "public/cpuprofile/speedscope-Chrome-65-sucrase.cpuprofile"),
      path.join(folder, "before.cpuprofile"),
    );
    for (const [format, file] of Object.entries({
      folded: "before.folded",
      speedscope: "before.speedscope.json",
    })) {
      await output([bench.flameline, "convert", "before.pb.gz", "--to", format, "-o", file], folder);
    }
    const rows: string[][] = [];
    for (const race of await races()) {
      if (race.args.some((arg) => arg.startsWith("after."))) continue;
      const { cells, ratios } = await run(bench, race, folder);
      rows.push([...cells, ...(ratios ? [times(ratios.speed), percent(ratios.memory)] : ["", ""])]);
    }
    return table([...COLUMNS, "faster", "memory"], rows);
  });
}
