/** Measures `--match follow` on two releases each of real programs: `npm run pairing`. Recordings are cached. */
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT } from "../../scripts/lib/paths";
import { run } from "../../scripts/lib/run";
import { flamelineBinary } from "../../scripts/lib/tools";
import { table } from "../report";
import { HELD_OUT, INPUTS, type Program, TUNED_ON } from "./programs";
import { twins } from "./twins";

interface Identity {
  name: string;
  file: string | null;
  line: number | null;
  col: number | null;
}

/** What the study reads of a row of `flameline delta --json`. */
interface Row extends Identity {
  observed: "both" | "newly" | "no-longer";
  paired_with: Identity | null;
}

const PROFILE = "run.cpuprofile";
const CPU_SECONDS = 2;
const CACHE = path.join(ROOT, ".cache", "pairing");
const INPUT_FOLDER = path.join(CACHE, "inputs");

await install(INPUT_FOLDER, INPUTS);
for (const [title, programs] of Object.entries({ "Tuned on": TUNED_ON, "Held out": HELD_OUT })) {
  const rows: string[][] = [];
  let totals = [0, 0, 0];
  for (const program of programs) {
    const [before, after] = [await record(program, 0), await record(program, 1)];
    const counts = score(before, after);
    totals = totals.map((total, at) => total + (counts[at] ?? 0));
    rows.push([program.name, program.releases.join(" → "), ...counts.map(String)]);
  }
  rows.push([`all ${programs.length}`, "", ...totals.map(String)]);
  console.log(table([title, "Releases", "True pairs", "Found", "Wrong"], rows), "\n");
}

function install(folder: string, packages: string[]): Promise<void> {
  return run("npm", ["install", "--silent", "--ignore-scripts", "--prefix", folder, ...packages]);
}

/** Returns the folder that holds the release and its profile. */
async function record({ name, releases, work }: Program, side: 0 | 1): Promise<string> {
  const folder = path.join(CACHE, name, side === 0 ? "ci" : "laptop");
  if (fs.existsSync(path.join(folder, PROFILE))) return folder;
  await install(folder, [`${name}@${releases[side]}`]);
  const script = `
    const it = require("${name}");
    const read = (file) => require("fs").readFileSync(${JSON.stringify(`${INPUT_FOLDER}/node_modules/`)} + file, "utf8");
    (async () => { while (process.cpuUsage().user < ${CPU_SECONDS}e6) ${work}; })();`;
  const flags = ["--cpu-prof", "--cpu-prof-interval=250", `--cpu-prof-name=${PROFILE}`];
  await run(process.execPath, [...flags, "--input-type=commonjs", "-e", script], { cwd: folder });
  return folder;
}

/**
 * Counts the twins that both profiles have, those of them that were paired, and the pairs that gave a function
 * with a twin another partner, whether or not the twin was sampled.
 */
function score(before: string, after: string): number[] {
  const profiles = [before, after].map((folder) => path.join(folder, PROFILE));
  const json = execFileSync(flamelineBinary(), ["delta", ...profiles, "--match", "follow", "--json"], {
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: "pipe",
  });
  const places = (JSON.parse(json) as { functions: Row[] }).functions.map((row) => ({
    from: row.observed === "newly" ? undefined : placeOf(row.paired_with ?? row, before),
    to: row.observed === "no-longer" ? undefined : placeOf(row, after),
  }));
  const truth = twinsOfFiles(new Set(places.flatMap(({ from }) => from?.split("#")[0] ?? [])), before, after);
  const [sampled, taken] = [new Set(places.map(({ to }) => to)), new Set(truth.values())];
  let [listed, found, wrong] = [0, 0, 0];
  for (const { from, to } of places) {
    if (!from) continue;
    const twin = truth.get(from);
    if (twin && sampled.has(twin)) listed++;
    if (twin && twin === to) found++;
    else if (to && (twin || taken.has(to))) {
      wrong++;
      console.error(`wrong: ${from} with ${to}`);
    } else if (twin && sampled.has(twin)) console.error(`missed: ${from} with ${twin}`);
  }
  return [listed, found, wrong];
}

/** `file#line:col`, for a function in the folder. */
function placeOf({ file, line, col }: Identity, folder: string): string | undefined {
  if (!file?.startsWith("file:") || line === null || col === null) return undefined;
  return `${path.relative(folder, fileURLToPath(file))}#${line}:${col}`;
}

function twinsOfFiles(files: Set<string>, before: string, after: string): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const file of files) {
    const [old, now] = [path.join(before, file), path.join(after, file)];
    if (!fs.existsSync(old) || !fs.existsSync(now)) continue;
    for (const [from, to] of twins(old, now)) pairs.set(`${file}#${from}`, `${file}#${to}`);
  }
  return pairs;
}
