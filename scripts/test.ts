/** `npm test`: every test. One that lacks a tool or the corpus is named as skipped, and never counts as passed. */
import { ignoredTests, isMet, isProgram } from "./lib/needs";
import { main, run } from "./lib/run";
import { findChromium, findCodeServer } from "./lib/tools";

const CARGO_TEST = ["test", "--locked", "--workspace", "--no-fail-fast"];

await main(async () => {
  const failures: string[] = [];
  const note = (error: unknown) => failures.push((error as Error).message);
  // This also builds the binary that the TypeScript tests drive.
  await run("cargo", [...CARGO_TEST, "--no-run"]);
  let output = "";
  await run("cargo", CARGO_TEST, { onOutput: (text) => (output += text) }).catch(note);

  const ignored = ignoredTests(output).map(({ name, needs }) => ({
    name,
    unmet: needs.filter((it) => !isMet(it)),
  }));
  const runnable = ignored.filter(({ unmet }) => unmet.length === 0).map(({ name }) => name);
  if (runnable.length > 0)
    await run("cargo", [...CARGO_TEST, "--tests", "--", "--ignored", "--exact", ...runnable]).catch(note);
  await run("vitest", ["run"]).catch(note);

  // Said at the end, where it is seen.
  if (!findChromium()) console.log("Skipped the viewer and editor tests: they need Chromium.");
  if (!findCodeServer()) console.log("Skipped the editor tests: they need code-server.");
  for (const { name, unmet } of ignored.filter(({ unmet }) => unmet.length > 0)) {
    console.log(`Skipped ${name}: it needs ${unmet.join(" and ")}.`);
    if (process.env.CI === "true" && unmet.some(isProgram)) failures.push(`CI must be able to run ${name}.`);
  }
  if (failures.length > 0) throw new Error(failures.join(" "));
});
