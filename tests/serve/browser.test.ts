/** `flameline serve` in Chromium. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { RECORDED, ROOT } from "../../scripts/lib/paths";
import { flamelineBinary } from "../../scripts/lib/tools";
import { skipWithoutChromium } from "../support/browser";
import type { Graph } from "../support/graph";
import { profile, serve, workspace } from "../support/workspace";
import { browsing } from "./support";

describe.skipIf(skipWithoutChromium("the tests of serve"))("flameline serve", () => {
  const visit = browsing();

  test("all five views draw a real recording, in the system's theme", async () => {
    const sides = ["before", "after"].map((side) => `../profiles/${side}.noinline.cpuprofile`);
    const { page, graph } = await visit((await serve(path.join(RECORDED, "node", "after"), ...sides)).url);
    expect(await graph.hueOf("bestDiscount")).toBe("red");
    for (const view of ["Aggregated", "Timeline", "Sandwich", "Radial", "Diff"]) {
      await graph.show(view);
      expect((await graph.frames()).length, view).toBeGreaterThan(1);
    }
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(31, 31, 31)");
    await page.emulateMedia({ colorScheme: "light" });
    await expect.poll(background).toBe("rgb(255, 255, 255)");
  });

  test("it follows a rewritten file, keeps the last good result, and says when the server has gone", async () => {
    const root = await workspace();
    const { url, stop } = await serve(root, "after");
    const { page, graph } = await visit(url);
    await expect.poll(() => graph.rows()).toContain("parse 60, render 40");
    await writeFile(path.join(root, "after"), profile(18_000));
    await expect.poll(() => graph.rows()).toContain("parse 75, render 25");
    await writeFile(path.join(root, "after"), "{");
    await page.getByText("Showing the last good result").waitFor();
    stop();
    await page.getByText("no longer running").waitFor();
  });

  test("the address holds the view and the focus, so reload, Back and a bookmark work", async () => {
    const { url } = await serve(await workspace(), "before", "after");
    const { page, graph } = await visit(url);
    const isOnParse = async (shown: Graph) => (await shown.rows()).includes("parse 100");
    await graph.show("Aggregated");
    await graph.click("parse");
    await page.waitForURL(/#view=aggregated&focus=/);
    const bookmark = await visit(page.url());
    await expect.poll(() => isOnParse(bookmark.graph)).toBe(true);
    await page.reload();
    await expect.poll(() => isOnParse(graph)).toBe(true);
    await page.goBack();
    await expect.poll(() => graph.rows()).toContain("parse 60, render 40");
    await page.goBack();
    await page.locator('canvas[aria-label^="Diff"]').waitFor();
    await page.goForward();
    await page.locator('canvas[aria-label^="Aggregated"]').waitFor();
  });

  test("a frame opens its function with its hint, and a link to the editor", async () => {
    const root = await workspace();
    const { page, graph } = await visit((await serve(root, "before", "after")).url);
    await graph.click("parse", ["ControlOrMeta"]);
    const source = page.getByRole("complementary", { name: "Source" });
    await source.getByText("return sorted(words)  # <b>bold</b>").waitFor();
    // From 40% to 60%.
    expect(await source.innerText()).toMatch(/▲.*\+20\.0 pp/);
    expect(await source.innerText()).not.toContain("def render");
    const link = source.getByRole("link", { name: "app.py:1" });
    expect(await link.getAttribute("href")).toBe(`vscode://file${root}/app.py:1`);
    await source.getByLabel("Editor for links").selectOption("Zed");
    await expect.poll(() => link.getAttribute("href")).toMatch(/^zed:/);
    await graph.click("render");
    await source.getByText("def render(rows):").waitFor();
  });

  test("filters change the graph, and nothing is written to the workspace", async () => {
    const root = await workspace();
    const { page, graph } = await visit((await serve(root, "after", "--ignore", "render")).url);
    await graph.frame("parse");
    expect(await graph.names()).not.toContain("render");
    // 9,000 of the whole 15,000.
    await graph.hover("parse");
    await expect.poll(() => page.getByRole("tooltip").innerText()).toContain("60.0%");
    await page.getByLabel("Focus").fill("(");
    await page.keyboard.press("Enter");
    await page.getByText("is not a regular expression").waitFor();
    await page.getByRole("button", { name: "Remove the filters" }).click();
    await graph.canvas.click({ button: "right", position: (await graph.frame("render")).point });
    await page.getByText("Keep only stacks with this function").click();
    await expect.poll(() => graph.names()).not.toContain("parse");
    expect(await page.getByLabel("Focus").inputValue()).toBe("^render$");
    await graph.option("Matching", "name-file");
    await page.getByRole("button", { name: "match: name-file" }).waitFor();
    expect(existsSync(path.join(root, "flameline.toml"))).toBe(false);
  });

  test("the priced diff is a view of its own, which a reload keeps", async () => {
    const demo = path.join(ROOT, "fixtures", "demo");
    const { page } = await visit((await serve(demo)).url);
    await page.getByRole("button", { name: "Edits" }).click();
    await page.waitForURL(/view=edits/);
    await page.reload();
    const edits = page.getByRole("main", { name: "Edits" });
    expect(await edits.locator(".added").first().innerText()).toMatch(
      /9\s+\+\s+const changes = .*0 → \d+ ms/s,
    );
    const link = edits.getByRole("link", { name: "src/labels.js:9" });
    expect(await link.getAttribute("href")).toMatch(/^vscode:\/\/file\/.*\/demo\/src\/labels\.js:9$/);
  });

  test("exports download, as the command line writes them", async () => {
    const root = await workspace();
    const { page, graph } = await visit((await serve(root, "before", "after")).url);
    const saved = async (item: string) => {
      const [download] = await Promise.all([page.waitForEvent("download"), graph.menu(item)]);
      await download.saveAs(path.join(root, download.suggestedFilename()));
      return readFile(path.join(root, download.suggestedFilename()), "utf8");
    };
    const printed = (...args: string[]) =>
      execFileSync(flamelineBinary(), args, { cwd: root, encoding: "utf8" });
    expect(await saved("Export JSON")).toBe(printed("delta", "before", "after", "--json"));
    expect(await saved("Export SVG")).toContain("<svg");
    await saved("Save snapshot");
    expect(await saved("Export CSV")).toBe(printed("delta", "comparison.flameline", "--csv"));
  });
});
