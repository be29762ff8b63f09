/** For `describe.skipIf`: says so when a tool is absent. CI installs every tool, so there it is a failure. */
export function skipWithout(found: string | undefined, tool: string, suite: string): boolean {
  if (found !== undefined) return false;
  if (process.env.CI === "true") throw new Error(`Cannot run ${suite}: found no ${tool}.`);
  process.stderr.write(`Skipped ${suite}: found no ${tool}.\n`);
  return true;
}
