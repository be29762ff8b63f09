/** Zooming, searching, the keyboard, and the controls that come when called. */
import { expect, test } from "vitest";
import { describeViewer } from "./harness";
import { PROGRAM, sketch } from "./harness/profiles";

const WHOLE = ["all 100", "main 95, idle 5", "parse 60, print 35", "lex 40, lex 5"];
const ON_PARSE = ["all 100", "main 100", "parse 100", "lex 67"];

describeViewer("the controls", (open) => {
  const current = sketch(PROGRAM);

  test("a click zooms to a frame and describes it, and Back undoes each zoom", async () => {
    const { page, graph } = await open({ current });
    await graph.click("parse");
    await expect.poll(() => graph.rows()).toEqual(ON_PARSE);
    await graph.click("lex");
    await expect.poll(async () => (await graph.rows())[3]).toBe("lex 100");
    const details = page.getByRole("region", { name: "Selected frame" });
    expect(await details.getByRole("table").innerText()).toMatch(
      /This instance\s+Inclusive\s+40 ms.*All instances\s+Inclusive\s+45 ms/s,
    );
    expect(await details.getByRole("list", { name: "Stack" }).innerText()).toMatch(/lex\s+parse\s+main/);
    await page.getByRole("button", { name: "Back" }).click();
    await expect.poll(() => graph.rows()).toEqual(ON_PARSE);
    await page.getByRole("button", { name: "Reset zoom" }).click();
    await expect.poll(() => graph.rows()).toEqual(WHOLE);
  });

  test("the minimap, a drag, the wheel and a pinch move the camera", async () => {
    const { page, graph } = await open({ current });
    const row = async () => (await graph.rows())[2];
    await graph.frame("main");
    // The minimap lies just above the graph. This takes 30% to 80% of it.
    await graph.drag({ x: 300, y: -25 }, { x: 800, y: -25 });
    await expect.poll(row).toBe("parse 60, print 40");
    await graph.drag({ x: 500, y: 300 }, { x: 700, y: 300 });
    await expect.poll(row).toBe("parse 80, print 20");
    await page.mouse.wheel(400, 0);
    await expect.poll(row).toBe("parse 40, print 60");
    await graph.press("0");
    await expect.poll(() => graph.rows()).toEqual(WHOLE);

    // A pinch is a wheel with Ctrl held. This one magnifies by e^0.3 = 1.35 about the left edge.
    await graph.canvas.hover({ position: { x: 0, y: 300 } });
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -30);
    await expect.poll(row).toBe("parse 81, print 19");
  });

  test("a search dims the rest, counts, steps, and takes an unfinished pattern", async () => {
    const { page, graph } = await open({ current });
    await graph.press("/");
    const [field, outcome] = [page.getByLabel("Search frames"), page.getByRole("search").getByRole("status")];
    await field.fill("^(lex|parse)$");
    await expect.poll(() => graph.names((frame) => !frame.dimmed)).toEqual(["parse", "lex", "lex"]);
    await expect.poll(() => outcome.innerText()).toBe("3 matches · 65.0%");
    await field.press("Enter");
    await expect.poll(() => graph.selected()).toEqual(["parse"]);
    await field.press("Shift+Enter");
    await expect.poll(() => outcome.innerText()).toBe("3 of 3 matches · 65.0%");
    await expect.poll(async () => (await graph.frame("lex", 1)).selected).toBe(true);
    await field.fill("^(lex");
    await expect.poll(() => outcome.innerText()).toBe("No match as plain text");
    expect(await page.getByRole("alert").count()).toBe(0);
    await field.press("Escape");
    await expect.poll(() => graph.names((frame) => frame.dimmed)).toEqual([]);
  });

  test("the keyboard alone selects, zooms, pans, opens and changes view, and is announced", async () => {
    const { tab, page, graph } = await open({ current, source: "node/after" });
    const type = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await graph.frame("main");
    await type("ArrowDown", "ArrowDown", "o", "ArrowDown", "ArrowRight");
    await expect.poll(() => graph.selected()).toEqual(["print"]);
    await expect.poll(() => tab.opened).toEqual(["main.js:8"]);
    expect(await page.locator("[aria-live]").innerText()).toBe("print; 35 ms, 35.0%; self 30 ms; depth 2");
    await type("ArrowLeft", "Enter");
    await expect.poll(() => graph.rows()).toEqual(ON_PARSE);
    // A fifth of the 60 in sight.
    await type("Shift+ArrowRight");
    await expect.poll(async () => (await graph.rows())[2]).toBe("parse 80, print 20");
    await type("-");
    await expect.poll(() => graph.rows()).toEqual(WHOLE);
    await type("3");
    await expect.poll(() => graph.rows()).toEqual(["main 100", "parse 100", "lex 67"]);

    // Tab leads past the table's controls and into its rows.
    await page.getByRole("grid").getByRole("row", { name: /lex/ }).waitFor();
    for (
      let step = 0;
      step < 12 && (await page.locator('[role="grid"]:focus, [role="rowgroup"]:focus').count()) === 0;
      step++
    )
      await type("Tab");
    await type("Home");
    await expect.poll(async () => (await graph.rows()).at(-1)).toBe("lex 100");
  });

  test("the context menu copies and leads to the sandwich, and the palette and the help open", async () => {
    const { tab, page, graph } = await open({ current });
    const choose = async (item: string) => {
      await graph.canvas.click({ button: "right", position: (await graph.frame("parse")).point });
      await page.getByRole("menuitem", { name: item }).click();
    };
    await choose("Copy name");
    await choose("Copy stack");
    await expect
      .poll(() => tab.told)
      .toEqual([
        { type: "copy", text: "parse" },
        { type: "copy", text: "main (main.js:8)\nparse" },
      ]);
    await choose("Show callers and callees");
    await expect.poll(() => graph.rows()).toEqual(["main 100", "parse 100", "lex 67"]);

    await graph.press("p");
    await page.getByRole("combobox", { name: "Command" }).fill("aggr");
    await expect.poll(() => page.getByRole("dialog").getByRole("option").count()).toBe(1);
    await page.keyboard.press("Enter");
    await expect.poll(() => graph.rows()).toEqual(WHOLE);
    await graph.press("?");
    expect(await page.getByRole("dialog", { name: "Keys and gestures" }).innerText()).toMatch(
      /Copy name\s+C/,
    );
    await page.keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  });

  test("the selection stays in sight as a panel opens or is dragged over it", async () => {
    const frames = Array.from({ length: 25 }, (_, depth) => `f${depth}`);
    const { page, graph } = await open({ current: sketch(`${frames.join(";")} 1`) });
    await graph.show("Timeline");
    await graph.click("f24", ["Shift"]);
    await page.getByRole("region", { name: "Selected frame" }).waitFor();
    await expect.poll(() => graph.selected()).toEqual(["f24"]);
    const height = await graph.canvas.evaluate((canvas) => canvas.clientHeight);
    await graph.drag({ x: 500, y: height }, { x: 500, y: 200 });
    await expect.poll(async () => (await graph.names()).length).toBeLessThan(12);
    expect(await graph.selected()).toEqual(["f24"]);
  });
});
