/** The canvas, the minimap, and what floats over them. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ViewSummary } from "../../generated/ViewSummary";
import * as format from "../format";
import { followDrag } from "../graph/drag";
import { mountGraph } from "../graph/graph";
import { mountMinimap } from "../graph/minimap";
import { currentProjection, isZoomed, panBy } from "../state/camera";
import { currentLayout, currentScene, currentView } from "../state/scene";
import { canGoBack } from "../state/selection";
import { useStore } from "../state/store";
import { cameras, results, settings, stage } from "../state/stores";
import { ActionButton } from "./Banners";
import { CommandButton, Prose } from "./controls";
import { focusGraph } from "./keys";
import { Legend } from "./Legend";
import { SearchBox } from "./SearchBox";
import { Progress } from "./Splash";
import { Tooltip } from "./Tooltip";

export function GraphPane({ summary }: { summary: ViewSummary }): JSX.Element {
  const view = currentView();
  const loading = results.value.status?.loading;
  const graph = useCanvas(mountGraph);
  useLayoutEffect(() => {
    // Taking the focus from the editor beside the graph would interrupt someone who is typing.
    if (document.hasFocus()) focusGraph();
  }, []);
  return (
    <main class="pane">
      <div class="overview">
        {view.hasMinimap && <Minimap />}
        {settings.value.search !== null && <SearchBox />}
      </div>
      <div class="stage">
        <canvas
          ref={graph}
          class="graph"
          tabIndex={0}
          role="application"
          aria-label={`${view.name} graph. Arrow keys select a frame, and the question mark lists all keys.`}
        />
        <Scrollbar />
        <Emptiness summary={summary} />
        <div class="corner">
          <Legend summary={summary} />
          <div class="chips">
            {loading && (
              <div class="chip late">
                {loading.message}
                <Progress loading={loading} />
                <ActionButton action="cancel">Cancel</ActionButton>
              </div>
            )}
            <SpanChip summary={summary} />
            <ZoomChip />
          </div>
        </div>
        <Tooltip summary={summary} />
      </div>
    </main>
  );
}

function useCanvas(mount: (canvas: HTMLCanvasElement) => () => void): { current: HTMLCanvasElement | null } {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => (canvas.current ? mount(canvas.current) : undefined), [mount]);
  return canvas;
}

function Minimap(): JSX.Element {
  return <canvas ref={useCanvas(mountMinimap)} class="minimap" aria-hidden="true" />;
}

function Scrollbar(): JSX.Element | null {
  useStore(cameras);
  const { height } = useStore(stage);
  const { top, rows, header, scrollRange } = currentProjection();
  const range = scrollRange[1] - scrollRange[0];
  if (range <= 0) return null;
  const length = Math.max(28, ((height - header) * rows) / (range + rows));
  const travel = height - header - length;
  const press = (event: PointerEvent): void => {
    const pane = (event.currentTarget as HTMLElement).parentElement;
    if (pane) followDrag(pane, event, (_, by) => panBy(0, (by.y * range) / travel));
  };
  const y = header + (travel * (top - scrollRange[0])) / range;
  return <div class="thumb" style={{ top: `${y}px`, height: `${length}px` }} onPointerDown={press} />;
}

function Emptiness({ summary }: { summary: ViewSummary }): JSX.Element | null {
  const { picture } = useStore(stage);
  if (picture?.layout !== currentLayout() || picture.topRow < picture.bottomRow || isZoomed()) return null;
  if (summary.unprofiled !== null) {
    return (
      <div class="emptiness" role="status">
        <p>
          <Prose text={summary.unprofiled} />
        </p>
      </div>
    );
  }
  const { onlyMyCode, span, view, widths } = currentScene();
  if (view === "sandwich" && picture.boxesIn(0).length > 0) return null;
  if (picture.differential && widths !== "combined") {
    return (
      <div class="emptiness" role="status">
        <p>
          {view === "sandwich" ? "This function has" : "There are"} no samples in the{" "}
          {widths === "current" ? "current side" : "baseline"}.
        </p>
        <button onClick={() => settings.set({ widths: "combined" })}>Show both sides</button>
      </div>
    );
  }
  return (
    <div class="emptiness" role="status">
      {onlyMyCode && <p>No frame here comes from this workspace.</p>}
      {onlyMyCode && <CommandButton id="onlyMyCode">Show all code</CommandButton>}
      {span && <p>There is nothing to show in the selected span.</p>}
      {!onlyMyCode && !span && <p>There are no stacks to show. Try another thread or value type.</p>}
    </div>
  );
}

function SpanChip({ summary }: { summary: ViewSummary }): JSX.Element | null {
  const { span } = settings.value;
  const isTimeline = currentView().id === "timeline";
  if (!span || !summary.time || !(isTimeline || currentScene().span)) return null;
  const [start, end] = [span.start - summary.time.start, span.end - summary.time.start];
  const [from, to] = [start, end].map((time) => format.time(time, (end - start) / 100));
  return (
    <div class="chip span">
      <span>
        {from} to {to} <span class="faint">({format.weight(end - start, "milliseconds")})</span>
      </span>
      <CommandButton id="crop">Crop</CommandButton>
      {isTimeline && <button onClick={() => settings.set({ view: "aggregated" })}>Aggregate</button>}
      <CommandButton id="clearSpan" icon="close" />
    </div>
  );
}

function ZoomChip(): JSX.Element | null {
  useStore(cameras);
  if (!canGoBack()) return null;
  return (
    <div class="chip">
      <CommandButton id="back" icon="back" />
      {isZoomed() && <CommandButton id="reset" />}
    </div>
  );
}
