/** The command line beside the tools that do the same work, on the large inputs. */
import path from "node:path";
import { inferno, type Peer, pprof } from "../install";
import { measure } from "../measure";
import { type Bench, duration, judged, size, table, times } from "../report";

interface Race {
  work: string;
  args: string[];
  peer: Peer | undefined;
  pipeline: (peer: string) => string[][];
  /** How many times faster Flameline should be. */
  target: number;
}

export async function peers({ flameline, large: cwd, repeats }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const { work, args, peer, pipeline, target } of await races()) {
    const job = { pipeline: [[flameline, ...args]], cwd };
    const others = peer ? [{ pipeline: pipeline(peer.path), cwd }] : [];
    const [ours, theirs] = await measure(repeats, job, ...others);
    const own = [work, `${duration(ours.ms)}, ${size(ours.peak)}`];
    if (!peer || !theirs) {
      rows.push([...own, "missing", "", "", ""]);
      continue;
    }
    const [speed, memory] = [theirs.ms / ours.ms, ours.peak / theirs.peak];
    rows.push([
      ...own,
      peer.name,
      `${duration(theirs.ms)}, ${size(theirs.peak)}`,
      `${times(speed)} (${judged(`${target}×`, speed >= target)})`,
      `${(100 * memory).toFixed(0)}% (${judged("50%", memory <= 0.5)})`,
    ]);
  }
  return table(["work", "Flameline", "peer", "its cost", "faster (target)", "memory (target)"], rows);
}

async function races(): Promise<Race[]> {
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
