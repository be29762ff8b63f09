/** A viewport's columns as boxes on the graph's plane, where any camera can draw them while it waits for better. */
import type { BothSides } from "../../generated/BothSides";
import type { FunctionKey } from "../../generated/FunctionKey";
import type { MetricTrack } from "../../generated/MetricTrack";
import type { Shapes } from "../../generated/Shapes";
import type { View } from "../../generated/View";
import type { Viewport } from "../../generated/Viewport";
import type { ViewWindow } from "../../generated/ViewWindow";
import type { Change } from "../format";
import type { Request } from "../host";

export interface Shape {
  row: number;
  left: number;
  right: number;
  colour: number;
  matched: boolean;
}

export interface Box extends Shape {
  label: Label;
  inclusive: BothSides;
  self: BothSides;
  /** Null unless its own function changed here. */
  cost: number | null;
  chain: { length: number; folded: boolean; last: string } | null;
}

export interface Label {
  /** Null, like the key, for a root. */
  row: number | null;
  key: FunctionKey | null;
  name: string;
  recorded: string | null;
  place: string | null;
}

export class Picture {
  readonly view: View;
  readonly layout: string;
  readonly window: ViewWindow;
  readonly isSearched: boolean;
  readonly isBottomUp: boolean;
  readonly topRow: number;
  readonly bottomRow: number;
  readonly totals: BothSides;
  readonly differential: boolean;
  readonly tracks: MetricTrack[];
  private readonly boxes: Map<number, Box[]>;
  private readonly dust: Map<number, Shape[]>;

  constructor(
    viewport: Viewport,
    request: Request<"viewport">,
    readonly generation: number,
  ) {
    this.view = request.scene.view;
    this.layout = JSON.stringify([generation, request.scene]);
    this.window = request.window;
    this.isSearched = request.search !== "";
    this.isBottomUp = request.scene.bottomUp;
    this.topRow = viewport.topRow;
    this.bottomRow = viewport.bottomRow;
    this.totals = viewport.totals;
    this.differential = viewport.differential;
    this.tracks = viewport.tracks;
    this.boxes = byRow(boxesOf(viewport, request.window));
    this.dust = byRow(shapesOf(viewport.dust, request.window));
  }

  boxesIn(row: number): Box[] {
    return this.boxes.get(row) ?? [];
  }

  dustIn(row: number): Shape[] {
    return this.dust.get(row) ?? [];
  }

  boxAt({ row, x }: { row: number; x: number }): Box | null {
    return this.boxesIn(row).find((box) => box.left <= x && x < box.right) ?? null;
  }

  shareOf(weights: BothSides, side: keyof BothSides): number | null {
    return this.totals[side] > 0 ? (100 * weights[side]) / this.totals[side] : null;
  }

  changeOf(box: Box, basis: "self" | "inclusive"): Change {
    const weights = box[basis];
    const [baseline, current] = [this.shareOf(weights, "baseline"), this.shareOf(weights, "current")];
    const shareDelta = baseline === null || current === null ? null : current - baseline;
    return { delta: weights.current - weights.baseline, shareDelta, cost: box.cost };
  }
}

export function shapesOf(shapes: Shapes, window: Pick<ViewWindow, "left" | "right" | "pixels">): Shape[] {
  const tenth = (window.right - window.left) / window.pixels / 10;
  const matched = new Set(shapes.matched);
  return shapes.row.map((row, index) => {
    const left = window.left + (shapes.x[index] ?? 0) * tenth;
    const right = left + (shapes.width[index] ?? 0) * tenth;
    return { row, left, right, colour: shapes.colour[index] ?? 0, matched: matched.has(index) };
  });
}

function boxesOf({ frames, labels }: Viewport, window: ViewWindow): Box[] {
  const named = labels.name.map((name, index): Label => {
    const [file, line] = [labels.files[labels.file[index] ?? -1], labels.line[index]];
    return {
      name,
      row: labels.row[index] ?? null,
      key: labels.key[index] ?? null,
      recorded: labels.recorded[index] ?? null,
      place: file ? file + (line ? `:${line}` : "") : null,
    };
  });
  const costs = new Map(frames.costs);
  const chains = new Map(frames.chains.map((chain) => [chain.frame, chain]));
  return shapesOf(frames.shapes, window).flatMap((shape, index) => {
    const [label, chain] = [named[frames.label[index] ?? -1], chains.get(index)];
    if (!label) return [];
    return {
      ...shape,
      label,
      inclusive: {
        baseline: frames.baseline[index] ?? 0,
        current: frames.current[index] ?? 0,
      },
      self: {
        baseline: frames.baselineSelf[index] ?? 0,
        current: frames.currentSelf[index] ?? 0,
      },
      cost: costs.get(index) ?? null,
      chain: chain ? { ...chain, last: labels.name[chain.last] ?? "" } : null,
    };
  });
}

function byRow<T extends Shape>(shapes: T[]): Map<number, T[]> {
  const rows = new Map<number, T[]>();
  for (const shape of shapes) {
    const row = rows.get(shape.row);
    if (row) row.push(shape);
    else rows.set(shape.row, [shape]);
  }
  return rows;
}
