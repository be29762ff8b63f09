/** How a frame looks, whatever shape its view gives it. One painter lasts for one paint. */
import type { ViewSummary } from "../../generated/ViewSummary";
import type { DrawnFrame } from "../../shared/drawn";
import * as format from "../format";
import { pointer, results, type Camera, type Point } from "../state/stores";
import type { Box, Picture, Shape } from "./picture";
import { deltaFill, moduleFill, theme } from "./theme";

/** The opacity of what the search does not match, of what the hover does not light, and of a zoom's ancestors. */
const UNMATCHED = 0.22;
const UNLIT = 0.55;
const ANCESTOR = 0.6;
/** Dust has no gaps, so it takes less than a frame's opacity to look as strong. */
const DUST = 0.7;
/** A frame that only passes a cost on is paler, so that the eye lands on the function that changed. */
const ON_THE_WAY = 0.25;

/** What hovering over a frame lights. */
export type Lights = "path" | "instances";

export class Painter {
  readonly theme = theme.value;
  readonly drawn: DrawnFrame[] = [];
  private readonly hovered = pointer.value.over?.box ?? null;
  private readonly selected: Box | null;
  private readonly focusRow: number;

  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly picture: Picture,
    readonly summary: ViewSummary,
    { focus, left, right }: Camera,
    /** The selected span of time, on the plane. */
    readonly span: { left: number; right: number } | null,
    private readonly lights: Lights,
  ) {
    const { details } = results.value;
    this.selected = pointer.value.pressed ?? (details && boxOf(details, picture));
    this.focusRow = focus && focus.left <= left + 1e-12 && right - 1e-12 <= focus.right ? focus.row : 0;
  }

  useFill(box: Box): void {
    const isOnlyOnTheWay = this.picture.differential && box.cost === null;
    this.context.fillStyle = isOnlyOnTheWay
      ? deltaFill(Math.round(ON_THE_WAY * box.colour))
      : this.fillOf(box);
    // A step in lightness, by function, tells neighbours of one module apart.
    const step = this.picture.differential || this.theme.isHighContrast ? 0 : shadeOf(box) * 0.05;
    this.context.globalAlpha = this.opacityOf(box) * (1 - step);
  }

  useDust(dust: Shape): void {
    this.context.fillStyle = this.fillOf(dust);
    const unmatched = this.picture.isSearched && !dust.matched;
    this.context.globalAlpha = unmatched ? UNMATCHED / 2 : dust.matched ? 1 : DUST;
  }

  useText(box: Box, strength = 1): void {
    const opacity = this.opacityOf(box);
    this.context.fillStyle = this.theme.ink;
    this.context.globalAlpha =
      strength * (this.theme.isHighContrast ? 0.6 + 0.4 * opacity : 0.3 + 0.65 * opacity);
  }

  /** Returns whether the frame has an outline, which only the selected one does. */
  useOutline(box: Box): boolean {
    if (box !== this.selected) return false;
    this.context.globalAlpha = 1;
    this.context.strokeStyle = this.theme.ink;
    this.context.lineWidth = 1.5;
    return true;
  }

  /** The number on a frame that has room for one: its delta, or else its share. A root gives its weight. */
  figure(box: Box): string {
    const { metric, dimension } = this.summary;
    const isRoot = box.label.row === null;
    if (this.picture.differential) {
      const { baseline, current } = box.inclusive;
      if (isRoot) return `${format.weight(baseline, dimension)} → ${format.weight(current, dimension)}`;
      return format.change(this.changeOf(box), metric, dimension);
    }
    if (isRoot || metric === "absolute" || this.picture.view === "timeline") {
      return format.weight(box.inclusive.current, dimension);
    }
    return format.share(this.picture.shareOf(box.inclusive, "current"));
  }

  /** `▲` or `▼` for a frame whose own function changed, and otherwise nothing. */
  mark(box: Box): string {
    return box.cost ? format.MARKS[format.tone(box)] : "";
  }

  record(box: Box, label: string, point: Point, rectangle: DrawnFrame["rectangle"]): void {
    this.drawn.push({
      name: box.label.name,
      row: box.row,
      label,
      point,
      rectangle,
      dimmed: this.opacityOf(box) < 1,
      selected: box === this.selected,
      folded: box.chain?.folded ? box.chain.length : 1,
    });
  }

  private changeOf(box: Box): format.Change {
    return this.picture.changeOf(box, this.summary.basis ?? "inclusive");
  }

  private fillOf({ colour }: Shape): string {
    return this.picture.differential ? deltaFill(colour) : moduleFill(this.summary, colour);
  }

  private opacityOf(box: Box): number {
    if (this.picture.isSearched) return box.matched ? 1 : UNMATCHED;
    if (this.hovered) return this.isLit(box, this.hovered) ? 1 : UNLIT;
    const isAncestor = box.row * this.focusRow >= 0 && Math.abs(box.row) < Math.abs(this.focusRow);
    return isAncestor ? ANCESTOR : 1;
  }

  private isLit(box: Box, hovered: Box): boolean {
    if (this.lights === "instances") return box.label === hovered.label;
    const [outer, inner] = box.row < hovered.row ? [box, hovered] : [hovered, box];
    const middle = (inner.left + inner.right) / 2;
    return outer.left <= middle && middle < outer.right;
  }
}

/** The box that shows a frame, if it is wide enough to have one. */
function boxOf(frame: { row: number; left: number; right: number }, picture: Picture): Box | null {
  const [left, right] = [
    Math.max(frame.left, picture.window.left),
    Math.min(frame.right, picture.window.right),
  ];
  return left < right ? picture.boxAt({ row: frame.row, x: (left + right) / 2 }) : null;
}

function shadeOf({ label }: Box): number {
  return Math.floor((label.key ?? 0) / 2 ** 21) % 4;
}
