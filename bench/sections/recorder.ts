/** What `record --against` adds to the runs and the builds themselves. */
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { ROOT } from "../../scripts/lib/paths";
import { withScratch } from "../../scripts/lib/scratch";
import { output, time } from "../measure";
import { type Bench, duration, judged, percent, table } from "../report";
import { commitAll } from "../repository";

interface Runs {
  runs: { wall_ms: number }[];
}

const MOST_ADDED = 0.1;
const [PACKAGES, FILES_EACH] = [1000, 30];

const PROJECTS = [
  { name: "the demo", isLarge: false },
  { name: `with ${PACKAGES * FILES_EACH} files in \`node_modules\``, isLarge: true },
];

export function recorder({ flameline }: Bench): Promise<string> {
  return withScratch(async (root) => {
    await writeRepository(root);
    const rows: string[][] = [];
    for (const { name, isLarge } of PROJECTS) {
      if (isLarge) await writePackages(path.join(root, "node_modules"));
      const command = [
        flameline,
        "record",
        "--against",
        "HEAD",
        "--in-turns",
        "--budget",
        "15s",
        "node",
        "main.js",
      ];
      const whole = await time(() => output(command, root));
      const runs = (await wallTime(root, "baseline")) + (await wallTime(root, "current"));
      const added = whole / runs - 1;
      const verdict = judged(percent(added), percent(MOST_ADDED), added <= MOST_ADDED);
      rows.push([name, duration(runs), duration(whole), verdict]);
    }
    return table(["project", "the runs", "`record --against`", "added (at most)"], rows);
  });
}

async function writeRepository(root: string): Promise<void> {
  for (const name of ["main.js", "package.json", "src"])
    await cp(path.join(ROOT, "fixtures", "demo", name), path.join(root, name), { recursive: true });
  await writeFile(path.join(root, ".gitignore"), "node_modules\n");
  await commitAll(root);
}

async function writePackages(folder: string): Promise<void> {
  for (let index = 0; index < PACKAGES; index++) {
    const inner = path.join(folder, `package-${index}`);
    await mkdir(inner, { recursive: true });
    const files = Array.from({ length: FILES_EACH }, (_, file) => path.join(inner, `${file}.js`));
    await Promise.all(files.map((file) => writeFile(file, "exports.a = 1;\n".repeat(300))));
  }
}

async function wallTime(root: string, side: string): Promise<number> {
  const text = await readFile(path.join(root, ".flameline", "runs", side, ".recording.json"), "utf8");
  const { runs, timed } = JSON.parse(text) as Runs & { timed: Runs };
  // The first run and the paused one are not stored. Together they take three plain runs a side.
  const unstored = 3 * (timed.runs[0]?.wall_ms ?? 0);
  return [...runs, ...timed.runs].reduce((sum, run) => sum + run.wall_ms, unstored);
}
