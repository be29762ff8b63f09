/** Flameline's commands, each beside the tool that does the same work. */
import path from "node:path";
import { inferno, type Peer, pprof } from "./install";
import { type Cost, measure } from "./measure";
import { type Bench, duration, size } from "./report";

interface Race {
  work: string;
  args: string[];
  peer: Peer | undefined;
  pipeline: (peer: string) => string[][];
  /** How many times faster Flameline should be. */
  target: number;
}

interface Outcome {
  /** The work, and what it cost Flameline and the peer. */
  cells: string[];
  /** How many times faster Flameline was, and its part of the peer's memory. Absent if the peer is missing. */
  ratios?: { speed: number; memory: number };
}

export const COLUMNS = ["work", "Flameline", "peer", "its cost"];

/** Runs both on the files in `cwd`. */
export async function run(
  { flameline, repeats }: Bench,
  { work, args, peer, pipeline }: Race,
  cwd: string,
): Promise<Outcome> {
  const others = peer ? [{ pipeline: pipeline(peer.path), cwd }] : [];
  const [ours, theirs] = await measure(repeats, { pipeline: [[flameline, ...args]], cwd }, ...others);
  const cell = ({ ms, peak }: Cost) => `${duration(ms)}, ${size(peak)}`;
  if (!peer || !theirs) return { cells: [work, cell(ours), "missing", ""] };
  return {
    cells: [work, cell(ours), peer.name, cell(theirs)],
    ratios: { speed: theirs.ms / ours.ms, memory: ours.peak / theirs.peak },
  };
}

export async function races(): Promise<Race[]> {
  const [flamegraph, top] = [await inferno(), await pprof()];
  const parse = (work: string, file: string, target: number): Race => ({
    work,
    args: ["hotspots", file],
    peer: { name: `\`JSON.parse\` of Node ${process.versions.node}`, path: process.execPath },
    pipeline: (node) => [
      [node, "-e", 'JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"))', file],
    ],
    target,
  });
  return [
    {
      work: "folded → SVG",
      args: ["svg", "before.folded", "--max-depth", "0"],
      peer: flamegraph,
      pipeline: (bin) => [[path.join(bin, "inferno-flamegraph"), "before.folded"]],
      target: 5,
    },
    {
      work: "two folded → diff SVG",
      args: ["diff", "before.folded", "after.folded", "--max-depth", "0"],
      peer: flamegraph,
      pipeline: (bin) => [
        [path.join(bin, "inferno-diff-folded"), "before.folded", "after.folded"],
        [path.join(bin, "inferno-flamegraph")],
      ],
      target: 5,
    },
    {
      work: "pprof → `hotspots`",
      args: ["hotspots", "before.pb.gz"],
      peer: top,
      pipeline: (pprof) => [[pprof, "-symbolize=none", "-top", "before.pb.gz"]],
      target: 10,
    },
    {
      work: "two pprof → `delta`",
      args: ["delta", "before.pb.gz", "after.pb.gz"],
      peer: top,
      pipeline: (pprof) => [[pprof, "-symbolize=none", "-top", "-diff_base", "before.pb.gz", "after.pb.gz"]],
      target: 20,
    },
    parse("speedscope → `hotspots`", "before.speedscope.json", 4),
    parse(".cpuprofile → `hotspots`", "before.cpuprofile", 3),
  ];
}
