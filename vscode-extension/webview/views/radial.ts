import type { ViewWindow } from "../../generated/ViewWindow";
import type { Painter } from "../graph/painter";
import type { Box, Shape } from "../graph/picture";
import { fit, textWidth } from "../graph/text";
import type { Camera, Point, Stage } from "../state/stores";
import type { Projection, ViewKind } from "./kind";

const TURN = 2 * Math.PI;
const THINNEST_RING = 15;
const THICKEST_RING = 110;
const HUB = 52;
/** Rings are as thick as lets in the sectors with this much of a turn. Thin, deep stacks take scrolling. */
const BROAD = 0.03;

export const radial: ViewKind = {
  id: "radial",
  name: "Radial",
  description: "The aggregated graph as a sunburst. Click the centre to zoom out",
  settings: ["bottomUp", "span"],
  lights: "path",
  hasMinimap: false,
  isOffered: () => true,
  project: (camera, stage) => new Sunburst(camera, stage),
};

/** The plane's width is one turn, clockwise from the top, and its rows are rings round the row `top`. */
class Sunburst implements Projection {
  readonly header = 0;
  readonly top: number;
  readonly rows: number;
  readonly scrollRange: [number, number];
  private readonly radius: number;
  private readonly ring: number;
  /** How many rows would fit at the thinnest. */
  private readonly mostRows: number;

  constructor(
    private readonly camera: Camera,
    private readonly stage: Stage,
  ) {
    const bottom = stage.picture?.bottomRow ?? Infinity;
    this.radius = Math.max(HUB + THINNEST_RING, Math.min(stage.width, stage.height) / 2 - 10);
    this.mostRows = 1 + Math.floor((this.radius - HUB) / THINNEST_RING);
    this.top = Math.min(camera.top ?? 0, bottom);
    const focusRow = Math.min(camera.focus?.row ?? 0, this.hubRow);
    const rings = Math.min(this.mostRows - 1, bottom - this.hubRow, this.lastBroadRow() + 2 - focusRow);
    this.rows = 1 + Math.max(1, rings);
    this.ring = Math.min(THICKEST_RING, (this.radius - HUB) / (this.rows - 1));
    this.scrollRange = [0, Math.max(focusRow, this.hubRow, bottom + 1 - this.rows)];
  }

  window(): ViewWindow {
    const { left, right, top } = this.camera;
    return { left, right, pixels: TURN * this.radius, firstRow: Math.round(top ?? 0), rows: this.mostRows };
  }

  shows(row: number): boolean {
    return this.hubRow <= row && row < this.hubRow + this.rows;
  }

  topFor(row: number, purpose: "focus" | "visible"): number {
    return purpose === "focus" ? row : Math.max(Math.min(this.hubRow, row), row + 1 - this.rows);
  }

  toPlane({ x, y }: Point): { row: number; x: number } {
    const [dx, dy] = [x - this.stage.width / 2, y - this.stage.height / 2];
    const ring = Math.max(0, Math.ceil((Math.hypot(dx, dy) - HUB) / this.ring));
    const turn = (Math.atan2(dx, -dy) / TURN + 1) % 1;
    const row = ring < this.rows ? this.hubRow + ring : NaN;
    return { row, x: this.camera.left + turn * (this.camera.right - this.camera.left) };
  }

  paint(painter: Painter): void {
    const { context, picture } = painter;
    context.save();
    context.translate(this.stage.width / 2, this.stage.height / 2);
    context.textAlign = "center";
    for (let row = this.hubRow; row < this.hubRow + this.rows; row++) {
      for (const dust of picture.dustIn(row)) {
        const sector = this.sectorOf(dust);
        painter.useDust(dust);
        if (sector) context.fill(outline(sector));
      }
      for (const box of picture.boxesIn(row)) this.paintBox(painter, box);
    }
    context.restore();
  }

  private get hubRow(): number {
    return Math.round(this.top);
  }

  /** Infinity where none of the rows is broad. */
  private lastBroadRow(): number {
    const least = BROAD * (this.camera.right - this.camera.left);
    for (let row = this.hubRow + this.mostRows; row >= this.hubRow; row--) {
      if (this.stage.picture?.boxesIn(row).some((box) => box.right - box.left >= least)) return row;
    }
    return Infinity;
  }

  private sectorOf({ row, left, right }: Shape): Sector | null {
    const range = this.camera.right - this.camera.left;
    const angle = (x: number): number =>
      (Math.max(0, Math.min(1, (x - this.camera.left) / range)) - 0.25) * TURN;
    const outer = HUB + (row - this.hubRow) * this.ring;
    const sector = {
      start: angle(left),
      end: angle(right),
      inner: row === this.hubRow ? 0 : outer - this.ring,
      outer,
    };
    return (sector.end - sector.start) * outer >= 1 ? sector : null;
  }

  private paintBox(painter: Painter, box: Box): void {
    const sector = this.sectorOf(box);
    if (!sector) return;
    const { context } = painter;
    const path = outline(sector);
    painter.useFill(box);
    context.fill(path);
    if (painter.useOutline(box)) context.stroke(path);
    painter.useText(box);
    const label =
      sector.inner === 0 ? paintHubLabel(painter, box, sector) : paintLabel(context, box.label.name, sector);
    const middle = (sector.start + sector.end) / 2;
    const onEdge = (radius: number): Point => ({
      x: this.stage.width / 2 + Math.cos(middle) * radius,
      y: this.stage.height / 2 + Math.sin(middle) * radius,
    });
    painter.record(box, label, onEdge(sector.outer - 2.5), null);
  }
}

interface Sector {
  start: number;
  end: number;
  inner: number;
  outer: number;
}

/** Leaves a gap of one pixel after the sector, at any radius, unless it is a whole ring. */
function outline({ start, end, inner, outer }: Sector): Path2D {
  const isWhole = end - start > TURN - 1e-3;
  const before = (radius: number): number =>
    isWhole || radius === 0 ? end : Math.max(start, end - 1 / radius);
  const path = new Path2D();
  path.arc(0, 0, outer - 1, start, before(outer));
  if (inner > 0 || !isWhole) path.arc(0, 0, inner, before(inner), start, true);
  path.closePath();
  return path;
}

function paintHubLabel(painter: Painter, box: Box, { start, end }: Sector): string {
  if (end - start < TURN * 0.99) return "";
  const label = fit(painter.context, box.label.name, 2 * HUB - 14);
  painter.context.fillText(label, 0, -8);
  painter.context.fillText(painter.figure(box), 0, 9);
  return label;
}

/** Along the ring or across it, whichever has more room, and never upside down. */
function paintLabel(context: CanvasRenderingContext2D, name: string, sector: Sector): string {
  const middle = (sector.start + sector.end) / 2;
  const radius = (sector.inner + sector.outer - 1) / 2;
  const [along, across] = [(sector.end - sector.start) * radius, sector.outer - sector.inner];
  const label = along < 14 ? "" : fit(context, name, Math.min(Math.max(along, across) - 10, 2.5 * radius));
  context.save();
  if (across > along) {
    context.rotate(middle);
    context.translate(radius, 0);
    if (Math.cos(middle) < 0) context.rotate(Math.PI);
    context.fillText(label, 0, 0);
  } else {
    // A whole ring reads best at the top.
    const at = sector.end - sector.start > TURN * 0.999 ? sector.start : middle;
    const side = Math.sin(at) > 0 ? -1 : 1;
    context.rotate(at + side * (Math.PI / 2 - textWidth(context, label) / radius / 2));
    for (const letter of label) {
      const half = (side * textWidth(context, letter)) / radius / 2;
      context.rotate(half);
      context.fillText(letter, 0, -side * radius);
      context.rotate(half);
    }
  }
  context.restore();
  return label;
}
