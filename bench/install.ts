/** Finds the peers, and installs into the cache those that cargo or npm has. One that cannot be had is undefined. */
import { existsSync } from "node:fs";
import path from "node:path";
import { run } from "../scripts/lib/run";
import { findTool } from "../scripts/lib/tools";
import { CACHE } from "./inputs";
import { output } from "./measure";

export interface Peer {
  /** With its version. */
  name: string;
  path: string;
}

const PEERS = path.join(CACHE, "peers");
const INFERNO = "0.12.8";
const SPEEDSCOPE = "1.25.0";
const PROFILER_MD = "0.9.1";

/** Its path is the folder of its programs. */
export async function inferno(): Promise<Peer | undefined> {
  const programs = ["flamegraph", "diff-folded", "collapse-perf"].map((name) => `--bin=inferno-${name}`);
  const folder = path.join(PEERS, "bin");
  const install = ["install", `inferno@${INFERNO}`, "--root", PEERS, ...programs];
  const isThere = await ensure(path.join(folder, "inferno-collapse-perf"), "cargo", install);
  return isThere ? { name: `inferno ${INFERNO}`, path: folder } : undefined;
}

/** Its path is the folder of its page. */
export async function speedscope(): Promise<Peer | undefined> {
  const folder = path.join(PEERS, "node_modules", "speedscope", "dist", "release");
  const isThere = await ensure(folder, "npm", ["install", "--prefix", PEERS, `speedscope@${SPEEDSCOPE}`]);
  return isThere ? { name: `speedscope ${SPEEDSCOPE}`, path: folder } : undefined;
}

/** Its path is that of its script, which needs Node 22: this one, or else FLAMELINE_NODE. */
export async function profilerMd(): Promise<(Peer & { node: string }) | undefined> {
  const node = findTool("FLAMELINE_NODE", [process.execPath]) ?? process.execPath;
  if (parseInt(await output([node, "-p", "process.versions.node"])) < 22) return undefined;
  const script = path.join(PEERS, "node_modules", "profiler-md", "dist", "cli", "index.mjs");
  const isThere = await ensure(script, "npm", ["install", "--prefix", PEERS, `profiler-md@${PROFILER_MD}`]);
  return isThere ? { name: `profiler-md ${PROFILER_MD}`, path: script, node } : undefined;
}

/** The program behind `go tool pprof`, so that the time that `go` takes to find it is not counted. */
export async function pprof(): Promise<Peer | undefined> {
  const go = findTool("FLAMELINE_GO", ["go"]);
  if (!go) return undefined;
  // The first call may build the tool in a folder that does not last.
  await output([go, "tool", "-n", "pprof"]);
  const [program, version] = [
    await output([go, "tool", "-n", "pprof"]),
    await output([go, "env", "GOVERSION"]),
  ];
  return { name: `pprof of ${version.trim()}`, path: program.trim() };
}

async function ensure(file: string, installer: string, args: string[]): Promise<boolean> {
  if (!existsSync(file)) await run(installer, args).catch((error: unknown) => console.error(String(error)));
  return existsSync(file);
}
