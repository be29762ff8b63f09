import type { MetricTrack } from "../../generated/MetricTrack";
import * as format from "../format";
import type { Painter } from "../graph/painter";
import { Rows } from "../graph/rows";
import type { ViewKind } from "./kind";

const AXIS = 22;
const TRACK = 40;
const TICK_SPACING = 110;

export const timeline: ViewKind = {
  id: "timeline",
  name: "Timeline",
  description: "Calls in the order of time. Drag along the axis to select a span",
  settings: ["span"],
  lights: "instances",
  hasMinimap: true,
  isOffered: (summary) => summary.time !== null,
  project: (camera, stage) => {
    // However many series there are, the frames keep half the height.
    const tracks = stage.picture?.tracks.length ?? 0;
    return new Timeline(camera, stage, AXIS + Math.min(tracks * TRACK, Math.floor(stage.height / 2)));
  },
};

class Timeline extends Rows {
  override paint(painter: Painter): void {
    super.paint(painter);
    const { context, theme, picture } = painter;
    context.fillStyle = theme.background;
    context.fillRect(0, 0, this.stage.width, this.header);
    this.paintAxis(painter);
    const height = (this.header - AXIS) / picture.tracks.length;
    picture.tracks.forEach((track, index) => this.paintTrack(painter, track, AXIS + index * height, height));
    this.paintSpan(painter);
  }

  private paintAxis({ context, theme, summary }: Painter): void {
    if (!summary.time) return;
    const length = summary.time.end - summary.time.start;
    const [start, end] = [this.camera.left * length, this.camera.right * length];
    const step = roundStep(((end - start) * TICK_SPACING) / this.stage.width);
    context.fillStyle = theme.faint;
    for (let tick = Math.floor(start / step); tick * step <= end; tick++) {
      const x = Math.round(this.toX((tick * step) / length));
      context.globalAlpha = 0.35;
      context.fillRect(x, 4, 1, this.header - 5);
      context.globalAlpha = 1;
      context.fillText(format.time(tick * step, step), x + 5, AXIS / 2);
    }
  }

  private paintTrack(
    { context, theme, picture }: Painter,
    track: MetricTrack,
    y: number,
    height: number,
  ): void {
    const { left, right } = picture.window;
    const floor = Math.min(0, track.least);
    const yOf = (value: number): number =>
      y + (height - 3) * (1 - (value - floor) / (track.greatest - floor || 1));
    const xOf = (step: number): number => this.toX(left + ((right - left) * step) / track.values.length);
    const area = new Path2D();
    track.values.forEach((value, step) => {
      if (value !== null) area.rect(xOf(step), yOf(0), xOf(step + 1) - xOf(step), yOf(value) - yOf(0));
    });
    context.fillStyle = theme.accent;
    context.globalAlpha = 0.35;
    context.fill(area);
    context.globalAlpha = 1;
    context.fillStyle = theme.foreground;
    const [least, greatest] = [track.least, track.greatest].map((value) =>
      format.weight(value, track.dimension),
    );
    context.fillText(`${track.name} · ${least} to ${greatest}`, 6, y + Math.min(10, height / 2));
  }

  private paintSpan({ context, theme, span }: Painter): void {
    if (!span) return;
    const { width, height } = this.stage;
    const [left, right] = [this.toX(span.left), this.toX(span.right)];
    context.fillStyle = theme.background;
    context.globalAlpha = 0.6;
    context.fillRect(0, AXIS, left, height);
    context.fillRect(right, AXIS, width - right, height);
    context.fillStyle = theme.accent;
    context.globalAlpha = 0.25;
    context.fillRect(left, 0, right - left, AXIS);
    context.globalAlpha = 1;
    for (const x of [left, right]) context.fillRect(Math.round(x), 0, 1, height);
  }
}

/** The least of 1, 2, 5, 10, 20 and so on, or their fractions, that is at least `step`. */
function roundStep(step: number): number {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * ([1, 2, 5].find((factor) => power * factor >= step) ?? 10);
}
