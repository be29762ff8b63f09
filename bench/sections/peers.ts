/** The command line beside its peers. Real recordings show that a gain is not the generator's alone. */
import { existsSync } from "node:fs";
import path from "node:path";
import { type Cost, measure } from "../measure";
import { type Race, races } from "../races";
import { corpusRecordings, tscRecordings } from "../recordings";
import { atLeast, type Bench, duration, judged, percent, size, table, times } from "../report";

const MOST_MEMORY = 0.5;

const HEADER = ["input", "work", "`cat`", "Flameline", "peer", "faster (target)", "memory (target)"];

export async function peers(bench: Bench): Promise<string> {
  const all = await races();
  const drawing = all.filter(({ command }) => command.includes("--max-depth"));
  const onLarge = await rows(
    bench,
    "`large`",
    bench.large,
    all.filter(({ targets }) => targets.large),
    "large",
  );
  return report([...onLarge, ...(await rows(bench, "`varied`", bench.varied, drawing, "real"))], all);
}

export async function recordings(bench: Bench): Promise<string> {
  const [all, corpus] = [await races(), process.env.FLAMELINE_CORPUS];
  const ofTsc = await rows(bench, "tsc", await tscRecordings(bench.flameline), all, "real");
  const folder = corpus && (await corpusRecordings(bench.flameline, corpus));
  return report([...ofTsc, ...(folder ? await rows(bench, "corpus", folder, all, "real") : [])], all);
}

function report(rows: string[][], all: Race[]): string {
  const named = all.flatMap(({ peer }) =>
    peer && rows.some((row) => row[4]?.startsWith(brief(peer.name))) ? [peer.name] : [],
  );
  return `${table(HEADER, rows)}\n\nThe peers are ${[...new Set(named)].join(", ")}.`;
}

/** Runs the races whose files are in `cwd`. */
async function rows(
  { flameline, repeats }: Bench,
  input: string,
  cwd: string,
  all: Race[],
  kind: keyof Race["targets"],
): Promise<string[][]> {
  const found: string[][] = [];
  for (const { work, command, files, peer, pipeline, targets } of all) {
    if (!files.every((file) => existsSync(path.join(cwd, file)))) continue;
    const [bare, ours, theirs] = await measure(
      repeats,
      { pipeline: [["cat", ...files]], cwd },
      { pipeline: [[flameline, ...command, ...files]], cwd },
      ...(peer ? [{ pipeline: pipeline(peer.path), cwd }] : []),
    );
    const beside = peer &&
      theirs && [`${brief(peer.name)}: ${cost(theirs)}`, ...verdicts(ours, theirs, targets[kind])];
    found.push([input, work, duration(bare.ms), cost(ours), ...(beside ?? ["missing", "", ""])]);
  }
  return found;
}

function verdicts(ours: Cost, theirs: Cost, target: number | undefined): string[] {
  const [speed, memory] = [theirs.ms / ours.ms, ours.peak / theirs.peak];
  return [
    target ? atLeast(speed, target) : times(speed),
    judged(percent(memory), percent(MOST_MEMORY), memory <= MOST_MEMORY),
  ];
}

function cost({ ms, peak }: Cost): string {
  return `${duration(ms)}, ${size(peak)}`;
}

/** Without its version. */
function brief(name: string): string {
  return name.split(" ")[0] ?? name;
}
