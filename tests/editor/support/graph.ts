/** The graph in a window's visible webview. */
import { expect } from "vitest";
import type { DrawnFrame, GraphProbe } from "../../../vscode-extension/shared/drawn";
import type { Workbench } from "./workbench";

export function graphIn({ webview }: Workbench) {
  const canvas = webview.locator("canvas.graph");
  const frames = async () => (await canvas.evaluate((element) => (element as unknown as GraphProbe).drawnFrames())) ?? [];
  const frame = async (name: string): Promise<DrawnFrame> => {
    let found: DrawnFrame | undefined;
    await expect.poll(async () => (found = (await frames()).find((f) => f.name === name))).toBeDefined();
    return found as DrawnFrame;
  };
  return {
    frame,
    selected: async () => (await frames()).filter((f) => f.selected).map((f) => f.name),
    click: async (name: string, modifiers: ("Shift" | "ControlOrMeta")[]) => canvas.click({ position: (await frame(name)).point, modifiers }),
    doubleClick: async (name: string) => canvas.dblclick({ position: (await frame(name)).point }),
    hueOf: async (name: string) => {
      const [r = 0, , b = 0] = await canvas.evaluate((c, { x, y }) => [...((c as HTMLCanvasElement).getContext("2d")?.getImageData(x, y, 1, 1).data ?? [])], (await frame(name)).point);
      return r > b + 25 ? "red" : b > r + 25 ? "blue" : "grey";
    },
  };
}
