/** A real edit, recorded in two checkouts: lines moved, and one function each grew, shrank, came and went. */
import { cp, rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { describeInEditor, openWindow } from "./support/window";

describeInEditor("a real edit", () => {
  const window = openWindow(async (folder) => {
    await folder.writePricer();
    await rm(folder.path(".vscode"), { recursive: true });
    await folder.write(
      "flameline.toml",
      '# Ours.\nbaseline = "profiles/before.cpuprofile"\ncurrent = "profiles/after.cpuprofile"\nmatch = "exact"\n',
    );
  });

  test("under exact, moved functions say so, until one click follows them", async () => {
    const { editor, folder } = window;
    await editor.expectStatus("before.cpuprofile → after.cpuprofile");
    await editor.open("src/pricing.js");
    await editor.expectHint("function bestDiscount", /moved/);
    await editor.pressInNotification("before.cpuprofile → after.cpuprofile", "Follow Moved Functions");
    await editor.expectHint("function bestDiscount", /^▲/);
    await editor.expectHint("function fraudScore", /newly observed/);
    expect(await folder.read("flameline.toml")).toMatch(/^# Ours\.\n[^]*match = "follow"/);
  });

  test("the side bar lists the largest changes, and commands step through them", async () => {
    const { editor } = window;
    await editor.page.locator(".activitybar").getByRole("tab", { name: "Flameline" }).click();
    const rows = editor.page.locator(".sidebar .customview-tree .monaco-list-row");
    await rows.filter({ hasText: "findProduct" }).click();
    await editor.expectCursor("catalog.js", 10);
    const names = await rows.locator(".label-name").allTextContents();
    expect(names.slice(0, 2)).toEqual(["bestDiscount", "findProduct"]);
    const definitions: Record<string, [string, number] | undefined> = {
      bestDiscount: ["pricing.js", 31],
      findProduct: ["catalog.js", 10],
    };
    const expectAt = (index: number) => editor.expectCursor(...(definitions[names[index] ?? ""] ?? ["", 0]));
    await rows.nth(0).click();
    await expectAt(0);
    await editor.command("Flameline: Go to Next Change");
    await expectAt(1);
    await editor.command("Flameline: Go to Previous Change");
    await expectAt(0);
    await editor.command("View: Show Explorer");
  });

  test("a hint follows typing, and goes stale when its function is edited", async () => {
    const { editor } = window;
    await editor.open("src/pricing.js");
    await editor.page.locator(".view-line", { hasText: "let percent = 0" }).click();
    await editor.page.keyboard.press("End");
    await editor.page.keyboard.insertText(" percent += 1;");
    await editor.expectHint("function bestDiscount", /stale/);
    await editor.page.keyboard.press("ControlOrMeta+Home");
    await editor.page.keyboard.insertText("function unrelated() {}\n");
    await editor.expectHint("function fraudScore", /^~ newly observed/);
    expect(await editor.hintOn("function unrelated")).toBeUndefined();
    await editor.command("File: Revert File");
    await editor.expectHint("function bestDiscount", /^▲(?!.*stale)/);
  });

  test("a file that cannot be found is picked once, which finds its neighbours too", async () => {
    const { editor, folder } = window;
    await editor.command("View: Close All Editors");
    await cp(folder.path("src"), folder.path("../elsewhere"), { recursive: true });
    await rm(folder.path("src"), { recursive: true });
    await editor.command("Flameline: Show Flame Graph");
    await editor.graph.doubleClick("bestDiscount");
    await editor.pressInNotification(/Cannot find .*pricing\.js/, "Locate File…");
    await editor.answer("Locate", folder.path("../elsewhere/pricing.js"));
    await editor.expectCursor("pricing.js", 31);
    expect(await folder.read("flameline.toml")).toContain("[path-map]");
    await editor.graph.doubleClick("makeOrders");
    await editor.expectCursor("catalog.js", 29);
  });

  test("a broken flameline.toml is reported at its line, and the last settings stay", async () => {
    const { editor, folder } = window;
    await folder.write("flameline.toml", 'current = "profiles/after.cpuprofile"\nmatch = follow\n');
    await editor.notification(/flameline\.toml(:|.* line )2/);
    await editor.expectStatus("before.cpuprofile → after.cpuprofile");
  });
});
