/** How long `record --against` takes for its counts and allocations, beside the tools that give them by hand. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { withScratch } from "../../scripts/lib/scratch";
import { output, time } from "../measure";
import { atLeast, type Bench, duration, table } from "../report";
import { commitAll } from "../repository";

interface Program {
  language: string;
  file: string;
  text: (calls: number) => string;
  command: string[];
  peer: string;
  byHand: string[][];
}

interface Delta {
  culprits: { calls: { current: number } | null }[];
  measured: { allocated: unknown };
}

const TARGET = 2;
const CALLS = [200, 2000];
const GROWTH = 5;

const PROGRAMS: Program[] = [
  {
    language: "Node",
    file: "shop.js",
    text: (calls) => `function rates() { return Array.from({ length: 8000 }, (_, day) => ({ day })); }
for (let i = 0; i < ${calls}; i++) globalThis.last = rates();\n`,
    command: ["node", "shop.js"],
    peer: "NODE_V8_COVERAGE and --heap-prof",
    byHand: [
      ["env", "NODE_V8_COVERAGE=.git/coverage", "node", "shop.js"],
      ["node", "--heap-prof", "--heap-prof-dir=.git", "shop.js"],
    ],
  },
  {
    language: "Python",
    file: "shop.py",
    text: (calls) => `def rates():\n    return [{"day": day} for day in range(3000)]\n\n
for i in range(${calls}):\n    rates()\n`,
    command: ["python3", "shop.py"],
    peer: "cProfile and memray",
    byHand: [
      ["python3", "-m", "cProfile", "-o", ".git/calls", "shop.py"],
      ["memray", "run", "--force", "--trace-python-allocators", "-o", ".git/bytes", "shop.py"],
    ],
  },
];

export async function reasons({ flameline }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const program of PROGRAMS) {
    for (const calls of CALLS) rows.push(await withScratch((root) => race(flameline, root, program, calls)));
  }
  return table(["program", "Flameline", "by hand", "sooner (target)"], rows);
}

async function race(flameline: string, root: string, program: Program, calls: number): Promise<string[]> {
  const byHand = () =>
    time(async () => {
      for (const command of program.byHand) await output(command, root);
    });
  await writeFile(path.join(root, program.file), program.text(calls));
  await commitAll(root);
  let peer = await byHand();
  await writeFile(path.join(root, program.file), program.text(GROWTH * calls));
  peer += await byHand();

  const own = await afterFirstAnswer(flameline, root, program.command);
  const delta = JSON.parse(await output([flameline, "delta", "--json"], root)) as Delta;
  if (!delta.measured.allocated || !delta.culprits.some((it) => it.calls?.current === GROWTH * calls))
    throw new Error(`The recording of ${program.file} lacks its calls or its allocations.`);
  const work = `${program.language}, ${calls} → ${GROWTH * calls} calls`;
  return [work, duration(own), `${program.peer}: ${duration(peer)}`, atLeast(peer / own, TARGET)];
}

/** The milliseconds from a recording's first answer to its end. */
async function afterFirstAnswer(flameline: string, root: string, command: string[]): Promise<number> {
  const options = ["record", "--against", "HEAD", "--no-proof", "--progress", "json", "--", ...command];
  const recorder = spawn(flameline, options, { cwd: root, stdio: ["ignore", "ignore", "pipe"] });
  let answered = NaN;
  createInterface(recorder.stderr).on("line", (line) => {
    if (line.startsWith('{"event":"answer"')) answered = performance.now();
  });
  await once(recorder, "close");
  return performance.now() - answered;
}
