/** The viewer's canvas, as a user sees and handles it: in the harness or in a real editor's webview. */
import type { Locator } from "playwright-core";
import { expect } from "vitest";
import type { DrawnFrame, GraphProbe } from "../../vscode-extension/shared/drawn";

type Modifier = "Shift" | "ControlOrMeta";
type Point = DrawnFrame["point"];

export class Graph {
  readonly canvas: Locator;

  constructor(private readonly root: { locator(selector: string): Locator }) {
    this.canvas = root.locator("canvas.graph");
  }

  /** What is painted once the graph is at rest, by row and then from the left. */
  async frames(): Promise<DrawnFrame[]> {
    const frames = await this.canvas.evaluate(async (canvas) => {
      for (;;) {
        await new Promise(requestAnimationFrame);
        if (!canvas.isConnected) throw new Error("The graph has left the page.");
        const drawn = (canvas as unknown as GraphProbe).drawnFrames();
        if (drawn) return drawn;
      }
    });
    return frames.sort((a, b) => a.row - b.row || a.point.x - b.point.x);
  }

  /** Waits for a frame of that name. Of several, `index` picks one. */
  async frame(name: string, index = 0): Promise<DrawnFrame> {
    let found: DrawnFrame | undefined;
    const look = async () => (found = (await this.frames()).filter((frame) => frame.name === name)[index]);
    await expect.poll(look, { message: `a frame named ${name}` }).toBeDefined();
    return found as DrawnFrame;
  }

  async names(passes: (frame: DrawnFrame) => boolean = () => true): Promise<string[]> {
    return (await this.frames()).filter(passes).map((frame) => frame.name);
  }

  headline(): Promise<string> {
    return this.root.locator(".headline").innerText();
  }

  selected(): Promise<string[]> {
    return this.names((frame) => frame.selected);
  }

  /** A line of text for each row, with each frame's width in per cent of the canvas: `parse 60, print 30`. */
  async rows(): Promise<string[]> {
    const whole = await this.canvas.evaluate((canvas) => canvas.clientWidth);
    const rows = new Map<number, string[]>();
    for (const { row, name, rectangle, folded } of await this.frames()) {
      const width = rectangle ? ` ${Math.round((100 * (rectangle.width + 1)) / whole)}` : "";
      rows.set(row, [...(rows.get(row) ?? []), `${name}${folded > 1 ? ` (${folded})` : ""}${width}`]);
    }
    return [...rows.values()].map((row) => row.join(", "));
  }

  async click(name: string, modifiers: Modifier[] = []): Promise<void> {
    await this.canvas.click({ position: (await this.frame(name)).point, modifiers });
  }

  async doubleClick(name: string): Promise<void> {
    await this.canvas.dblclick({ position: (await this.frame(name)).point });
  }

  async hover(name: string): Promise<void> {
    await this.canvas.hover({ position: (await this.frame(name)).point });
  }

  /** From one point of the canvas to another. Either may lie outside it. */
  async drag(from: Point, to: Point): Promise<void> {
    const { x = 0, y = 0 } = (await this.canvas.boundingBox()) ?? {};
    const { mouse } = this.canvas.page();
    await mouse.move(x + from.x, y + from.y);
    await mouse.down();
    await mouse.move(x + to.x, y + to.y, { steps: 2 });
    await mouse.up();
  }

  /** Changes the view with the segmented control, and waits for it to be drawn. */
  async show(view: string): Promise<void> {
    await this.root.locator(".segments").getByRole("button", { name: view }).click();
    await this.root.locator(`canvas[aria-label^="${view}"]`).waitFor();
    await this.frames();
  }

  /** Chooses from the toolbar's menu. */
  async menu(item: string): Promise<void> {
    await this.root.locator(".toolbar").getByRole("button", { name: "More" }).click();
    await this.root.locator("dialog").getByRole("menuitem", { name: item }).click();
  }

  async chooseInFooter(name: string, label: string): Promise<void> {
    await this.root.locator("footer").getByRole("combobox", { name }).selectOption({ label });
  }

  /** Sets one of the options behind the menu. */
  async option(name: string, value: string): Promise<void> {
    await this.menu("Options");
    const list = this.root.locator("dialog").getByRole("combobox", { name });
    await list.selectOption(value);
    await list.press("Escape");
    await this.root.locator("dialog").waitFor({ state: "detached" });
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.canvas.press(key);
  }

  /** The red, green and blue of the canvas's pixel at a point. */
  pixel(point: Point): Promise<number[]> {
    return this.canvas.evaluate((canvas: HTMLCanvasElement, { x, y }) => {
      const image = canvas.getContext("2d")?.getImageData(x * devicePixelRatio, y * devicePixelRatio, 1, 1);
      return [...(image?.data ?? [])].slice(0, 3);
    }, point);
  }

  async hueOf(name: string): Promise<"red" | "blue" | "grey"> {
    const [red = 0, , blue = 0] = await this.pixel((await this.frame(name)).point);
    if (Math.abs(red - blue) < 35) return "grey";
    return red > blue ? "red" : "blue";
  }
}
