/** The flame graph proper: rows of boxes, with the root on top. */
import type { ViewWindow } from "../../generated/ViewWindow";
import * as format from "../format";
import type { Camera, Point, Stage } from "../state/stores";
import type { Projection } from "../views/kind";
import type { Painter } from "./painter";
import type { Box, Shape } from "./picture";
import { fit, textWidth } from "./text";

export const ROW = 21;
/** How far from its left edge a click on a chain's bar lands on its badge. */
export const BADGE = 44;

const PADDING = 6;
/** The width of the triangle that stands for a figure that does not fit. */
const MARK = 7;
/** Rows are asked for in blocks, with one to spare on each side, so most scrolling needs no request. */
const BLOCK = 10;
/** How much is asked for to each side, as a fraction of what is in sight. */
const MARGIN = 0.2;

interface Rectangle extends Point {
  width: number;
  height: number;
}

export class Rows implements Projection {
  readonly rows: number;
  readonly top: number;
  readonly scrollRange: [number, number];
  /** Read once, since a paint needs it thousands of times and the window's own is slow. */
  private readonly ratio = devicePixelRatio;

  constructor(
    protected readonly camera: Camera,
    protected readonly stage: Stage,
    readonly header = 0,
  ) {
    this.rows = Math.max(1, (stage.height - header) / ROW);
    const [first, last] = [
      this.slotOf(stage.picture?.topRow ?? 0),
      this.slotOf(stage.picture?.bottomRow ?? 0),
    ];
    const resting = this.restingTop(first, last);
    this.scrollRange = [Math.min(first, resting), Math.max(resting, last + 2 - this.rows)];
    this.top = Math.max(this.scrollRange[0], Math.min(camera.top ?? resting, this.scrollRange[1]));
  }

  window(): ViewWindow {
    const range = this.camera.right - this.camera.left;
    const left = Math.max(0, this.camera.left - range * MARGIN);
    const right = Math.min(1, this.camera.right + range * MARGIN);
    return {
      left,
      right,
      pixels: (this.stage.width * (right - left)) / range,
      firstRow: (Math.floor(this.top / BLOCK) - 1) * BLOCK,
      rows: (Math.ceil(this.rows / BLOCK) + 3) * BLOCK,
    };
  }

  shows(row: number): boolean {
    return this.top - 1 < this.slotOf(row) && this.slotOf(row) + 0.5 < this.top + this.rows;
  }

  topFor(row: number, purpose: "focus" | "visible"): number | null {
    const slot = this.slotOf(row);
    // A frame is zoomed to for what lies under it, so one that is low on the screen rises.
    if (purpose === "focus") return row > 0 && slot - this.top > this.rows / 2 ? slot - 3 : this.camera.top;
    const spare = Math.min(2, (this.rows - 1) / 2);
    const top = Math.max(Math.min(this.top, slot - spare), slot + 1 + spare - this.rows);
    return top === this.top ? this.camera.top : top;
  }

  toPlane({ x, y }: Point): { row: number; x: number } {
    return {
      row: y < this.header ? NaN : this.rowIn(Math.floor(this.top + (y - this.header) / ROW)),
      x: this.camera.left + (x / this.stage.width) * (this.camera.right - this.camera.left),
    };
  }

  paint(painter: Painter): void {
    const { context, picture } = painter;
    for (let slot = Math.floor(this.top); slot < this.top + this.rows; slot++) {
      const row = this.rowIn(slot);
      for (const dust of picture.dustIn(row)) {
        const area = this.rectangleOf(dust, 0);
        if (!area) continue;
        painter.useDust(dust);
        context.fillRect(area.x, area.y, area.width, area.height);
      }
      for (const box of picture.boxesIn(row)) {
        const area = this.rectangleOf(box, 1);
        if (area) paintBox(painter, box, area);
      }
    }
    context.globalAlpha = 1;
  }

  /** Where a row stands, counted in rows. */
  protected slotOf(row: number): number {
    return row;
  }

  protected rowIn(slot: number): number {
    return slot;
  }

  /** The `top` until the user scrolls, given the first and the last slot. */
  protected restingTop(first: number, last: number): number {
    return Math.min(first, last);
  }

  protected toX(x: number): number {
    return ((x - this.camera.left) / (this.camera.right - this.camera.left)) * this.stage.width;
  }

  /** Edges lie on device pixels, so that gaps are equally sharp at any pixel ratio. */
  private rectangleOf({ row, left, right }: Shape, gap: number): Rectangle | null {
    const snap = (length: number): number => Math.round(length * this.ratio) / this.ratio;
    const x = snap(Math.max(0, this.toX(left)));
    const width = snap(Math.min(this.stage.width + 1, this.toX(right))) - x - snap(gap);
    const yOf = (slot: number): number => snap(this.header + (slot - this.top) * ROW);
    const y = yOf(this.slotOf(row));
    return width > 0 ? { x, y, width, height: yOf(this.slotOf(row) + 1) - y - snap(1) } : null;
  }
}

function paintBox(painter: Painter, box: Box, area: Rectangle): void {
  const { context } = painter;
  const { x, y, width, height } = area;
  painter.useFill(box);
  context.fillRect(x, y, width, height);
  if (painter.useOutline(box)) context.strokeRect(x + 0.75, y + 0.75, width - 1.5, height - 1.5);
  const label = width > 2 * PADDING ? paintLabel(painter, box, area) : "";
  painter.record(box, label, { x: x + width / 2, y: y + height - 2.5 }, area);
}

/** A triangle at the right edge, which points up (-1) or down (1). */
function paintMark(context: CanvasRenderingContext2D, area: Rectangle, direction: number): void {
  const [x, y] = [area.x + area.width - 2 - MARK, area.y + area.height / 2];
  context.beginPath();
  context.moveTo(x, y - 3 * direction);
  context.lineTo(x + MARK, y - 3 * direction);
  context.lineTo(x + MARK / 2, y + 3 * direction);
  context.fill();
}

/** The badge, the name and the figure, in that order of need. Returns what it wrote. */
function paintLabel(painter: Painter, box: Box, area: Rectangle): string {
  const { context } = painter;
  const written: string[] = [];
  const end = area.x + area.width - PADDING;
  let x = area.x + PADDING;
  const write = (text: string, at: number, strength: number): void => {
    if (!text) return;
    painter.useText(box, strength);
    context.fillText(text, at, area.y + area.height / 2 + 0.5);
    written.push(text);
    x = at + textWidth(context, text) + PADDING;
  };
  if (box.chain) {
    const badge = box.chain.folded ? `▸ (${box.chain.length})` : "▾";
    write(
      textWidth(context, badge) <= end - x ? badge : fit(context, badge.charAt(0), end - x + PADDING),
      x,
      0.8,
    );
  }
  // A changed frame keeps its mark where its figure does not fit, so that colour is never the only signal.
  const mark = painter.mark(box);
  write(fit(context, box.label.name, end + PADDING / 2 - (mark ? MARK : 0) - x), x, 1);
  const figure = end - x < 40 ? "" : painter.figure(box);
  const figureAt = end - textWidth(context, figure);
  const last = figure && box.chain?.folded && fit(context, box.chain.last, figureAt - x - 36);
  if (last) write(`… ${last}`, x, 0.7);
  if (figure && figureAt >= x + PADDING) write(figure, figureAt, mark ? 1 : 0.7);
  else if (mark) {
    painter.useText(box);
    paintMark(context, area, mark === format.MARKS.more ? -1 : 1);
    written.push(mark);
  }
  return written.join(" ");
}
