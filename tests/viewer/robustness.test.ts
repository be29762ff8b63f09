/** Reloads, broken and empty files, hostile names, and profiles far larger than the screen. */
import { expect, test } from "vitest";
import { describeViewer } from "./harness";
import { PROGRAM, sketch } from "./harness/profiles";

describeViewer("robustness", (open) => {
  test("view, zoom and selection survive hiding the tab, a new recording and a broken one", async () => {
    const { page, graph, rewrite } = await open({ current: sketch(PROGRAM) });
    await graph.press("b");
    await expect.poll(async () => (await graph.rows())[1]).toContain("lex 45");
    await graph.click("lex");
    const zoomed = ["all 100", "lex 100", "parse 89, print 11", "main 89, main 11"];
    await expect.poll(() => graph.rows()).toEqual(zoomed);
    await page.reload();
    await expect.poll(() => graph.rows()).toEqual(zoomed);
    await expect.poll(() => graph.selected()).toEqual(["lex"]);

    // `lex` is no longer the heaviest, and `main` has moved.
    await rewrite(sketch("idle 60\nmain|main.js|9;parse;lex 10\nmain|main.js|9;print;lex 30"));
    const next = ["all 100", "lex 100", "print 75, parse 25", "main 75, main 25"];
    await expect.poll(() => graph.rows()).toEqual(next);
    await expect.poll(() => graph.selected()).toEqual(["lex"]);

    await rewrite(sketch(PROGRAM).slice(0, 200));
    expect(await page.getByRole("alert").innerText()).toMatch(/last good result.*after/);
    expect(await graph.rows()).toEqual(next);
  });

  test("a span keeps its place when the next recording's clock starts elsewhere", async () => {
    const trace = (ts: number, last: string) =>
      JSON.stringify(
        ["first", last].map((name, index) => ({
          ph: "X",
          pid: 1,
          tid: 1,
          name,
          ts: ts + index * 500,
          dur: 500,
        })),
      );
    const { graph, rewrite } = await open({ current: trace(0, "second") });
    await graph.show("Timeline");
    await graph.click("second", ["Shift"]);
    await expect.poll(() => graph.selected()).toEqual(["second"]);
    await graph.press("x", "1");
    await expect.poll(() => graph.names()).toEqual(["all", "second"]);
    await rewrite(trace(9_000_000, "other"));
    await expect.poll(() => graph.names()).toEqual(["all", "other"]);
  });

  test("errors, loading and emptiness each say what is going on", async () => {
    const { tab, page, graph, rewrite } = await open({ current: sketch(PROGRAM).slice(0, 200) });
    expect(await page.getByRole("alert").innerText()).toMatch(/could not open after.*profiles.after: /s);
    await page.getByRole("button", { name: "Open as text" }).click();

    await rewrite(sketch("library 1"));
    await graph.frame("library");
    await graph.press("m");
    await page.getByText("No frame here comes from this workspace.").waitFor();
    await page.getByRole("button", { name: "Show all code" }).click();
    await graph.frame("library");

    tab.pretend({ generation: null, loading: { message: "Reading after", fraction: 0.4 } });
    await page.getByRole("heading", { name: "Reading after" }).waitFor();
    expect(await page.getByRole("progressbar").getAttribute("aria-valuenow")).toBe("40");
    await page.getByRole("button", { name: "Cancel" }).click();
    await expect
      .poll(() => tab.told)
      .toEqual(["openAsText", "cancel"].map((action) => ({ type: "action", action })));
  });

  test("names that are markup stay text everywhere", async () => {
    const name = `<img src=x onerror="document.title='run'"></div><b>\`<i>\``;
    const side = (weight: number) => sketch(`${name}|<b>.js|1;${name} ${weight}\nother 1000`);
    const { page, graph } = await open({ baseline: side(1000), current: side(9000) });
    await graph.click(name, ["Shift"]);
    await page.getByRole("region", { name: "Selected frame" }).waitFor();
    await graph.press("t");
    await page.getByRole("gridcell", { name }).first().waitFor();
    await graph.hover(name);
    expect(await page.getByRole("tooltip").innerText()).toContain(name);
    expect(await page.getByRole("region", { name: "Selected frame" }).innerText()).toContain(name);
    expect(await page.locator("img, b, i").count()).toBe(0);
    expect(await page.title()).toBe("Flameline");
  });

  test("a stack 7,000 deep is drawn a screenful at a time", async () => {
    const frames = Array.from({ length: 7000 }, (_, depth) => `f${depth + 1}`);
    const { tab, page, graph } = await open({ current: `${frames.join(";")} 1\n` });
    await expect.poll(() => graph.rows()).toEqual(["all 100", "f1 (6999) 100", "f7000 100"]);
    await graph.press("Shift+F");
    await graph.hover("f2");
    await page.mouse.wheel(0, 21 * 3500);
    await expect.poll(async () => (await graph.names())[0]).toBe("f3500");
    await graph.press("End");
    await expect.poll(async () => (await graph.names()).at(-1)).toBe("f7000");
    expect((await graph.names()).length).toBeLessThan(40);
    expect(tab.largestAnswer).toBeLessThan(20_000);

    await graph.click("f6990", ["Shift"]);
    await expect.poll(() => graph.selected()).toEqual(["f6990"]);
    await graph.press("ArrowUp");
    await expect.poll(() => graph.selected()).toEqual(["f6989"]);
  });

  test("a table of 100,000 functions holds only the rows in sight", async () => {
    const lines = Array.from({ length: 100_000 }, (_, rank) => `f${rank} ${100_000 - rank}\n`);
    const { tab, page, graph } = await open({ current: lines.join("") });
    await graph.press("t");
    await page.getByText("100,000 functions").waitFor();
    const grid = page.getByRole("grid");
    await grid.evaluate((element) => element.scrollTo(0, 22 * 50_000));
    await page.getByRole("gridcell", { name: "f50000", exact: true }).waitFor();
    expect(await page.getByRole("row").count()).toBeLessThan(150);
    await grid.press("End");
    await expect.poll(() => graph.selected()).toEqual(["f99999"]);
    expect(await page.getByRole("row", { selected: true }).getAttribute("aria-rowindex")).toBe("100001");
    expect(tab.largestAnswer).toBeLessThan(100_000);
  });
});
