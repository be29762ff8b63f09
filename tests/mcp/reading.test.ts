/** The tools that only read. */
import { mkdir, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { expect, test } from "vitest";
import { profile, SOURCE, workspace } from "../support/workspace";
import { ROOT } from "../../scripts/lib/paths";
import { connect } from "./support";

/** `parse` spends 100 on line 2, and the rest in a library that line 3 calls. */
const byLine = (sorting: number) =>
  "main (app.py:9);parse (app.py:2) 100\n" +
  `main (app.py:9);parse (app.py:3);sort (/usr/lib/python3.11/heapq.py:7) ${sorting}\n` +
  "main (app.py:9);render (app.py:6) 400\n";

test.each([
  ["2025-11-25", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
] as const)("protocol %s lists the tools, and only `record` is not read-only", async (version, mode) => {
  const { client, call } = await connect(await workspace(), { versionNegotiation: { mode } });
  expect(client.getNegotiatedProtocolVersion()).toBe(version);
  const { tools } = await client.listTools();
  const isReadOnly = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations?.readOnlyHint]));
  expect(isReadOnly).toEqual({ hotspots: true, compare: true, function: true, blame: true, record: false });
  expect((await call("hotspots", { profile: "after" })).text).toMatch(
    /^`parse` `app.py:1` is the heaviest, with 60.0%/,
  );
});

test("hotspots puts the project's code first, charged for its libraries", async () => {
  const { call } = await connect(await workspace({ lines: byLine(500) }));
  const { text, data } = await call("hotspots", { profile: "lines" });
  expect(data).toMatchObject({
    total: 1000,
    functions: [
      { name: "parse", file: "app.py", line: 1, own: 600, self: 100, hottest_line: 3 },
      { name: "render", own: 400 },
    ],
    libraries: [{ name: "sort", self: 500 }],
  });
  // 1.96 × √(0.6 × 0.4 / 1000)
  expect(text).toContain("60.0% (± 3.0 pp");
  const focused = await call("hotspots", { profile: "lines", ignore: "heapq" });
  expect(focused.data).toMatchObject({
    functions: [{ name: "render" }, { name: "parse", own: 100 }],
    libraries: [],
  });
  expect(focused.text).toContain("keeps 50.0% of the total");
});

test("function gives the lines, the callers and the callees of both sides", async () => {
  const { call } = await connect(await workspace({ old: byLine(100), new: byLine(500) }));
  const { text, data } = await call("function", { name: "parse", baseline: "old", current: "new" });
  expect(data).toMatchObject({
    function: { file: "app.py", line: 1, inclusive: { baseline: 200, current: 600 } },
    lines: [
      { line: 2, self: 100, inclusive: 100 },
      { line: 3, self: 0, inclusive: 500 },
    ],
    callers: [{ name: "main", file: "app.py", line: 8, baseline: 200, current: 600 }],
    callees: [{ name: "sort", baseline: 100, current: 500 }],
  });
  expect(text).toContain("return sorted(words)");
});

test("compare proves a loss or a gain, and neither where there is none", async () => {
  const { call } = await connect(await workspace({ again: profile(4010) }));
  // 5,000 more of 10,000.
  const slower = await call("compare", { baseline: "before", current: "after" });
  expect(slower.text).toMatch(/^50% slower/);
  expect(slower.data).toMatchObject({
    culprits: [{ name: "parse", file: "app.py", line: 1, cost: { percent: 50 } }],
  });
  const faster = await call("compare", { baseline: "after", current: "before" });
  expect(faster.data).toMatchObject({
    cost: { verdict: "decreased" },
    culprits: [],
    gains: [{ name: "parse" }],
  });
  expect((await call("compare", { baseline: "before", current: "again" })).text).toContain(
    "neither a gain nor a loss",
  );
});

test("an answer stays near 2,000 tokens unless more is asked for", async () => {
  const names = Array.from({ length: 3000 }, (_, at) => `f${at}_${"long".repeat(200)}`);
  const stacks = (factor: number) =>
    names.map((name, at) => `main;${name} ${at < 40 ? 900 * factor : 9}\n`).join("");
  const { call } = await connect(await workspace({ a: stacks(1), b: stacks(3) }));
  const sides = { baseline: "a", current: "b" };
  for (const [tool, args] of [
    ["hotspots", { profile: "b" }],
    ["compare", sides],
    ["function", { name: "main", ...sides }],
  ] as const) {
    const { text, data, isError } = await call(tool, args);
    expect([isError, text.length < 6000, JSON.stringify(data).length < 6000], tool).toEqual([
      false,
      true,
      true,
    ]);
  }
  expect((await call("hotspots", { profile: "b", limit: 0 })).data).toHaveProperty("libraries.length", 3000);
});

test("an error says what to do next", async () => {
  const { call } = await connect(await workspace({ broken: "{" }));
  const cases = [
    ["hotspots", {}, "Call `record`"],
    ["hotspots", { profile: "absent" }, "Paths start at the project's root"],
    ["hotspots", { profile: "broken" }, "Name another file"],
    ["hotspots", { file: "after" }, "The arguments are"],
    ["hotspots", { profile: "after", focus: "(" }, "not a regular expression"],
    ["compare", { current: "after" }, "`record` with `against`"],
    ["compare", { baseline: "before" }, "Give `current` too"],
    ["function", { name: "prase", profile: "after" }, "did you mean `parse`?"],
    ["function", { name: "parse", file: "other.py", profile: "after" }, "`app.py:1`"],
  ] as const;
  for (const [tool, args, advice] of cases) {
    const { text, isError } = await call(tool, args);
    expect([isError, text]).toEqual([true, expect.stringContaining(advice)]);
  }
});

test("nothing outside the root is read, by any path or link", async () => {
  const outside = await workspace({ "secret.py": SOURCE.replace("bold", "hunter2") });
  const [other, secret] = [path.join(outside, "after"), path.join(outside, "secret.py")];
  const root = await workspace({
    odd: `parse (${secret}:1) 5\n`,
    linked: "parse (link.py:1) 5\n",
    "flameline.toml": `current = '${other}'`,
  });
  await symlink(other, path.join(root, "link"));
  await symlink(secret, path.join(root, "link.py"));
  const { call } = await connect(root);
  for (const profile of [
    undefined,
    other,
    path.relative(root, other),
    `${outside}/aft*`,
    `file://${other}`,
    "link",
    "lin?",
    ".",
    "-",
  ]) {
    const { text, isError } = await call("hotspots", { profile });
    expect([isError, text], profile).toEqual([
      true,
      expect.stringContaining("nothing outside that folder is read"),
    ]);
  }
  for (const profile of ["odd", "linked"])
    expect((await call("function", { name: "parse", profile })).text).toContain(
      "its source is not inside the root",
    );
});

test("blame names the edit, and says what it lacks where the baseline's source is unknown", async () => {
  const { text, data } = await (await connect(path.join(ROOT, "fixtures", "demo"))).call("blame");
  expect(text).toMatch(
    /^[\d.]+% slower .* One of 6 edits likely explains it\.\n\n`src\/labels\.js:9`: This edit likely costs/,
  );
  expect(text).toContain("+ const changes = stops.filter");
  expect(data).toMatchObject({ hunks: [{ path: "src/labels.js", line: 9, function: "countStops" }] });
  const plain = await (
    await connect(await workspace())
  ).call("blame", { baseline: "before", current: "after" });
  expect(plain.text).toContain("Give `since`, or call `record` with `against`");
});

test("a function that two files fit still counts as the heaviest", async () => {
  const root = await workspace({ lines: "main (app.py:8) 3\nmain (app.py:8);crunch (util.py:1) 997\n" });
  for (const folder of ["one", "two"]) {
    await mkdir(path.join(root, folder));
    await writeFile(path.join(root, folder, "util.py"), "def crunch():\n    pass\n");
  }
  const { text } = await (await connect(root)).call("hotspots", { profile: "lines" });
  expect(text).toMatch(/^`crunch` `util.py:1` is the heaviest, with 99.7%/);
  expect(text).toContain("| 0.3% (3) | 0.3% | 100.0% | `main`");
});
