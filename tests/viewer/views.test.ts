/** What each view of a single profile draws, and how it looks. Diff has a file of its own. */
import { expect, test } from "vitest";
import { describeViewer } from "./harness";
import { PROGRAM, recorded, sketch } from "./harness/profiles";

describeViewer("the views", (open) => {
  test("Aggregated merges call paths, either way up, and lights the path under the pointer", async () => {
    const { page, graph } = await open({ current: sketch(PROGRAM) });
    await expect
      .poll(() => graph.rows())
      .toEqual(["all 100", "main 95, idle 5", "parse 60, print 35", "lex 40, lex 5"]);

    await graph.hover("print");
    await expect.poll(() => graph.names((frame) => !frame.dimmed)).toEqual(["all", "main", "print", "lex"]);
    expect(await page.getByRole("tooltip").innerText()).toMatch(
      /print\s+Inclusive\s+35 ms\s+35.0%\s+Self\s+30 ms/,
    );

    await page.getByRole("button", { name: "Bottom-up" }).click();
    await expect.poll(async () => (await graph.rows())[1]).toBe("lex 45, print 30, parse 20, idle 5");
    expect(await page.getByLabel("Status").innerText()).toContain("Aggregated, bottom-up");
  });

  test("a chain folds into one bar, and its badge unfolds it in place", async () => {
    const { graph } = await open({ current: "a;b;c;fork;x 60\na;b;c;fork;y 40\n" });
    const folded = ["all 100", "a (3) 100", "fork 100", "x 60, y 40"];
    await expect.poll(() => graph.rows()).toEqual(folded);
    const bar = await graph.frame("a");
    expect(bar.label).toContain("(3) a … c");
    await graph.canvas.click({ position: { x: 12, y: bar.point.y } });
    await expect.poll(() => graph.names()).toEqual(["all", "a", "b", "c", "fork", "x", "y"]);
    await graph.press("f");
    await expect.poll(() => graph.rows()).toEqual(folded);
  });

  test("Timeline keeps the order of time, and its span crops it and feeds Aggregated", async () => {
    const { page, graph } = await open({ current: sketch(PROGRAM) });
    await graph.show("Timeline");
    await expect.poll(async () => (await graph.rows())[2]).toBe("parse 30, print 30, parse 30, print 5");
    await graph.hover("lex");
    await expect.poll(() => graph.names((frame) => !frame.dimmed)).toEqual(["lex", "lex", "lex"]);

    // Along the axis, from 40 ms to 80 ms.
    await graph.drag({ x: 400, y: 10 }, { x: 800, y: 10 });
    await page.getByRole("button", { name: "Crop" }).click();
    await expect.poll(async () => (await graph.rows())[2]).toBe("print 50, parse 50");
    await page.getByRole("button", { name: "Aggregate", exact: true }).click();
    await expect.poll(() => graph.rows()).toEqual(["all 100", "main 100", "parse 50, print 50", "lex 25"]);
    expect((await graph.frame("all")).label).toBe("all 40 ms");
    await page.getByRole("button", { name: "Clear the span" }).click();
    await expect.poll(async () => (await graph.frame("all")).label).toBe("all 100 ms");
  });

  test("Timeline draws a metric series above the calls, on the same axis", async () => {
    const event = { pid: 1, tid: 1 };
    const traceEvents = [
      { ...event, ph: "X", name: "work", ts: 0, dur: 100_000 },
      { ...event, ph: "C", name: "queue", ts: 0, args: { length: 0 } },
      { ...event, ph: "C", name: "queue", ts: 50_000, args: { length: 9 } },
    ];
    const { graph } = await open({ current: JSON.stringify({ traceEvents }) });
    await graph.show("Timeline");
    await graph.frame("work");
    const background = await graph.pixel({ x: 500, y: 400 });
    expect(await graph.pixel({ x: 480, y: 50 })).toEqual(background);
    expect(await graph.pixel({ x: 520, y: 50 })).not.toEqual(background);
  });

  test("threads are lanes that the keys step through, and the selector picks one", async () => {
    const { page, graph } = await open({ current: sketch("paint 25", "load 100") });
    await graph.show("Timeline");
    await expect.poll(() => graph.rows()).toEqual(["thread 1 100", "load 100", "thread 0 100", "paint 25"]);
    await graph.press("]");
    await expect.poll(() => graph.selected()).toEqual(["thread 0"]);
    await page.getByRole("combobox", { name: "Current thread" }).selectOption("0");
    await expect.poll(() => graph.rows()).toEqual(["thread 0 100", "paint 100"]);
  });

  test("a heap profile has value types to choose from, and no Timeline", async () => {
    const { page, graph } = await open({ current: recorded("go/profiles/after.heap.pb.gz") });
    await page.getByRole("combobox", { name: "Value type" }).selectOption("alloc_space");
    await expect.poll(async () => (await graph.frame("all")).label).toMatch(/^all [\d,.]+ [MG]iB$/);
    await page.getByRole("combobox", { name: "Value type" }).selectOption("alloc_objects");
    await expect.poll(async () => (await graph.frame("all")).label).toMatch(/^all [\d,]+$/);
    const views = page.getByRole("group", { name: "View" }).getByRole("button");
    expect(await views.allInnerTexts()).toEqual(["Aggregated", "Sandwich", "Radial"]);
  });

  test("Sandwich puts callers above callees, re-centres on a click, and goes back", async () => {
    const { graph } = await open({ current: sketch(PROGRAM) });
    await graph.show("Sandwich");
    const onLex = ["main 89, main 11", "parse 89, print 11", "lex 100"];
    await expect.poll(() => graph.rows()).toEqual(onLex);
    await graph.hover("main");
    await expect.poll(() => graph.names((frame) => !frame.dimmed)).toEqual(["main", "main"]);
    await graph.click("parse");
    await expect.poll(() => graph.rows()).toEqual(["main 100", "parse 100", "lex 67"]);
    await graph.press("Backspace");
    await expect.poll(() => graph.rows()).toEqual(onLex);
  });

  test("Radial has rings and no minimap, zooms on a click, and out on the centre", async () => {
    const { page, graph } = await open({ current: sketch(PROGRAM) });
    await graph.show("Radial");
    const all = ["all", "idle", "lex", "lex", "main", "parse", "print"];
    await expect.poll(async () => (await graph.names()).sort()).toEqual(all);
    expect(await page.locator("canvas").count()).toBe(1);
    await graph.click("parse");
    await expect.poll(() => graph.names()).toEqual(["parse", "lex"]);
    await graph.canvas.click();
    await expect.poll(async () => (await graph.names()).sort()).toEqual(all);
  });

  test("Only my code folds the runtime away, and a frame leads to its line", async () => {
    const current = recorded("node/profiles/after.noinline.cpuprofile");
    const { tab, page, graph } = await open({ current, source: "node/after" });
    await graph.press("Shift+F");
    await graph.frame("Module._compile");
    await page.getByRole("button", { name: "Only my code" }).click();
    await expect.poll(() => graph.names((frame) => frame.name.startsWith("Module."))).toEqual([]);
    await graph.click("bestDiscount", ["ControlOrMeta"]);
    await expect.poll(() => tab.opened).toEqual(["pricing.js:31"]);
    await graph.doubleClick("priceOrder");
    await expect.poll(() => tab.opened).toEqual(["pricing.js:31", "pricing.js:47"]);
  });

  test.each([1.5, 2])("at a pixel ratio of %d, gaps are sharp and follow the theme", async (ratio) => {
    const current = sketch("a|one.js|1 500\nb|two.js|1 489\nnarrow|two.js|2 10\nunseen|two.js|3 1");
    const viewport = { width: 500, height: 400 };
    const { tab, page, graph } = await open({ current, deviceScaleFactor: ratio, viewport });
    await expect.poll(() => graph.names()).toEqual(["all", "a", "b", "narrow"]);
    expect((await graph.frame("narrow")).label).toBe("");
    expect(await graph.canvas.evaluate((canvas: HTMLCanvasElement) => canvas.width)).toBe(500 * ratio);
    expect(await page.evaluate(() => document.body.scrollWidth)).toBe(500);

    const { y } = (await graph.frame("a")).point;
    for (const [theme, level] of [
      ["light", 255],
      ["contrast", 0],
      ["dark", 31],
    ] as const) {
      await tab.setTheme(theme);
      await expect.poll(() => graph.pixel({ x: 249.4, y })).toEqual([level, level, level]);
      expect(await graph.pixel({ x: 248.2, y })).toEqual(await graph.pixel({ x: 200, y }));
      expect(await graph.pixel({ x: 250.1, y })).toEqual(await graph.pixel({ x: 400, y }));
      expect(await graph.pixel({ x: 200, y })).not.toEqual(await graph.pixel({ x: 400, y }));
    }
    await graph.press("l");
    await expect
      .poll(() => page.getByRole("list", { name: "Legend" }).getByRole("listitem").allInnerTexts())
      .toEqual(["one.js", "two.js", "no module"]);
  });
});
