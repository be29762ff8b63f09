/** Every view, the table, exports and snapshots, and profiles of other kinds. */
import { execFileSync } from "node:child_process";
import { rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { flamelineBinary } from "../../scripts/lib/tools";
import { describeInEditor, openWindow } from "./support/window";

describeInEditor("the viewer", () => {
  const window = openWindow(async (folder) => {
    await folder.writePricer();
    await folder.copy("python/profiles/after.pyspy.speedscope.json", "pyspy.speedscope.json");
    await folder.copy("python/profiles/after.pyinstrument.speedscope.json", "pyinstrument.speedscope.json");
    await folder.write(
      "broken.speedscope.json",
      '{"$schema": "https://www.speedscope.app/file-format-schema.json", "profiles": [',
    );
  });

  async function save(item: string, file: string): Promise<void> {
    const { editor, folder } = window;
    await editor.graph.menu(item);
    await editor.answer("Save as", folder.path(file));
    await editor.notification(`Saved ${file}`);
    await editor.dismissNotifications();
  }

  test("the table selects a function in the graph, and leads to its source", async () => {
    const { editor } = window;
    // The largest change opens last, and takes the focus.
    await editor.activeTab("pricing.js").waitFor();
    await editor.webview.getByRole("button", { name: "Table" }).click();
    await editor.webview.getByRole("textbox", { name: "Search functions" }).fill("bestD");
    await expect.poll(() => editor.webview.getByRole("rowgroup").getByRole("row").count()).toBe(1);
    await editor.webview.getByRole("row", { name: /bestDiscount/ }).click();
    await expect.poll(() => editor.graph.selected()).toContain("bestDiscount");
    await editor.webview.getByRole("row", { name: /bestDiscount/ }).dblclick();
    await editor.expectCursor("pricing.js", 31);
  });

  test("exports are whole whatever the table shows, and the JSON is the command line's", async () => {
    const { folder } = window;
    await save("Export JSON", "out.json");
    const sides = ["before", "after"].map((side) => folder.path(`profiles/${side}.cpuprofile`));
    const printed = execFileSync(flamelineBinary(), ["delta", ...sides, "--match", "follow", "--json"], {
      encoding: "utf8",
      stdio: "pipe",
    });
    const functions = (json: string) => (JSON.parse(json) as { functions: unknown[] }).functions;
    expect(functions(await folder.read("out.json"))).toEqual(functions(printed));
    await save("Export CSV", "out.csv");
    expect((await folder.read("out.csv")).trim().split("\n")).toHaveLength(functions(printed).length + 1);
    await save("Export SVG", "out.svg");
    expect(await folder.read("out.svg")).toMatch(/<title>bestDiscount/);
  });

  test.each([
    ["Aggregated", "priceOrder"],
    ["Timeline", "priceOrder"],
    ["Sandwich", "priceOrder"],
    ["Radial", "priceOrder"],
    ["Diff", "bestDiscount"],
  ])("the %s view draws %s", async (view, frame) => {
    const { editor } = window;
    await editor.webview.getByRole("group", { name: "View" }).getByRole("button", { name: view }).click();
    await editor.webview.getByRole("application", { name: `${view} graph` }).waitFor();
    await editor.graph.frame(frame);
  });

  test("the hints follow the metric that the graph chooses", async () => {
    const { editor } = window;
    await editor.graph.option("Metric", "absolute");
    await editor.expectHint("function priceOrder", /^~ \S+ m?s · /);
  });

  test("a snapshot opens with the originals gone", async () => {
    const { editor, folder } = window;
    await save("Save snapshot", "saved.flameline");
    await editor.command("View: Close All Editors");
    await editor.command("Flameline: Clear Comparison");
    await rm(folder.path("profiles"), { recursive: true });
    await editor.open("saved.flameline");
    await expect.poll(() => editor.graph.hueOf("bestDiscount")).toBe("red");
    expect((await editor.graph.frame("priceOrder")).label).toMatch(/\d m?s$/);
    await editor.webview.getByRole("button", { name: "Table" }).click();
    expect(await editor.webview.getByRole("textbox", { name: "Search functions" }).inputValue()).toBe("");
  });

  test("the view and the selection survive hiding the tab behind other profilers' files", async () => {
    const { editor } = window;
    await editor.graph.click("bestDiscount", ["Shift"]);
    await expect.poll(() => editor.graph.selected()).toContain("bestDiscount");
    await editor.open("pyspy.speedscope.json");
    await editor.graph.frame("summarize");
    await editor.open("pyinstrument.speedscope.json");
    await editor.graph.frame("parse_all");
    await editor.open("saved.flameline");
    await expect.poll(() => editor.graph.selected()).toContain("bestDiscount");
  });

  test("another profile offers to become the current side", async () => {
    const { editor } = window;
    await editor.open("pyspy.speedscope.json");
    await editor.webview.getByRole("button", { name: "Use as current" }).click();
    await editor.expectStatus("pyspy.speedscope.json");
  });

  test("a broken file gives its name and the cause, and opens as text", async () => {
    const { editor } = window;
    await editor.open("broken.speedscope.json");
    await editor.webview.getByText(/broken\.speedscope\.json: .*end/).waitFor();
    await editor.webview.getByRole("button", { name: "Open as text" }).click();
    await editor.page.locator(".view-line", { hasText: "$schema" }).waitFor();
  });
});
