/** The main job: two real recordings, in which only `bestDiscount` (line 27 of pricing.js) was made slower. */
import { expect, test } from "vitest";
import { describeInEditor, openWindow } from "./support/window";

const BEFORE = "node/profiles/before.noinline.cpuprofile";
const AFTER = "node/profiles/after-samelines.noinline.cpuprofile";
const CULPRIT = "function bestDiscount";

describeInEditor("comparing two profiles", () => {
  const window = openWindow(async (folder) => {
    await folder.copy("node/after-samelines", ".");
    await folder.copy(BEFORE, "old.cpuprofile");
    await folder.copy(AFTER, "new.cpuprofile");
  });

  test("one profile opens as a graph, and its functions get plain shares", async () => {
    const { editor } = window;
    await editor.explorerMenu(["new.cpuprofile"], "Open with Flameline");
    await editor.expectStatus("new.cpuprofile");
    await editor.graph.doubleClick("bestDiscount");
    await editor.expectCursor("pricing.js", 27);
    await editor.expectHint(CULPRIT, /^\d+\.\d% · \d+ ms$/);
  });

  test("with a baseline, the regression is red in the graph and on its definition", async () => {
    const { editor } = window;
    await editor.dismissNotifications();
    await editor.explorerMenu(["old.cpuprofile"], "Set as Baseline Profile");
    await editor.expectStatus("old.cpuprofile → new.cpuprofile");
    await editor.expectHint(CULPRIT, /^▲ [\d.]+× slower · \+\d+ ms/);
    await expect.poll(() => editor.lenses()).toContainEqual(expect.stringMatching(/ ms · \+\d+\.\d pp$/));
    await expect.poll(() => editor.graph.hueOf("bestDiscount")).toBe("red");
    const [red, , blue] = (await editor.hintOn(CULPRIT))?.color ?? [0, 0, 0];
    expect(red).toBeGreaterThan(blue + 50);
    expect(await editor.page.locator('.glyph-margin-widgets [class*="ced-"]').count()).toBeGreaterThan(0);
  });

  test("jumps reuse the group beside the graph", async () => {
    const { editor } = window;
    await editor.graph.doubleClick("findProduct");
    await editor.expectCursor("catalog.js", 9);
    await editor.graph.click("bestDiscount", ["ControlOrMeta"]);
    await editor.expectCursor("pricing.js", 27);
    expect(await editor.page.locator(".editor-group-container").count()).toBe(2);
  });

  test("a hover gives both sides, and leads back to the graph", async () => {
    const { editor } = window;
    const hover = editor.page.locator(".monaco-hover:visible", { hasText: "baseline" });
    await editor.page
      .locator(".view-line", { hasText: "function bundleWeight" })
      .getByText("bundleWeight")
      .click();
    await editor.command("Show or Focus Hover");
    await hover.getByText("Show in flame graph").click();
    await expect.poll(() => editor.graph.selected()).toContain("bundleWeight");
  });

  test("rewriting the profile changes the graph and the hint", async () => {
    const { editor, folder } = window;
    await folder.copy(BEFORE, "new.cpuprofile");
    await editor.expectHint(CULPRIT, /0\.0 pp/);
    await expect.poll(() => editor.graph.hueOf("bestDiscount")).toBe("grey");
    await folder.copy(AFTER, "new.cpuprofile");
    await editor.expectHint(CULPRIT, /^▲/);
    await expect.poll(() => editor.graph.hueOf("bestDiscount")).toBe("red");
  });

  test("a half-written profile keeps the last result, and says why", async () => {
    const { editor, folder } = window;
    await folder.write("new.cpuprofile", (await folder.read("new.cpuprofile")).slice(0, 5000));
    await editor.webview.getByText(/new\.cpuprofile: .*end/).waitFor();
    await editor.status.locator(".codicon-warning").waitFor();
    await editor.expectHint(CULPRIT, /^▲/);
    await folder.copy(AFTER, "new.cpuprofile");
    await editor.status.locator(".codicon-flame").waitFor();
  });

  test("hints can be hidden, and shown as code lenses", async () => {
    const { editor, folder } = window;
    await editor.command("Flameline: Toggle Hints");
    await expect.poll(() => editor.hints()).toEqual([]);
    await editor.page.locator(".statusbar").getByText("Hints off").click();
    await editor.expectHint(CULPRIT, /^▲/);
    const lenses = editor.page.locator(".codelens-decoration a", { hasText: "▲" });
    expect(await lenses.count()).toBe(0);
    await folder.write(".vscode/settings.json", JSON.stringify({ "flameline.codeLens": true }));
    await lenses.first().click();
    await expect.poll(() => editor.graph.selected()).toContain("bestDiscount");
  });

  test("swapping turns the regression into an improvement, which survives a reload", async () => {
    const { editor } = window;
    await editor.command("Flameline: Swap Baseline and Current");
    await editor.expectHint(CULPRIT, /^▼/);
    await editor.reload();
    await editor.expectStatus("new.cpuprofile → old.cpuprofile");
    await editor.expectHint(CULPRIT, /^▼/);
    await expect.poll(() => editor.graph.hueOf("bestDiscount")).toBe("blue");
  });

  test("clearing removes the hints, and comparing two selected files brings them back", async () => {
    const { editor } = window;
    await editor.command("Flameline: Clear Comparison");
    await expect.poll(() => editor.hints()).toEqual([]);
    await editor.explorerMenu(["new.cpuprofile", "old.cpuprofile"], "Compare Profiles");
    await editor.expectStatus("old.cpuprofile → new.cpuprofile");
    await editor.graph.doubleClick("bestDiscount");
    await editor.expectHint(CULPRIT, /^▲/);
  });

  test("with the previous run as baseline, each rewrite is compared with the last, until it is pinned", async () => {
    const { editor, folder } = window;
    await editor.command("Flameline: Compare Each Run with the Previous One");
    await editor.expectHint(CULPRIT, /^\d+\.\d%/);
    await folder.copy(BEFORE, "new.cpuprofile");
    await editor.expectHint(CULPRIT, /^▼/);
    await editor.command("Flameline: Pin Baseline");
    await editor.expectStatus("pinned");
    await folder.copy(AFTER, "new.cpuprofile");
    await editor.expectHint(CULPRIT, /0\.0 pp/);
  });
});
