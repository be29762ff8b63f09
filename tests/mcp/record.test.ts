/** The `record` tool, on real runs of Node. */
import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/workspace";
import { connect } from "./support";

const program = (rounds: number) => `function crunch() {
  let sum = 0;
  for (let i = 0; i < ${rounds}; i++) sum += Math.sqrt(i);
  return sum;
}
console.log(crunch());
`;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("it finds a hot spot and then proves a gain, with progress", async () => {
  const root = await workspace({ "main.js": program(3e8) });
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t.test", ...args], { cwd: root });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    git(...args);
  const { call } = await connect(root);
  expect((await call("record", { command: "node main.js" })).text).toMatch(
    /^`crunch` `main.js:1` is the heaviest/,
  );

  await writeFile(path.join(root, "main.js"), program(3e7));
  const progress: number[] = [];
  const onprogress = (step: { progress: number }) => progress.push(step.progress);
  const { data } = await call("record", { command: ["node", "main.js"], against: "HEAD" }, { onprogress });
  expect(data).toMatchObject({
    cost: { verdict: "decreased" },
    gains: [{ name: "crunch", file: "main.js" }],
  });
  // The other tools read that recording by default.
  expect((await call("compare")).data).toMatchObject({ gains: [{ name: "crunch" }] });
  expect(progress.length).toBeGreaterThan(5);
  expect(progress).toEqual([...new Set(progress)].sort((a, b) => a - b));
});

test("a command that fails is quoted", async () => {
  const { call } = await connect(await workspace({ "main.js": "throw new Error('no database')" }));
  const { text, isError } = await call("record", { command: "node main.js" });
  expect([isError, text]).toEqual([true, expect.stringContaining("no database")]);
});

test.each(["the call is cancelled", "the client leaves", "the server is signalled"])(
  "the command ends when %s",
  async (how) => {
    const endless = "require('fs').writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000)";
    const root = await workspace({ "main.cjs": endless, pid: "" });
    const { client, call, pid: server } = await connect(root);
    const cancel = new AbortController();
    const ended = call("record", { command: "node main.cjs" }, { signal: cancel.signal }).catch(() => null);
    const pid = async () => Number(await readFile(path.join(root, "pid"), "utf8"));
    await expect.poll(pid).toBeGreaterThan(0);
    if (how === "the call is cancelled") cancel.abort();
    else if (how === "the client leaves") await client.close();
    else process.kill(server);
    await ended;
    await expect.poll(async () => isRunning(await pid())).toBe(false);
  },
);
