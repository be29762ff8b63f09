/** The programs of the timing study, each set to work for about a second. */
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { median } from "../measure";

export interface Program {
  language: string;
  file: string;
  build?: string;
  command: string;
  /** The half-width to reach, in per cent. */
  precision: number;
}

export const PROGRAMS: Program[] = [
  { language: "Node", file: "words.mjs", command: "node words.mjs", precision: 1 },
  { language: "Python", file: "words.py", command: "python3 words.py", precision: 1 },
  { language: "Go", file: "words.go", build: "go build -o app words.go", command: "./app", precision: 1 },
  {
    language: "Rust",
    file: "words.rs",
    build: "rustc -O -g words.rs -o app",
    command: "./app",
    precision: 1,
  },
  {
    language: "Java",
    file: "Words.java",
    build: "javac Words.java",
    command: "java -cp . Words",
    precision: 2.5,
  },
];

/** Writes the program into `folder` with so many rounds, and builds it. */
export function write({ file, build }: Program, folder: string, rounds: number): void {
  const source = fs.readFileSync(path.join(import.meta.dirname, "programs", file), "utf8");
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, file), source.replace(/(?<=ROUNDS.* = )100/, String(rounds)));
  if (build) execSync(build, { cwd: folder });
}

/**
 * The rounds that take about a second here, and how many more add 1% to that time. Starting and warming up take
 * their part, so that is more than 1% of the rounds.
 */
export function calibrate(program: Program, folder: string): { rounds: number; perPercent: number } {
  const time = (rounds: number, runs: number) => {
    write(program, folder, rounds);
    const once = () => {
      const start = performance.now();
      execSync(program.command, { cwd: folder });
      return performance.now() - start;
    };
    return median(Array.from({ length: runs }, once));
  };
  let rounds = 500;
  for (let attempt = 0; attempt < 2; attempt++) rounds = Math.ceil((1000 * rounds) / time(rounds, 1));
  const [once, twice] = [time(rounds, 3), time(2 * rounds, 3)];
  return { rounds, perPercent: (rounds * once) / (twice - once) / 100 };
}

/** Makes `folder` a repository whose one commit has the program. */
export function commit({ file }: Program, folder: string): void {
  const git = ["-c", "user.name=study", "-c", "user.email=", "-c", "commit.gpgsign=false"];
  for (const step of [["init"], ["add", file], ["commit", "-m", "baseline"]])
    execFileSync("git", [...git, ...step], { cwd: folder, stdio: "pipe" });
}
