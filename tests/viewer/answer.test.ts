/** The answer comes first, and every panel agrees with the graph. */
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { describeViewer } from "./harness";
import { PROGRAM, recorded, sketch } from "./harness/profiles";

const HALF_WIDTH = { width: 480, height: 700 };
const DEEP = Array.from({ length: 60 }, (_, depth) => `f${depth}`).join(";");

const rowsOf = (page: Page) => page.getByRole("grid").getByRole("rowgroup").getByRole("row");

describeViewer("the answer", (open) => {
  test("a deep, narrow culprit opens in view with its name, and the headline selects it", async () => {
    const side = (weight: number) => `${DEEP};culprit ${weight}\n${DEEP};a 40000\nb 50000\n`;
    const { page, graph } = await open({ baseline: side(1000), current: side(5000), viewport: HALF_WIDTH });
    await expect.poll(async () => (await graph.frame("culprit")).label).toContain("culprit");
    await page.locator(".headline").getByRole("button", { name: "culprit" }).click();
    await expect.poll(() => graph.selected()).toEqual(["culprit"]);
    expect((await page.locator(".toolbar").boundingBox())?.height).toBeLessThan(40);
  });

  test("Node's loader is one row", async () => {
    const { graph } = await open({
      baseline: recorded("node/profiles/before.noinline.cpuprofile"),
      current: recorded("node/profiles/after-samelines.noinline.cpuprofile"),
    });
    await graph.frame("bestDiscount");
    const loader = (await graph.frames()).find((frame) => frame.row === 1);
    expect(loader?.folded).toBeGreaterThanOrEqual(6);
    expect(await graph.names((frame) => frame.row === 3)).toContain("main");
  });

  test("at half width a row shows the function's own name, its tag and its change", async () => {
    const name = "example.com/shop/internal/search/ranking.(*Index).Rank";
    const { page, graph } = await open({
      baseline: "main 10000\nrest 10000\n",
      current: `main 10000\nrest 10000\nmain;${name} 10000\n`,
      viewport: HALF_WIDTH,
    });
    await graph.press("t");
    const row = rowsOf(page).filter({ hasText: "Rank" });
    await row.click();
    const parts = [
      row.locator(".own"),
      row.locator(".tag"),
      row.locator(".cost"),
      page.locator(".details header .own"),
    ];
    expect(await Promise.all(parts.map((part) => part.innerText()))).toEqual([
      "Rank",
      "new",
      "▲ +50.0%",
      "Rank",
    ]);
    for (const part of parts) {
      const isWhole = (it: Element) =>
        it.scrollWidth <= it.clientWidth && it.getBoundingClientRect().right <= innerWidth;
      expect(await part.evaluate(isWhole)).toBe(true);
    }
  });

  test("the table follows a span", async () => {
    const { page, graph } = await open({ current: sketch(PROGRAM) });
    await graph.show("Timeline");
    await graph.press("t");
    await graph.drag({ x: 400, y: 10 }, { x: 800, y: 10 });
    const names = () => rowsOf(page).locator(".name").allInnerTexts();
    await expect.poll(names).toEqual(["print", "lex", "parse", "main"]);
    expect(await rowsOf(page).first().innerText()).toMatch(/20 ms\s+50.0%/);
  });

  test("the table's basis leaves the graph's colours alone", async () => {
    const side = (weight: number) => `a;hot ${weight}\nrest 40000\nmore 40000\n`;
    const { page, graph } = await open({ baseline: side(10_000), current: side(60_000) });
    await graph.press("t");
    for (const [basis, weight] of [
      ["inclusive", "60,000"],
      ["self", "0"],
    ] as const) {
      await page.getByRole("combobox", { name: "Weight in the table" }).selectOption(basis);
      const cell = rowsOf(page)
        .filter({ has: page.getByText("a", { exact: true }) })
        .locator(".current");
      await expect.poll(async () => (await cell.innerText()).split(/\s/)[0]).toBe(weight);
      expect(await graph.hueOf("a")).toBe("red");
    }
  });

  test("the selectors offer only what compares, under names that differ", async () => {
    const side = sketch("first 10", "second 10", "heap 10")
      .replace(/(thread 2","unit":")\w+/, "$1bytes")
      .replace(/thread [01]/g, "worker");
    const { page, graph } = await open({ baseline: side, current: side });
    const list = (name: string) => page.getByLabel("Status").getByRole("combobox", { name });
    const options = (name: string) => list(name).locator("option").allTextContents();
    await list("Current thread").selectOption("0");
    await expect.poll(() => graph.rows()).toEqual(["all 100", "first 100"]);
    expect(await options("Baseline thread")).toEqual(["all threads", "worker #1", "worker #2"]);
    await list("Baseline thread").selectOption("1");
    await expect.poll(async () => (await graph.rows())[1]).toBe("first 50, second 50");
    await list("Current thread").selectOption("2");
    await expect.poll(() => graph.rows()).toEqual(["all 100", "heap 100"]);
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  test("the selection stays in sight in every view, and Radial keeps its rings whole", async () => {
    const { graph } = await open({ current: sketch(`${DEEP};leaf 10\n${DEEP} 10\nother;x 80`) });
    await graph.press("/");
    await graph.canvas.page().getByLabel("Search frames").fill("leaf");
    await graph.canvas.page().keyboard.press("Enter");
    await expect.poll(() => graph.selected()).toEqual(["leaf"]);
    for (const view of ["Timeline", "Radial"]) {
      await graph.show(view);
      await expect.poll(() => graph.selected()).toEqual(["leaf"]);
    }
    await expect.poll(() => graph.names()).toEqual(["f58", "f59", "leaf"]);
  });

  test("the sandwich of a function that vanished offers the other side", async () => {
    const { page, graph } = await open({
      baseline: "main;gone 5000\nmain;a 5000\n",
      current: "main;a 5000\n",
    });
    await graph.click("gone", ["Shift"]);
    await expect.poll(() => graph.selected()).toEqual(["gone"]);
    await graph.show("Sandwich");
    await graph.option("Widths", "current");
    expect(await page.locator(".emptiness").innerText()).toContain("no samples in the current side");
    await page.getByRole("button", { name: "Show both sides" }).click();
    await graph.frame("gone");
  });
});
