/** A stranger's first minutes: a workspace with no profiles, and the demo. */
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/lib/paths";
import { PUBLIC_URL } from "./support/server";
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
      .first()
      .waitFor({ state: "attached" });
    expect(await daemons()).toEqual([]);
    expect(await editor.status.count()).toBe(0);
    expect(await editor.page.locator(".activitybar").getByRole("tab", { name: "Flameline" }).count()).toBe(0);
  });

  test("the demo opens with the graph beside its largest change", async () => {
    const opened = window.editor.page.context().waitForEvent("page");
    await window.editor.command("Flameline: Open Demo");
    const demo = new Workbench(await opened);
    await demo.expectStatus("main → working tree");
    await expect.poll(() => demo.graph.hueOf("countStops")).toBe("red");
    await expect
      .poll(() => demo.lenses())
      .toEqual([expect.stringMatching(/^▲ \d+× slower/), expect.stringMatching(/^▲ \+\d+ ms$/)]);

    // The side bar lists the one slow edit, and a click opens the diff there, with the line's delta.
    await demo.page.locator(".activitybar").getByRole("tab", { name: "Flameline" }).click();
    const edits = demo.page.getByRole("tree", { name: "Edits by Cost" }).getByRole("treeitem");
    await expect.poll(() => edits.allTextContents()).toEqual([expect.stringMatching(/^labels\.js:9\+\d+/)]);
    await edits.click();
    await demo.expectCursor("labels.js (main → working tree)", 9);
    const inDiff = demo.page.locator(
      '.monaco-diff-editor .view-line:has-text("all.includes") span[class*="ced-"]',
    );
    await inDiff.first().waitFor({ state: "attached" });
    await demo.page.goto("about:blank");
  });

  test("a flameline.toml that appears later is picked up", async () => {
    const { editor, folder } = window;
    await folder.write("run.folded", "main;work 10\n");
    await folder.write("flameline.toml", 'current = "run.folded"\n');
    await editor.expectStatus("run.folded");
  });

  test("the extension's page shows its picture", async () => {
    const { editor } = window;
    await editor.page
      .context()
      .route(`${PUBLIC_URL}**`, (route) =>
        route.fulfill({ path: path.join(ROOT, new URL(route.request().url()).pathname) }),
      );
    await editor.command("Extensions: Show Installed Extensions");
    await editor.page.locator(".extension-list-item", { hasText: "Flameline" }).first().click();
    const page = editor.page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
    const width = () => page.locator("img").evaluate((image: HTMLImageElement) => image.naturalWidth);
    await expect.poll(width).toBeGreaterThan(1000);
  });
});
