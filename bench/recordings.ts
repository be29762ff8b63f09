/** Real recordings, under the names that the generated inputs have. */
import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { ROOT } from "../scripts/lib/paths";
import { findTool } from "../scripts/lib/tools";
import { CACHE } from "./inputs";
import { output } from "./measure";

/** TypeScript checking the declarations of the DOM and of its own API, which takes a few seconds. */
const TYPESCRIPT = path.join(ROOT, "node_modules", "typescript", "lib");
const TSC = [
  path.join(TYPESCRIPT, "tsc.js"),
  "--ignoreConfig",
  "--noEmit",
  path.join(TYPESCRIPT, "typescript.d.ts"),
];

/** Recorded on this machine, once. Its stacks are deep. */
export function tscRecordings(flameline: string): Promise<string> {
  return made("tsc", async (folder) => {
    for (const side of ["before", "after"]) {
      const options = ["--cpu-prof", "--cpu-prof-interval=100", `--cpu-prof-name=${side}.cpuprofile`];
      await output([process.execPath, ...options, ...TSC], folder);
      await convert(flameline, `${side}.cpuprofile`, "folded", `${side}.folded`, folder);
    }
    await recordWithPerf(folder).catch((error: unknown) =>
      console.error(`No perf recording: ${String(error)}`),
    );
  });
}

/** pprof's `large.cpu`, of a Go program, and two releases of the acorn parser. The first has many functions. */
export function corpusRecordings(flameline: string, corpus: string): Promise<string> {
  return made("corpus", async (folder) => {
    await copyFile(path.join(corpus, "public/pprof/pprof-large.cpu"), path.join(folder, "before.pb.gz"));
    await convert(flameline, "before.pb.gz", "folded", "before.folded", folder);
    await convert(flameline, "before.pb.gz", "speedscope", "before.speedscope.json", folder);
    for (const side of ["before", "after"]) {
      const packed = await readFile(path.join(corpus, `releases/acorn-${side}.cpuprofile.gz`));
      await writeFile(path.join(folder, `${side}.cpuprofile`), gunzipSync(packed));
    }
  });
}

async function recordWithPerf(folder: string): Promise<void> {
  const perf = findTool("FLAMELINE_PERF", ["perf"]);
  if (!perf) return;
  const node = [process.execPath, "--perf-basic-prof", "--interpreted-frames-native-stack"];
  await output([perf, "record", "-N", "-e", "cpu-clock", "-F", "4999", "-g", ...node, ...TSC], folder);
  const text = await output([perf, "script"], folder);
  await writeFile(path.join(folder, "after.perf.txt"), text);
  // Node writes its symbols where perf looks for them.
  for (const map of /\/tmp\/perf-\d+\.map/.exec(text) ?? []) await rm(map, { force: true });
}

async function convert(
  flameline: string,
  from: string,
  format: string,
  to: string,
  folder: string,
): Promise<void> {
  await output([flameline, "convert", from, "--to", format, "-o", to], folder);
}

async function made(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = path.join(CACHE, "inputs", name);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.partial`;
  await rm(partial, { recursive: true, force: true });
  await mkdir(partial, { recursive: true });
  await fill(partial);
  await rename(partial, folder);
  return folder;
}
