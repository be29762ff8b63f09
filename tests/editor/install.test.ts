/** A stranger's first minutes: a workspace with no profiles, and the demo. */
import { expect, test } from "vitest";
import { describeInEditor, openWindow } from "./support/window";
import { Workbench } from "./support/workbench";

describeInEditor("a fresh install", () => {
  const window = openWindow((folder) => folder.write("notes.txt", "No profile here.\n"));

  test("a workspace with no profiles gets no daemon and no UI", async () => {
    const { editor, daemons } = window;
    await editor.open("notes.txt");
    // The extension makes its log when it starts, so this proves that it has.
    await editor.command("View: Toggle Output");
    await editor.page
      .locator(".panel select option", { hasText: /^Flameline$/ })
      .waitFor({ state: "attached" });
    expect(await daemons()).toEqual([]);
    expect(await editor.status.count()).toBe(0);
    expect(await editor.page.locator(".activitybar").getByRole("tab", { name: "Flameline" }).count()).toBe(0);
  });

  test("the demo opens with the graph beside its largest change", async () => {
    const opened = window.editor.page.context().waitForEvent("page");
    await window.editor.command("Flameline: Open Demo");
    const demo = new Workbench(await opened);
    await demo.expectStatus("before.cpuprofile → after.cpuprofile");
    await expect.poll(() => demo.graph.hueOf("bestDiscount")).toBe("red");
    await expect.poll(async () => (await demo.hints()).map(({ label }) => label).join()).toMatch(/[▲▼]/);
    await demo.page.goto("about:blank");
  });

  test("a flameline.toml that appears later is picked up", async () => {
    const { editor, folder } = window;
    await folder.write("run.folded", "main;work 10\n");
    await folder.write("flameline.toml", 'current = "run.folded"\n');
    await editor.expectStatus("run.folded");
  });
});
