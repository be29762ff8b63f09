/** The Diff view, the function table, and what a comparison says of itself. */
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { describeViewer } from "./harness";
import { recorded } from "./harness/profiles";

/** 100,000 samples a side. In points: slower +30, gone -20, faster -15, fresh +5, same 0. */
const SIDES = {
  baseline: "main;slower 10000\nmain;faster 40000\nmain;gone 20000\nmain;same 30000\n",
  current: "main;slower 40000\nmain;faster 25000\nmain;fresh 5000\nmain;same 30000\n",
};

function tableOf(page: Page) {
  const rows = page.getByRole("grid").getByRole("rowgroup").getByRole("row");
  return { rows, names: () => rows.locator(".name > span:nth-child(2)").allInnerTexts() };
}

describeViewer("a comparison", (open) => {
  test("Diff is red for more, blue for less and grey for neither, at the chosen widths", async () => {
    const { page, graph } = await open(SIDES);
    const leaves = async () => (await graph.rows())[2];
    await expect.poll(leaves).toBe("faster 33, same 30, slower 25, gone 10, fresh 3");
    const hues = await Promise.all(["slower", "faster", "same"].map((name) => graph.hueOf(name)));
    expect(hues).toEqual(["red", "blue", "grey"]);
    expect((await graph.frame("slower")).label).toBe("slower ▲ +30.0%");
    expect(await page.getByRole("img", { name: "Legend" }).innerText()).toMatch(/-10.0%.*\+10.0%/s);
    expect(await page.getByLabel("Status").innerText()).toMatch(/Diff.*before.*after.*exact/s);

    await graph.hover("slower");
    const figures = /10,000\s+10.0%\s+40,000\s+40.0%\s+\+30,000\s+\+30.0 pp/;
    expect(await page.getByRole("tooltip").innerText()).toMatch(figures);
    await graph.click("slower", ["Shift"]);
    const details = await page.getByRole("region", { name: "Selected frame" }).innerText();
    expect(details).toMatch(figures);
    expect(details).toContain("interval");

    await graph.option("Widths", "baseline");
    await expect.poll(leaves).toBe("faster 40, same 30, gone 20, slower 10");
    await graph.option("Widths", "current");
    await expect.poll(leaves).toBe("slower 40, same 30, faster 25, fresh 5");
    await graph.option("Metric", "absolute");
    await expect.poll(async () => (await graph.frame("same")).label).toBe("same 0");
  });

  test("a share that only others moved is quiet, and the sandwich shows which caller grew", async () => {
    const steady = "a;hot 10000\nrest 40000\nmore 40000\n";
    const { page, graph } = await open({
      baseline: `${steady}b;hot 10000\n`,
      current: `${steady}b;hot 110000\n`,
    });
    expect(await graph.hueOf("rest")).toBe("grey");
    expect((await graph.frame("rest")).label).toBe("rest ~ -20.0 pp");
    expect(await page.locator(".headline").innerText()).toContain("hot");
    await graph.show("Sandwich");
    await expect.poll(() => graph.rows()).toEqual(["b 86, a 14", "hot 100"]);
    expect([await graph.hueOf("b"), await graph.hueOf("a")]).toEqual(["red", "grey"]);

    await graph.option("Basis", "self");
    await graph.show("Diff");
    await expect.poll(() => graph.hueOf("b")).toBe("grey");
    expect(await graph.hueOf("hot")).toBe("red");
  });

  test("the table ranks, sorts, filters and searches, and is linked both ways with the graph", async () => {
    const { page, graph } = await open(SIDES);
    const { rows, names } = tableOf(page);
    await page.getByRole("button", { name: "Table" }).click();
    // `gone` and `fresh` are one change of their caller, as large as that of `faster`.
    await expect.poll(async () => (await names()).slice(0, 4)).toEqual(["slower", "faster", "gone", "fresh"]);
    expect(await rows.first().innerText()).toMatch(/▲ \+30.0%.*\+30,000\s+\+30.0 pp\s+increased/s);

    await rows.filter({ hasText: "faster" }).click();
    await expect.poll(() => graph.selected()).toEqual(["faster"]);
    await page.keyboard.press("ArrowDown");
    await expect.poll(() => graph.selected()).toEqual(["gone"]);
    await graph.click("slower", ["Shift"]);
    await expect.poll(() => page.getByRole("row", { selected: true }).innerText()).toContain("slower");

    await page.getByRole("button", { name: "Function", exact: true }).click();
    await expect.poll(names).toEqual(["faster", "fresh", "gone", "main", "same", "slower"]);
    const filters = {
      increased: ["slower"],
      decreased: ["faster", "gone"],
      newly: ["fresh"],
      noLonger: ["gone"],
    };
    for (const [filter, expected] of Object.entries(filters)) {
      await page.getByRole("combobox", { name: "Filter" }).selectOption(filter);
      await expect.poll(names).toEqual(expected);
    }
    await page.getByRole("combobox", { name: "Filter" }).selectOption("all");
    await page.getByLabel("Search functions").fill("er$");
    await expect.poll(names).toEqual(["faster", "slower"]);
  });

  test("after a real edit, what moved is paired unless the user says exact, and the table leads to the source", async () => {
    const { tab, page, graph } = await open({
      baseline: recorded("node/profiles/before.noinline.cpuprofile"),
      current: recorded("node/profiles/after.noinline.cpuprofile"),
      source: "node/after",
    });
    const orders = () => graph.names((frame) => frame.name === "priceOrder");
    await expect.poll(orders).toHaveLength(1);
    expect(await page.locator(".banner.moved").count()).toBe(0);
    await graph.option("Matching", "exact");
    await expect.poll(orders).toHaveLength(2);
    expect(await graph.hueOf("priceOrder")).toBe("grey");
    expect(await page.locator(".banner.moved").innerText()).toMatch(/moved.*\d\.\d%/);
    await page.getByRole("button", { name: "Follow moved functions" }).click();
    await expect.poll(orders).toHaveLength(1);
    expect(await graph.hueOf("bestDiscount")).toBe("red");
    expect(await page.locator(".banner.moved").count()).toBe(0);
    expect(await page.getByLabel("Status").innerText()).toContain("match: follow");

    await graph.press("t");
    const row = tableOf(page).rows.filter({ hasText: "bestDiscount" });
    expect(await row.innerText()).toContain("pricing.js:31 ← pricing.js:27");
    await row.click({ modifiers: ["ControlOrMeta"] });
    await expect.poll(() => tab.opened).toEqual(["pricing.js:31"]);
  });

  test("warnings and unattributed weight are in sight, and exports are asked of the editor", async () => {
    const { tab, page, graph } = await open({ baseline: "f 10\n", current: "f 10\n 5\n" });
    expect(await page.getByLabel("Status").innerText()).toContain("5 unattributed");
    expect(await page.locator(".warnings").innerText()).toMatch(/file|unit/);
    await graph.option("Widths", "current");
    for (const item of ["JSON", "CSV", "SVG", "snapshot"]) {
      await graph.menu(item);
    }
    await expect
      .poll(() => tab.told)
      .toEqual([
        { type: "export", format: "json" },
        { type: "export", format: "csv" },
        { type: "export", format: "svg", picture: expect.objectContaining({}) as unknown },
        { type: "action", action: "saveSnapshot" },
      ]);
  });
});
