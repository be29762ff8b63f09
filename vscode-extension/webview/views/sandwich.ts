import type { Painter } from "../graph/painter";
import { ROW, Rows } from "../graph/rows";
import type { ViewKind } from "./kind";

export const sandwich: ViewKind = {
  id: "sandwich",
  name: "Sandwich",
  description: "One function, with its callers above and its callees below",
  settings: ["centre", "widths", "span"],
  lights: "instances",
  hasMinimap: true,
  isOffered: () => true,
  project: (camera, stage) => new Sandwich(camera, stage),
};

/** The function's own row has a spare row on each side, for a caption. */
class Sandwich extends Rows {
  protected override slotOf(row: number): number {
    return row + Math.sign(row);
  }

  protected override rowIn(slot: number): number {
    return Math.abs(slot) === 1 ? NaN : slot - Math.sign(slot);
  }

  /** All of it where it fits. Otherwise each half gets half the height, and what the other leaves. */
  protected override restingTop(first: number, last: number): number {
    return Math.min(
      -1,
      Math.max(first, Math.min(Math.ceil(-this.rows / 2), Math.ceil(last + 1 - this.rows))),
    );
  }

  override paint(painter: Painter): void {
    super.paint(painter);
    const { context, theme, picture } = painter;
    const y = (slot: number): number => (slot - this.top + 0.5) * ROW;
    context.fillStyle = theme.faint;
    context.fillText(picture.topRow < 0 ? "↑ Callers" : "No callers", 6, y(-1));
    context.fillText(picture.bottomRow > 0 ? "↓ Callees" : "No callees", 6, y(1));
  }
}
