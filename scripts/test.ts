/** `npm test`: every test. One that lacks a tool or the corpus says that it was skipped, and why. */
import { main, run } from "./lib/run";

await main(async () => {
  const failures: unknown[] = [];
  const note = (error: unknown) => failures.push(error);
  await run("cargo", ["build", "--locked", "--bin", "flameline"]);
  // A Rust test can only say that it skipped by printing, which the harness would hide.
  await run("cargo", ["test", "--locked", "--workspace", "--no-fail-fast", "--", "--nocapture"]).catch(note);
  await run("vitest", ["run"]).catch(note);
  if (!process.env.FLAMELINE_CORPUS)
    console.log("Skipped the tests on the corpus: FLAMELINE_CORPUS is not set.");
  if (failures.length > 0) throw new Error(failures.map((error) => (error as Error).message).join(" "));
});
