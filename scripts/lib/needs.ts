/** What a Rust test marked `#[ignore = "needs go, perf"]` needs, and whether this machine has it. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findTool } from "./tools";

export interface IgnoredTest {
  name: string;
  needs: string[];
}

/** Needs that are no program. A container may forbid the first three, and the last two are not in the repository. */
const CIRCUMSTANCES: Record<string, () => boolean> = {
  "user namespaces": () =>
    succeeds(
      "unshare",
      "--user",
      "--map-root-user",
      "sh",
      "-c",
      "echo 0 >/proc/sys/user/max_inotify_watches",
    ),
  "fixed addresses": () => succeeds("setarch", "--addr-no-randomize", "true"),
  "perf events": () => succeeds("perf", "record", "-q", "-o", "/dev/null", "true"),
  "Debian's Maven plugins": () =>
    existsSync("/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin"),
  "Debian's JUnit 5": () => existsSync("/usr/share/java/junit-jupiter-engine.jar"),
  "Debian's Google Benchmark": () => existsSync("/usr/include/benchmark/benchmark.h"),
  "JMH's jars": () => Boolean(process.env.FLAMELINE_JMH),
  "the corpus": () => Boolean(process.env.FLAMELINE_CORPUS),
};

/** The tests that the output of `cargo test` reports as ignored for a need. */
export function ignoredTests(output: string): IgnoredTest[] {
  return [...output.matchAll(/^test (\S+) \.\.\. ignored, needs (.*?)\r?$/gm)].map(
    ([, name = "", needs = ""]) => ({
      name,
      needs: needs.split(", "),
    }),
  );
}

/** Any other need than a circumstance is a program, on PATH or in `FLAMELINE_<NAME>`. */
export function isMet(need: string): boolean {
  return CIRCUMSTANCES[need]?.() ?? findTool(`FLAMELINE_${need.toUpperCase()}`, [need]) !== undefined;
}

export function isProgram(need: string): boolean {
  return !(need in CIRCUMSTANCES);
}

function succeeds(program: string, ...args: string[]): boolean {
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}
