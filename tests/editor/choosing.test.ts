/** Commands act on the comparison in front, and end with their result in sight. */
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { flamelineBinary } from "../../scripts/lib/tools";
import { describeInEditor, openWindow } from "./support/window";

/** One function, whose name tells the profiles apart. */
const profile = (name: string) => `main;${name} 100\n`;

describeInEditor("choosing what is compared", () => {
  const window = openWindow(async (folder) => {
    for (const name of ["before", "after", "old", "new"])
      await folder.write(`a/${name}.folded`, profile(name));
    for (const name of ["first", "second"]) await folder.write(`b/${name}.folded`, profile(name));
    await folder.write("b/flameline.toml", 'baseline = "first.folded"\ncurrent = "second.folded"\n');
    await folder.write("b/notes.txt", "");
    await folder.write("a/packed.cpuprofile.gz", "");
    const snapshot = ["snapshot", "before.folded", "new.folded", "-o", "saved.flameline"];
    execFileSync(flamelineBinary(), snapshot, { cwd: folder.path("a"), stdio: "pipe" });
    await folder.write("both.code-workspace", JSON.stringify({ folders: [{ path: "a" }, { path: "b" }] }));
    return folder.path("both.code-workspace");
  });

  async function expectLeaves(...names: string[]): Promise<void> {
    const leaves = () => window.editor.graph.names((frame) => frame.row === 2).catch(() => []);
    await expect.poll(async () => (await leaves()).sort()).toEqual(names.sort());
  }

  test("making the first of two open profiles the baseline shows their diff", async () => {
    const { editor } = window;
    await editor.expectStatus("first.folded → second.folded");
    await editor.open("a/before.folded");
    await expectLeaves("before");
    await editor.open("a/after.folded");
    await expectLeaves("after");
    await editor.explorerMenu(["a/before.folded"], "Set as Baseline Profile");
    await editor.expectStatus("before.folded → after.folded");
    await expectLeaves("before", "after");
  });

  test("comparing another pair brings its diff to the front", async () => {
    const { editor } = window;
    await editor.explorerMenu(["a/old.folded", "a/new.folded"], "Compare Profiles");
    await editor.activeTab("new.folded").waitFor();
    await expectLeaves("old", "new");
  });

  test("a snapshot's tab leaves the active comparison alone", async () => {
    const { editor } = window;
    await editor.open("a/saved.flameline");
    await expectLeaves("before", "new");
    expect(await editor.webview.getByRole("button", { name: "Use as baseline" }).count()).toBe(0);
    await editor.command("Flameline: Clear Baseline");
    await editor.notification(/saved\.flameline holds both sides/);
    await editor.command("Flameline: Clear Comparison");
    await editor.notification(/This graph stands alone/);
    await editor.dismissNotifications();
    await editor.expectStatus("old.folded → new.folded");
    await editor.webview.getByRole("button", { name: "Use as current" }).click();
    await expect.poll(async () => (await editor.status.textContent())?.trim()).toBe("saved.flameline");
    await editor.status.locator(".codicon-flame").waitFor();
  });

  test("Pin and Clear act on the folder of the graph in front, not on the one that changed last", async () => {
    const { editor } = window;
    await editor.open("b/second.folded");
    await expectLeaves("first", "second");
    await editor.expectStatus("first.folded → second.folded");
    await editor.command("Flameline: Pin Baseline");
    await editor.expectStatus("pinned → second.folded");
    await editor.open("a/saved.flameline");
    await editor.expectStatus("saved.flameline");
    await editor.command("Flameline: Clear Comparison");
    await expect.poll(() => editor.status.textContent()).not.toContain("saved");
    await editor.open("b/notes.txt");
    await editor.expectStatus("pinned → second.folded");
  });

  test("a compressed profile is offered as the baseline", async () => {
    const { editor } = window;
    await editor.command("Flameline: Set as Baseline Profile");
    await editor.page
      .locator(".quick-input-list .monaco-list-row", { hasText: "packed.cpuprofile.gz" })
      .waitFor();
  });
});
