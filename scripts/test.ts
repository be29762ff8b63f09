/** `npm test`: every test. One that lacks a tool or the corpus says that it was skipped, and why. */
import { main, run } from "./lib/run";
import { findChromium, findCodeServer } from "./lib/tools";

const CARGO_TEST = ["test", "--locked", "--workspace"];

await main(async () => {
  const failures: unknown[] = [];
  const note = (error: unknown) => failures.push(error);
  // This also builds the binary that the TypeScript tests drive.
  await run("cargo", [...CARGO_TEST, "--no-run"]);
  // A Rust test can only say that it skipped by printing, which the harness would hide.
  await run("cargo", [...CARGO_TEST, "--no-fail-fast", "--", "--nocapture"]).catch(note);
  await run("vitest", ["run"]).catch(note);
  for (const skip of skips()) console.log(`Skipped ${skip}.`);
  if (failures.length > 0) throw new Error(failures.map((error) => (error as Error).message).join(" "));
});

/** The whole suites that did not run, said once more at the end, where they are seen. */
function skips(): string[] {
  return [
    !findChromium() && "the viewer and editor tests: found no Chromium (on PATH, or FLAMELINE_CHROMIUM)",
    !findCodeServer() && "the editor tests: found no code-server (on PATH, or FLAMELINE_CODE_SERVER)",
    !process.env.FLAMELINE_CORPUS && "the tests on the corpus: FLAMELINE_CORPUS is not set",
  ].filter((skip) => skip !== false);
}
