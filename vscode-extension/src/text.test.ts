import { expect, test } from "vitest";
import { inert } from "./text";

test("a name cannot become a link or an icon, and reads the same", () => {
  const name = "[run](command:workbench.action.quit) $(bug) [a](https://example.com)";
  expect(inert(name)).not.toMatch(/\]\(|\$\(/);
  expect(inert(name).replaceAll("\u2060", "")).toBe(name);
});
