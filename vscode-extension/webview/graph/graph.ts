/** Paints the graph's canvas, gliding between positions of the camera. */
import type { DrawnFrame, GraphProbe } from "../../shared/drawn";
import { isWaiting } from "../host";
import { currentCamera, currentProjection, keepInSight, motion } from "../state/camera";
import { currentLayout, currentView } from "../state/scene";
import { spanOnPlane } from "../state/span";
import { cameras, pointer, results, settings, stage, type Camera } from "../state/stores";
import { listenToPointer } from "./input";
import { Painter } from "./painter";
import type { Picture } from "./picture";
import { Surface } from "./surface";

const GLIDE_MS = 180;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** Returns the function that takes it down again. */
export function mountGraph(canvas: HTMLCanvasElement): () => void {
  const glide = new Glide();
  let drawn: DrawnFrame[] | null = null;
  let shown: Picture | null = null;

  const surface = new Surface(
    canvas,
    [settings, cameras, results, stage, pointer],
    (context, width, height) => {
      if (width !== stage.value.width || height !== stage.value.height)
        keepInSight(results.value.details, () => stage.set({ width, height }));
      const [{ picture }, { summary }] = [stage.value, results.value];
      const camera = glide.towards(currentCamera());
      if (glide.isMoving) surface.repaint();
      drawn = null;
      if (!picture || !summary || picture.view !== currentView().id) return;
      // While zooming in, the last picture covers the screen and the next does not yet.
      if (!glide.isMoving || shown?.layout !== picture.layout || covers(picture, camera)) shown = picture;
      const painter = new Painter(
        context,
        shown,
        summary,
        currentCamera(),
        spanOnPlane(),
        currentView().lights,
      );
      currentView().project(camera, stage.value).paint(painter);
      if (picture.layout === currentLayout()) drawn = painter.drawn;
    },
  );

  const probe: GraphProbe = {
    drawnFrames: () => (surface.isUpToDate && !isWaiting() && !pointer.value.pressed ? drawn : null),
  };
  Object.assign(canvas, probe);
  const stopListening = listenToPointer(canvas);
  return () => {
    surface.dispose();
    stopListening();
  };
}

function covers({ window }: Picture, camera: Camera): boolean {
  return window.left <= camera.left && camera.right <= window.right;
}

/** Where the camera appears to be, on its way to where it is. */
class Glide {
  isMoving = false;
  private shown = currentCamera();
  private from = this.shown;
  private to = this.shown;
  private view = currentView();
  private start = 0;

  towards(camera: Camera): Camera {
    if (camera !== this.to) {
      const glides = motion.glides && !reducedMotion.matches && this.view === currentView();
      [this.from, this.to, this.view] = [this.shown, camera, currentView()];
      this.start = glides ? performance.now() : -Infinity;
    }
    const progress = (performance.now() - this.start) / GLIDE_MS;
    this.isMoving = progress < 1 && this.from !== this.to;
    this.shown = this.isMoving ? between(this.from, camera, 1 - (1 - progress) ** 3) : camera;
    return this.shown;
  }
}

/** The width changes by a steady factor, which is what reads as steady motion. */
function between(from: Camera, to: Camera, progress: number): Camera {
  const [before, after] = [from.right - from.left, to.right - to.left];
  const width = before * (after / before) ** progress;
  const moved = Math.abs(after / before - 1) < 1e-6 ? progress : (width - before) / (after - before);
  const left = from.left + (to.left - from.left) * moved;
  const [first, last] = [currentProjection(from).top, currentProjection(to).top];
  return { ...to, left, right: left + width, top: first + (last - first) * progress };
}
