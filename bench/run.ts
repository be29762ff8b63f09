/** `npm run bench`: checks Flameline's answers on generated profiles, and times it beside its peers. */
import { rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildRelease } from "../scripts/lib/cargo";
import { hostPlatform } from "../scripts/lib/platforms";
import { main } from "../scripts/lib/run";
import { CACHE, generateInputs } from "./inputs";
import { ENOUGH_MS } from "./measure";
import { type Bench, type Section, writeIntoDocs } from "./report";
import { causes } from "./sections/causes";
import { frames } from "./sections/frames";
import { lifetime } from "./sections/lifetime";
import { opening } from "./sections/opening";
import { peers, recordings } from "./sections/peers";
import { reasons } from "./sections/reasons";
import { recorder } from "./sections/recorder";
import { requests } from "./sections/requests";
import { rewrite } from "./sections/rewrite";
import { scaling } from "./sections/scaling";
import { sources } from "./sections/sources";
import { streaming } from "./sections/streaming";
import { typing } from "./sections/typing";
import { checkTruth } from "./truth";

const SECTIONS: Record<string, Section> = {
  truth: checkTruth,
  peers,
  recordings,
  sources,
  recorder,
  causes,
  reasons,
  scaling,
  streaming,
  opening,
  rewrite,
  typing,
  requests,
  frames,
  lifetime,
};

const USAGE = `Usage: npm run bench -- [--only SECTION,...] [--repeats N] [--write]

  --only     any of ${Object.keys(SECTIONS).join(", ")}; by default all
  --repeats  how many runs each median is of; by default 3
  --write    also put the results into docs/performance.md

FLAMELINE_BENCH_CACHE is where inputs (5 GB) and peers are kept; by default .cache/bench.
FLAMELINE_BINARY is the program to measure; by default a release build of this checkout.
FLAMELINE_NODE is a Node 22 or later, for profiler-md. FLAMELINE_CORPUS adds other projects' recordings.`;

await main(async () => {
  const { values } = parseArgs({
    options: {
      only: { type: "string", default: Object.keys(SECTIONS).join(",") },
      repeats: { type: "string", default: "3" },
      write: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return;
  }
  const repeats = Number(values.repeats);
  if (!Number.isInteger(repeats) || repeats < 1) throw new Error("--repeats takes a whole number from 1.");
  const sections = values.only.split(",").map((name) => {
    const section = SECTIONS[name];
    if (!section) throw new Error(`There is no section "${name}".\n\n${USAGE}`);
    return { name, section };
  });

  const flameline = path.resolve(process.env.FLAMELINE_BINARY ?? (await buildRelease(hostPlatform())));
  // The viewer's harness starts its daemons from this.
  process.env.FLAMELINE_BINARY = flameline;
  // The user's own state stays as it is, and an earlier run leaves none behind.
  process.env.FLAMELINE_STATE_DIR = path.join(CACHE, "state");
  await rm(process.env.FLAMELINE_STATE_DIR, { recursive: true, force: true });
  const bench: Bench = { flameline, repeats, ...(await generateInputs()) };
  const publish = async (name: string, text: string) => {
    console.log(`\n## ${name}\n\n${text}`);
    if (values.write) await writeIntoDocs(name, text);
  };
  await publish("machine", machine(repeats));
  for (const { name, section } of sections) {
    // One section's failure must not cost the others their run.
    await section(bench).then(
      (text) => publish(name, text),
      (error: unknown) => {
        console.error(`\nThe section ${name} failed:`, error);
        process.exitCode = 1;
      },
    );
  }
});

function machine(repeats: number): string {
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  const cores = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model ?? "an unknown processor"}`;
  const runs =
    repeats === 1 ? "one run" : `the median of ${repeats} runs, or of as many as take ${ENOUGH_MS / 1000} s`;
  return `Measured on ${os.type()} ${os.machine()}, ${cores}, ${memory}. Each time is ${runs}.`;
}
