/** What `npm run package` writes, checked by the system's own tools. */
import { execFileSync } from "node:child_process";
import { readFile, readdir } from "node:fs/promises";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../scripts/lib/paths";
import { binaryName, hostPlatform } from "../scripts/lib/platforms";
import { writeRelease } from "../scripts/lib/release";
import { withScratch } from "../scripts/lib/scratch";
import { flamelineBinary } from "../scripts/lib/tools";
import { version } from "../vscode-extension/package.json";

test("the archive holds a working binary, and the checksums fit", async () => {
  await withScratch(async (cwd) => {
    const run = (program: string, ...args: string[]) =>
      execFileSync(program, args, { cwd, encoding: "utf8" });
    const stem = `flameline-${hostPlatform()}`;
    await writeRelease(flamelineBinary(), hostPlatform(), cwd);
    expect((await readdir(cwd)).sort()).toEqual([`${stem}.sha256`, `${stem}.tar.gz`, `${stem}.vsix`]);

    const check = ["--check", `${stem}.sha256`];
    const checked = process.platform === "darwin" ? run("shasum", ...check) : run("sha256sum", ...check);
    expect(checked).toBe(`${stem}.vsix: OK\n${stem}.tar.gz: OK\n`);

    run("tar", "-xzf", `${stem}.tar.gz`);
    expect(run(path.join(cwd, binaryName(hostPlatform())), "--version")).toBe(`flameline ${version}\n`);
  });
});

test("the changelog's newest release is this version", async () => {
  const changelog = await readFile(path.join(ROOT, "CHANGELOG.md"), "utf8");
  expect(/^## (?!Unreleased$)(.*)/m.exec(changelog)?.[1]).toBe(version);
});
