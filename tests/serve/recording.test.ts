/** A recording in the browser: its pages, keys and address, in wide and narrow windows. */
import { readFile } from "node:fs/promises";
import type { Locator } from "playwright-core";
import { describe, expect, test } from "vitest";
import { skipWithoutChromium } from "../support/browser";
import { copyDemoSource, putRecording, RECORDINGS } from "../support/demo";
import { serve, workspace } from "../support/workspace";
import { browsing } from "./support";

async function serveDemo(...args: string[]) {
  const root = await workspace();
  await copyDemoSource(root);
  await putRecording(root, RECORDINGS.measured);
  return { root, ...(await serve(root, ...args)) };
}

/** The texts that are cut short, or lie outside the window or under something else. */
function outOfSight(elements: Locator): Promise<(string | null)[]> {
  return elements.evaluateAll((all) =>
    all
      .filter((element) => {
        const { left, right, top, height, width } = element.getBoundingClientRect();
        const isOnTop = (x: number) => element.contains(document.elementFromPoint(x, top + height / 2));
        return (
          width > 0 &&
          (element.scrollWidth > element.clientWidth + 1 || !isOnTop(left + 1) || !isOnTop(right - 1))
        );
      })
      .map((element) => element.textContent),
  );
}

describe.skipIf(skipWithoutChromium("the tests of a served recording"))("a recording in the browser", () => {
  const visit = browsing();

  test.each([[[]], [[".flameline/runs"]]])(
    "a new recording takes the place of the last, with the arguments %j",
    async (args) => {
      const { root, url } = await serveDemo(...args);
      const { graph } = await visit(url);
      await expect.poll(() => graph.headline()).toMatch(/slower.*explains it\.$/);
      await putRecording(root, RECORDINGS.estimated);
      await expect.poll(() => graph.headline()).toContain("Estimated from profiles");
    },
  );

  test.each([700, 960, 1400])("at %i pixels nothing is cut or covered", async (width) => {
    const { page, graph } = await visit((await serveDemo()).url, width);
    await page.getByRole("button", { name: "countStops" }).click();
    await page.locator(".details .weights").waitFor();
    await graph.press("T");
    const cells = page.locator('.grid [role="rowgroup"] > :nth-child(-n + 2) > :is(.name, .number)');
    await cells.first().waitFor();
    expect(
      await outOfSight(cells.locator("xpath=descendant-or-self::*[not(contains(@class, 'bar'))]")),
    ).toEqual([]);
    expect(await outOfSight(page.locator(".weights td"))).toEqual([]);
    await graph.press("O");
    await page.getByRole("complementary", { name: "Source" }).waitFor();
    expect(await outOfSight(page.locator(".toolbar button"))).toEqual([]);
    await graph.press("6");
    await page.locator(".hunk").waitFor();
    expect(await outOfSight(page.locator(".hunk .hint"))).toEqual([]);
  });

  test("keys reach the filter, the source and the edits, where only what applies is offered", async () => {
    const { page, graph } = await visit((await serveDemo()).url);
    await page.getByRole("button", { name: "countStops" }).dblclick();
    const source = page.getByRole("complementary", { name: "Source" });
    await source.waitFor();
    await page.keyboard.press("Escape");
    await source.waitFor({ state: "hidden" });

    await page.keyboard.press("6");
    await page.getByRole("main", { name: "Edits" }).waitFor();
    for (const name of ["Table", "Search", "Bottom-up"])
      expect(await page.getByRole("button", { name }).count()).toBe(0);

    await page.keyboard.press("4");
    await page.keyboard.press("y");
    await page.keyboard.type("countStops\n");
    await page.waitForURL(/keep=countStops/);
    await expect.poll(() => graph.names((frame) => frame.name === "shortestPath")).toEqual([]);
  });

  test("the address holds the timeline's zoom and the filters, and Back takes a filter away", async () => {
    const [first, second] = [await serveDemo(), await serveDemo()];
    const { page, graph } = await visit(first.url);
    await graph.show("Timeline");
    await graph.press("y");
    await page.keyboard.press("Tab");
    await page.keyboard.type("countStops\n");
    await page.waitForURL(/drop=countStops/);
    await page.keyboard.press("Escape");
    await graph.press("+", "+");
    await page.waitForURL(/zoom=0.375_0.625/);
    const bookmark = await visit(second.url + new URL(page.url()).hash);
    await expect.poll(() => bookmark.page.getByLabel("Ignore").inputValue()).toBe("countStops");
    await expect.poll(() => bookmark.graph.rows()).toEqual(await graph.rows());
    await page.goBack();
    await expect
      .poll(() =>
        page.locator(".filters input").evaluateAll((all) => all.some((it) => (it as HTMLInputElement).value)),
      )
      .toBe(false);
  });

  test("Radial exports rings", async () => {
    const { page, graph } = await visit((await serveDemo()).url);
    await graph.show("Radial");
    const [download] = await Promise.all([page.waitForEvent("download"), graph.menu("Export SVG…")]);
    const svg = await readFile(await download.path(), "utf8");
    expect(svg).toMatch(/<title>countStops [^<]*<\/title><path d="M[^"]*A/);
    expect(svg.match(/<rect/g)).toHaveLength(1);
  });

  test("a request to a server that has stopped says so", async () => {
    const { url, stop } = await serveDemo();
    const { page, graph } = await visit(url);
    await graph.frames();
    stop();
    await page.getByText("no longer running").waitFor();
    await graph.menu("Export CSV…");
    await expect.poll(() => page.getByText("no longer running").count()).toBe(2);
  });
});
