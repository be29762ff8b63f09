import type { Store } from "../state/store";
import { theme } from "./theme";

type Paint = (context: CanvasRenderingContext2D, width: number, height: number) => void;

/** A canvas that fills its box at the screen's pixel ratio, and is painted at most once a frame. */
export class Surface {
  private frame: number | null = null;
  private readonly stops: (() => void)[];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    stores: Pick<Store<object>, "subscribe">[],
    private readonly paint: Paint,
  ) {
    // Resizing clears a canvas, so it is painted in the same frame.
    const observer = new ResizeObserver(() => this.paintNow());
    observer.observe(
      canvas,
      "devicePixelContentBoxSize" in ResizeObserverEntry.prototype ? { box: "device-pixel-content-box" } : {},
    );
    this.stops = [theme, ...stores].map((store) => store.subscribe(() => this.repaint()));
    this.stops.push(() => observer.disconnect());
  }

  get isUpToDate(): boolean {
    return this.frame === null;
  }

  repaint(): void {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.paintNow();
    });
  }

  dispose(): void {
    if (this.frame !== null) cancelAnimationFrame(this.frame);
    for (const stop of this.stops) stop();
  }

  private paintNow(): void {
    const { canvas } = this;
    const context = canvas.getContext("2d", { alpha: false });
    const { width, height } = canvas.getBoundingClientRect();
    if (!context || width === 0) return;
    const [columns, lines] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== columns || canvas.height !== lines) [canvas.width, canvas.height] = [columns, lines];
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.globalAlpha = 1;
    context.fillStyle = theme.value.background;
    context.fillRect(0, 0, width + 1, height + 1);
    context.font = theme.value.font;
    context.textBaseline = "middle";
    this.paint(context, width, height);
  }
}
