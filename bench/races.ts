/** Flameline's commands, each beside the tool that does the same work. */
import path from "node:path";
import { inferno, type Peer, pprof, profilerMd } from "./install";

export interface Race {
  work: string;
  command: string[];
  files: string[];
  peer: Peer | undefined;
  pipeline: (peer: string) => string[][];
  /** How many times faster Flameline should be on `large`, and on real recordings. Absent for no target. */
  targets: { large?: number; real?: number };
}

export async function races(): Promise<Race[]> {
  const [flamegraph, top, markdown] = [await inferno(), await pprof(), await profilerMd()];
  const draw = (work: string, command: string, files: string[], first?: string): Omit<Race, "targets"> => ({
    work,
    command: [command, "--max-depth", "0"],
    files,
    peer: flamegraph,
    pipeline: (bin) => {
      const last = path.join(bin, "inferno-flamegraph");
      return first ? [[path.join(bin, `inferno-${first}`), ...files], [last]] : [[last, ...files]];
    },
  });
  const parse = (work: string, file: string, target: number): Race => ({
    work,
    command: ["hotspots"],
    files: [file],
    peer: { name: `\`JSON.parse\` of Node ${process.versions.node}`, path: process.execPath },
    pipeline: (node) => [
      [node, "-e", 'JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"))', file],
    ],
    targets: { large: target },
  });
  const [folded, cpuprofiles] = [sides("folded"), sides("cpuprofile")];
  return [
    { ...draw("folded → SVG", "svg", ["before.folded"]), targets: { large: 6, real: 2.5 } },
    { ...draw("two folded → diff SVG", "diff", folded, "diff-folded"), targets: { large: 6, real: 2.5 } },
    {
      ...draw("`perf script` → SVG", "svg", ["after.perf.txt"], "collapse-perf"),
      targets: { large: 4, real: 4 },
    },
    {
      work: "pprof → `hotspots`",
      command: ["hotspots"],
      files: ["before.pb.gz"],
      peer: top,
      pipeline: (pprof) => [[pprof, "-symbolize=none", "-top", "before.pb.gz"]],
      targets: { large: 18 },
    },
    {
      work: "two pprof → `delta`",
      command: ["delta"],
      files: sides("pb.gz"),
      peer: top,
      pipeline: (pprof) => [[pprof, "-symbolize=none", "-top", "-diff_base", ...sides("pb.gz")]],
      targets: { large: 27 },
    },
    parse("speedscope → `hotspots`", "before.speedscope.json", 10),
    parse(".cpuprofile → `hotspots`", "before.cpuprofile", 8),
    {
      work: "two .cpuprofile → `delta`",
      command: ["delta"],
      files: cpuprofiles,
      peer: markdown,
      pipeline: (script) => [[markdown?.node ?? "node", script, ...cpuprofiles]],
      targets: { real: 10 },
    },
  ];
}

function sides(extension: string): string[] {
  return [`before.${extension}`, `after.${extension}`];
}
