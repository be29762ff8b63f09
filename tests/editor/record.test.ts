/** "Compare with HEAD" on a git repository in which one function was made slower. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { isRunning } from "./support/processes";
import { describeInEditor, openWindow, type Folder } from "./support/window";

function program(pricingRounds: number): string {
  const work = (rounds: number) =>
    `{\n  let sum = 0;\n  for (let i = 0; i < ${rounds}; i++) sum += Math.sin(i);\n  return sum;\n}`;
  return `function pricing() ${work(pricingRounds)}\nfunction shipping() ${work(12e6)}\nconsole.log(pricing() + shipping());\n`;
}

function git(folder: Folder, ...args: string[]): string {
  const identity = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
  ];
  return execFileSync("git", [...identity, ...args], { cwd: folder.root, encoding: "utf8" });
}

describeInEditor("Compare with HEAD", () => {
  const window = openWindow(async (folder) => {
    await folder.write("main.js", program(2e6));
    const announce = `require("fs").writeFileSync(${JSON.stringify(folder.path("../pid"))}, String(process.pid))`;
    await folder.write("endless.js", `${announce};\nsetInterval(() => {}, 1000);\n`);
    await folder.write(".vscode/settings.json", JSON.stringify({ "flameline.record.runs": 3 }));
    git(folder, "init", "--quiet");
    git(folder, "add", ".");
    git(folder, "commit", "--quiet", "--message", "Start");
    await folder.write("main.js", program(24e6));
  });

  async function compareWithHead(command: string): Promise<void> {
    await window.editor.command("Flameline: Compare with HEAD");
    await window.editor.answer("Compare with HEAD", command);
  }

  function expectUntouched(): void {
    expect(git(window.folder, "status", "--porcelain", "--ignored")).toBe(" M main.js\n");
    expect(git(window.folder, "worktree", "list").trim().split("\n")).toHaveLength(1);
  }

  test("it ends on the answer: the side bar is open, and the slow line in view", async () => {
    const { editor } = window;
    await compareWithHead("node main.js");
    await editor.expectStatus("HEAD → working tree");
    await editor.expectCursor("main.js", 3);
    await editor.expectHint("function pricing", /^▲/);
    await expect
      .poll(() => editor.sideBar.textContent())
      .toMatch(/% slower.*The one edit explains it.*main\.js:3/);
    expectUntouched();
  });

  test("cancelling leaves no process or worktree, and keeps the last result", async () => {
    const { editor, folder } = window;
    await compareWithHead("node endless.js");
    await expect
      .poll(async () => existsSync(folder.path("../pid")) && (await folder.read("../pid")))
      .toMatch(/\d/);
    const child = Number(await folder.read("../pid"));
    await editor.pressInNotification("Compare with HEAD: Trying", "Cancel");
    await expect.poll(() => isRunning(child)).toBe(false);
    await expect.poll(() => git(folder, "worktree", "list").trim().split("\n")).toHaveLength(1);
    expectUntouched();
    await editor.expectHint("function pricing", /^▲/);
  });

  test("another revision is asked for, and the command is remembered", async () => {
    const { editor, folder } = window;
    git(folder, "tag", "v1");
    await editor.command("Flameline: Compare with Revision…");
    await editor.answer("Compare with Revision", "v1");
    const input = editor.page
      .locator(".quick-input-widget:visible", { hasText: "Compare with v1" })
      .locator("input[type=text]");
    expect(await input.inputValue()).toBe("node endless.js");
    await editor.answer("Compare with v1", "node main.js");
    await editor.expectStatus("v1 → working tree");
    await editor.expectHint("24000000", /^▲ \+/);
  });

  test("a command with no profiler is timed, and the side bar has the answer", async () => {
    const { editor } = window;
    await compareWithHead(`perl -e 'open F, "main.js"; $/ = undef; <F> =~ /i < (\\d+)/; $a++ for 1 .. $1'`);
    await editor.expectStatus("HEAD → working tree");
    await expect
      .poll(() => editor.sideBar.textContent())
      .toMatch(/\d+% slower.*The one edit explains it.*main\.js:3.*proven/);
    await editor.command("Flameline: Show Flame Graph");
    await editor.webview.getByText("would show which functions and edits hold the cost").waitFor();
  });

  test("advice names a setting, not a flag", async () => {
    await compareWithHead(`perl -e 'exit(-d ".git" ? 0 : 1)'`);
    await window.editor.notification(/Use the setting “flameline\.record\.build”/);
  });

  test("a failing command is reported", async () => {
    await compareWithHead("node missing.js");
    await window.editor.notification(/Compare with HEAD failed: .*missing\.js/);
    expectUntouched();
  });
});
