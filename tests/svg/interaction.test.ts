/** The SVG's script in Chromium: hover, zoom and search. */
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { makeScratch, removeScratch } from "../../scripts/lib/scratch";
import { flamelineBinary } from "../../scripts/lib/tools";
import { launchChromium, skipWithoutChromium } from "../support/browser";

/** 100 in all, so with a graph 1,000 px wide each weight is its share, and a tenth of its width. */
const STACKS = `main;parse;walk;walk 30
main;parse;walk 10
main;parse;Lex 20
main;draw;walk 15
main;draw;array5Array3set 5
idle 20
`;
const WHOLE = [
  "all 1000",
  "main 800",
  "parse 600",
  "walk 400",
  "walk 300",
  "(self) 100",
  "Lex 200",
  "draw 200",
  "walk 150",
  "array::Array::set 50",
  "idle 200",
];
const MAGENTA = "rgb(230,0,230)";

describe.skipIf(skipWithoutChromium("the SVG's script"))("an opened SVG", () => {
  let browser: Browser;
  let binary: string;
  let folder: string;
  let page: Page;
  let faults: string[];

  beforeAll(async () => {
    [browser, binary, folder] = [await launchChromium(), flamelineBinary(), await makeScratch()];
  });
  afterAll(async () => {
    await browser.close();
    await removeScratch(folder);
  });
  beforeEach(async () => {
    [page, faults] = [await browser.newPage(), []];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  });
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  function draw(stacks: string, ...options: string[]): string {
    const line = ["svg", "-", "--width", "1020", ...options];
    return execFileSync(binary, line, { input: stacks, encoding: "utf8", cwd: folder, stdio: "pipe" });
  }

  async function open(text: string, name = "graph.svg"): Promise<void> {
    await writeFile(path.join(folder, name), text);
    await page.goto(pathToFileURL(path.join(folder, name)).href);
  }

  function frame(name: string): Locator {
    return page
      .locator("#frames > g")
      .filter({ hasText: `${name} (` })
      .first()
      .locator("rect");
  }

  /** Each frame in sight that `selector` picks, with its width on the screen. */
  function shown(selector = "g"): Promise<string[]> {
    return page.locator(`#frames > ${selector}`).evaluateAll((groups) =>
      groups
        .filter((group) => getComputedStyle(group).display !== "none")
        .map((group) => {
          const name = group.querySelector("title")?.textContent.replace(/ \(\d[^]*/, "");
          return `${name ?? ""} ${Math.round(group.querySelector("rect")?.getBBox().width ?? 0)}`;
        }),
    );
  }

  const lit = () => shown(`g:has(rect[fill="${MAGENTA}"])`);
  const textOf = (id: string) => page.locator(`#${id}`).textContent();
  const labels = () => page.locator("#frames > g:visible > text").allTextContents();

  async function search(pattern: string): Promise<void> {
    page.once("dialog", (dialog) => void dialog.accept(pattern));
    await page.keyboard.press("Control+f");
  }

  it("fills the info bar on hover, with the recorded name", async () => {
    await open(draw(STACKS, "--unit", "ms"));
    await frame("parse").hover();
    expect(await textOf("details")).toBe("parse (60 ms, 60.0%)");
    await frame("array::Array::set").hover();
    expect(await textOf("details")).toBe("array::Array::set (5 ms, 5.0%) · recorded as array5Array3set");
    await page.mouse.move(500, 5);
    expect(await textOf("details")).toBe("");
  });

  it("gives a differential graph's signed deltas on hover", async () => {
    await open(draw("up 10 50\ndown 90 50\n"));
    await frame("down").hover();
    expect(await textOf("details")).toBe("down (50, 50.0%; -40, -40.0 pp, -44.4%; baseline 90)");
  });

  it.each([[[]], [["--inverted"]]])("zooms on a click, fades ancestors and resets %j", async (options) => {
    await open(draw(STACKS, ...options));
    const unzoomed = await labels();
    expect(await shown()).toEqual(WHOLE);
    expect(await page.locator("#unzoom").isVisible()).toBe(false);

    await frame("draw").click();
    expect(await shown()).toEqual([
      "all 1000",
      "main 1000",
      "draw 1000",
      "walk 750",
      "array::Array::set 250",
    ]);
    expect(await shown('g[opacity="0.5"]')).toEqual(["all 1000", "main 1000"]);
    expect(await labels()).toEqual(["all", "main", "draw", "walk", "array::Array::set"]);

    await frame("main").click();
    expect((await shown()).slice(1, 3)).toEqual(["main 1000", "parse 750"]);
    expect(await shown("g[opacity]")).toEqual(["all 1000"]);

    await page.getByText("Reset Zoom", { exact: true }).click();
    expect([await shown(), await shown("g[opacity]"), await labels()]).toEqual([WHOLE, [], unzoomed]);
    expect(await page.locator("#unzoom").isVisible()).toBe(false);
  });

  it("searches by regular expression, and counts nested matches once", async () => {
    await open(draw(STACKS));
    await search("^wa.k$");
    expect(await lit()).toEqual(["walk 400", "walk 300", "walk 150"]);
    expect(await textOf("matched")).toBe("Matched: 55.0%");
    await search("parse|walk|idle");
    expect(await textOf("matched")).toBe("Matched: 95.0%");
    await search("5Array");
    expect(await lit()).toEqual(["array::Array::set 50"]);
    await search("self|all");
    expect([await lit(), await textOf("matched")]).toEqual([[], "Matched: 0.0%"]);
    await search("(");
    expect(await textOf("matched")).toBe("Not a regular expression");
  });

  it("toggles case with Ctrl-I, and has buttons for both", async () => {
    await open(draw(STACKS));
    page.once("dialog", (dialog) => void dialog.accept("lex"));
    await page.locator("#search").click();
    expect(await lit()).toEqual([]);
    await page.keyboard.press("Control+i");
    expect([await lit(), await textOf("matched")]).toEqual([["Lex 200"], "Matched: 20.0%"]);
    await page.locator("#ignorecase").click();
    expect(await lit()).toEqual([]);
  });

  it("keeps a search through a zoom, and Escape undoes one and then the other", async () => {
    await open(draw(STACKS));
    await search("walk");
    await frame("draw").click();
    expect([await lit(), await textOf("matched")]).toEqual([["walk 750"], "Matched: 55.0%"]);
    await page.keyboard.press("Escape");
    expect([await lit(), (await shown()).length]).toEqual([[], 5]);
    await page.keyboard.press("Escape");
    expect(await shown()).toEqual(WHOLE);
  });

  it("cuts labels after a zoom as the picture did", async () => {
    await open(draw("a;example.com/shop/search.Find 12\na;日本語の関数の名前です 8\nb 80\n"));
    const expected = ["all", "b", "a", "search.Find", "日本語の…"];
    expect(await labels()).toEqual(expected);
    await frame("a").click();
    expect(await labels()).toContain("example.com/shop/search.Find");
    await page.keyboard.press("Escape");
    expect(await labels()).toEqual(expected);
  });

  it("works inside an HTML page, where markup in a name stays text too", async () => {
    const name = '</title><img src="x" onerror="throw 1"><script>throw 2</script>]]>';
    await open(`<!doctype html><meta charset="utf-8">${draw(`${name} 1\nother 1\n`)}`, "page.html");
    await frame(name).click();
    expect(await labels()).toEqual(["all", name]);
    expect(await textOf("details")).toBe(`${name} (1, 50.0%)`);
    expect([await page.locator("img").count(), await page.locator("script").count()]).toEqual([0, 1]);
  });
});
