/** The programs of the timing study, each set to work for about a second. */
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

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

/** The rounds that take about a second here. They are whole hundreds, so that 3% more are whole too. */
export function roundsFor(program: Program, folder: string): number {
  let rounds = 500;
  for (let attempt = 0; attempt < 2; attempt++) {
    write(program, folder, rounds);
    const start = performance.now();
    execSync(program.command, { cwd: folder });
    rounds = 100 * Math.ceil((10 * rounds) / (performance.now() - start));
  }
  return rounds;
}

/** Makes `folder` a repository whose one commit has the program. */
export function commit({ file }: Program, folder: string): void {
  const git = ["-c", "user.name=study", "-c", "user.email=", "-c", "commit.gpgsign=false"];
  for (const step of [["init"], ["add", file], ["commit", "-m", "baseline"]])
    execFileSync("git", [...git, ...step], { cwd: folder, stdio: "pipe" });
}
