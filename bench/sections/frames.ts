/** The frames that the viewer drops while it is zoomed, panned and hovered over. */
import path from "node:path";
import { RECORDED } from "../../scripts/lib/paths";
import { findChromium } from "../../scripts/lib/tools";
import { Viewers } from "../browser";
import { type Bench, table } from "../report";

const GESTURES = ["hover", "zoom", "pan"] as const;
const FRAMES = 120;

export async function frames({ large }: Bench): Promise<string> {
  if (!findChromium()) return "Chromium is missing.";
  const profiles = {
    "a small recording": path.join(RECORDED, "python", "profiles", "before.pyspy.speedscope.json"),
    "`large`": path.join(large, "before.speedscope.json"),
  };
  const rows: string[][] = [];
  await Viewers.with(async (viewers) => {
    for (const [name, profile] of Object.entries(profiles)) {
      await viewers.flameline(profile, async (page) => {
        const row = [name];
        for (const gesture of GESTURES) {
          row.push(String(await page.locator("canvas.graph").evaluate(perform, { gesture, frames: FRAMES })));
        }
        rows.push(row);
      });
    }
  });
  return table([`dropped in ${FRAMES} frames at 60 Hz`, ...GESTURES], rows);
}

/** Runs in the page. Sends one event a frame, there and back, and counts the frames that did not come. */
async function perform(
  canvas: Element,
  { gesture, frames }: { gesture: (typeof GESTURES)[number]; frames: number },
) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const nextFrame = () => new Promise<number>(requestAnimationFrame);
  const wheel = (init: WheelEventInit) =>
    canvas.dispatchEvent(
      new WheelEvent("wheel", { clientX: left + width / 3, clientY: top + height / 2, ...init }),
    );
  const zoom = (deltaY: number) => wheel({ ctrlKey: true, deltaY });
  const step = (turn: number, direction: number) => {
    if (gesture === "zoom") return zoom(-6 * direction);
    if (gesture === "pan") return wheel({ deltaX: 30 * direction });
    const at = { clientX: left + (width * turn) / frames, clientY: top + (height * (turn % 20)) / 40 };
    return canvas.dispatchEvent(new PointerEvent("pointermove", at));
  };
  // A whole graph has nowhere to pan to.
  const zoomSteps = gesture === "pan" ? 5 : 0;
  for (let turn = 0; turn < zoomSteps; turn++) zoom(-35);
  await new Promise((settled) => setTimeout(settled, 300));
  const start = await nextFrame();
  let end = start;
  for (let turn = 0; turn < frames; turn++) {
    step(turn, turn < frames / 2 ? 1 : -1);
    end = await nextFrame();
  }
  for (let turn = 0; turn < zoomSteps; turn++) zoom(35);
  return Math.max(0, Math.round(((end - start) * 60) / 1000) - frames);
}
