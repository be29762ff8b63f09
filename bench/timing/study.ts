/**
 * Measures how precise and how often wrong a recording is, beside hyperfine:
 * `npm run timing -- [--recordings N] [--peer-recordings N] [--results FILE]`.
 *
 * Each program is compared with itself at a given precision, and with work that takes 3% longer under default options. Both are done
 * on an idle machine and beside two busy processes. Every answer is added to the results file at once, so a study that
 * was stopped goes on where it was.
 * FLAMELINE_BINARY is the program to measure; by default a release build of this checkout.
 */
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildRelease } from "../../scripts/lib/cargo";
import { ROOT } from "../../scripts/lib/paths";
import { hostPlatform } from "../../scripts/lib/platforms";
import { withScratch } from "../../scripts/lib/scratch";
import { median } from "../measure";
import { table } from "../report";
import { type Answer, ofFlameline, ofHyperfine } from "./answers";
import { calibrate, commit, type Program, PROGRAMS, write } from "./programs";

interface Cell {
  language: string;
  machine: "idle" | "busy";
  /** The extra time, in per cent. */
  change: number;
}

interface Result extends Cell, Answer {
  tool: (typeof TOOLS)[number];
}

const TOOLS = ["Flameline", "hyperfine"] as const;
const MACHINES = ["idle", "busy"] as const;

const { values: options } = parseArgs({
  options: {
    recordings: { type: "string", default: "20" },
    "peer-recordings": { type: "string" },
    results: { type: "string", default: path.join(ROOT, ".cache", "timing.jsonl") },
  },
});
const wanted = {
  Flameline: Number(options.recordings),
  hyperfine: Number(options["peer-recordings"] ?? options.recordings),
};
const flameline = path.resolve(process.env.FLAMELINE_BINARY ?? (await buildRelease(hostPlatform())));
fs.mkdirSync(path.dirname(options.results), { recursive: true });
const lines = fs.existsSync(options.results) ? fs.readFileSync(options.results, "utf8").split("\n") : [];
const results = lines.filter(Boolean).map((line) => JSON.parse(line) as Result);

await withScratch((scratch) => {
  measureAll(scratch);
  return Promise.resolve();
});
const header = ["machine", "program", "tool", "seconds", "half-width", "reaches the precision"];
const rows = MACHINES.flatMap((machine) =>
  PROGRAMS.flatMap((it) => TOOLS.map((tool) => row(machine, it, tool))),
);
console.log(table([...header, "holds 0", "gate fails", "3% is confirmed"], rows));

function measureAll(scratch: string): void {
  const prepared = PROGRAMS.map((program) => {
    const folder = (side: string) => path.join(scratch, program.language, side);
    const folders: [string, string] = [folder("old"), folder("new")];
    const { rounds, perPercent } = calibrate(program, folders[0]);
    for (const side of folders) write(program, side, rounds);
    commit(program, folders[1]);
    return { program, folders, rounds, perPercent };
  });
  for (let count = 1; count <= wanted.Flameline; count++) {
    for (const machine of MACHINES) {
      const spin = () => spawn(process.execPath, ["-e", "for (;;);"], { stdio: "ignore" });
      const busy = machine === "busy" ? [spin(), spin()] : [];
      try {
        for (const { program, folders, rounds, perPercent } of prepared) {
          for (const change of [0, 3]) {
            const cell = { language: program.language, machine, change };
            const isMissing = (tool: Result["tool"]) => of(tool, cell).length < Math.min(count, wanted[tool]);
            if (TOOLS.some(isMissing)) write(program, folders[1], Math.round(rounds + change * perPercent));
            const precision = change === 0 ? program.precision : undefined;
            if (isMissing("Flameline"))
              add("Flameline", cell, ofFlameline(flameline, program, folders[1], precision));
            const seconds = of("Flameline", cell)[count - 1]?.seconds ?? 0;
            if (isMissing("hyperfine")) add("hyperfine", cell, ofHyperfine(program, folders, seconds));
          }
        }
      } finally {
        for (const child of busy) child.kill();
      }
    }
  }
}

function add(tool: Result["tool"], cell: Cell, answer: Answer): void {
  const result = { tool, ...cell, ...answer };
  results.push(result);
  fs.appendFileSync(options.results, `${JSON.stringify(result)}\n`);
  console.error(JSON.stringify(result));
}

function of(tool: Result["tool"], { language, machine, change }: Cell): Result[] {
  return results.filter(
    (it) => it.tool === tool && it.language === language && it.machine === machine && it.change === change,
  );
}

function row(machine: Cell["machine"], { language, precision }: Program, tool: Result["tool"]): string[] {
  const [unchanged = [], slower = []] = [0, 3].map((change) => of(tool, { language, machine, change }));
  const halfWidth = ({ low, high }: Answer) => (high - low) / 2;
  const count = (answers: Answer[], holds: (answer: Answer) => boolean) =>
    `${answers.filter(holds).length} of ${answers.length}`;
  return [
    ...[machine, language, tool],
    median(unchanged.map(({ seconds }) => seconds)).toFixed(0),
    `${median(unchanged.map(halfWidth)).toFixed(1)}%`,
    count(unchanged, (answer) => halfWidth(answer) <= precision),
    count(unchanged, ({ low, high }) => low <= 0 && high >= 0),
    count(unchanged, ({ fails }) => fails),
    count(slower, ({ low }) => low > 0),
  ];
}
