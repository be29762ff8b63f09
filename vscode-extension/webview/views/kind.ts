import type { View } from "../../generated/View";
import type { ViewSummary } from "../../generated/ViewSummary";
import type { ViewWindow } from "../../generated/ViewWindow";
import type { Lights, Painter } from "../graph/painter";
import type { Camera, Point, Stage } from "../state/stores";

/** What one view adds to all that the views have in common. */
export interface ViewKind {
  id: View;
  name: string;
  /** What width and position mean in it. */
  description: string;
  /** The settings that shape its scene, which are also the controls that it shows. */
  settings: ("bottomUp" | "widths" | "fold" | "unfolded" | "span" | "centre")[];
  lights: Lights;
  hasMinimap: boolean;
  isOffered(summary: ViewSummary): boolean;
  project(camera: Camera, stage: Stage): Projection;
}

/** How the graph's plane lies on the canvas, for one position of the camera. */
export interface Projection {
  /** The row at the top edge, or in the centre. */
  top: number;
  /** The least and the greatest `top`. */
  scrollRange: [number, number];
  /** How many rows are in sight. */
  rows: number;
  /** The height of what stands above the rows. */
  header: number;
  /** What to ask the daemon for. */
  window(): ViewWindow;
  shows(row: number): boolean;
  /** The `top` that shows a row. */
  topFor(row: number, purpose: "focus" | "visible"): number | null;
  toPlane(point: Point): { row: number; x: number };
  paint(painter: Painter): void;
}
