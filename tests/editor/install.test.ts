/** A stranger's first minutes: a workspace with no profiles, and the demo. */
import { expect, test } from "vitest";
import { describeInEditor, openWindow } from "./support/window";
import { ATTEMPT_MS, retry, Workbench } from "./support/workbench";

describeInEditor("a fresh install", () => {
  const window = openWindow((folder) => folder.write("notes.txt", "No profile here.\n"));

  test("a workspace with no profiles gets no daemon and no UI", async () => {
    const { editor, daemons } = window;
    await editor.open("notes.txt");
    // Showing the log proves that the extension has started. VS Code cannot show one that was only just made.
    await retry(async () => {
      await editor.command("Flameline: Show Log");
      const channel = editor.page.locator(".panel select").first();
      expect(await channel.inputValue({ timeout: ATTEMPT_MS })).toBe("Flameline");
    });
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
