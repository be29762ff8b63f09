/** The function table and the details, which share one strip under the graph. */
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { followDrag } from "../graph/drag";
import { clamp } from "../state/camera";
import { isTableOpen } from "../state/scene";
import { results, settings, type Summary } from "../state/stores";
import { FunctionTable } from "../table/FunctionTable";
import { DetailsPanel } from "./DetailsPanel";

const LOWEST = 60;
const KEY_STEPS: Record<string, number> = { ArrowUp: 30, ArrowDown: -30 };

export function Dock({ summary }: { summary: Summary }): JSX.Element | null {
  const dock = useRef<HTMLDivElement>(null);
  const { dockHeight, detailsOpen } = settings.value;
  const frame = detailsOpen ? results.value.details : null;
  if (!frame && !isTableOpen()) return null;

  const resize = (height: number): void => settings.set({ dockHeight: clamp(height, LOWEST, innerHeight) });
  const onPointerDown = (press: PointerEvent): void => {
    const bottom = dock.current?.getBoundingClientRect().bottom ?? 0;
    followDrag(document.body, press, (at) => resize(bottom - at.y));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = KEY_STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    resize((dock.current?.offsetHeight ?? 0) + step);
  };
  return (
    <div ref={dock} class="dock" style={{ height: dockHeight === null ? "" : `${dockHeight}px` }}>
      <div
        class="sash"
        role="separator"
        aria-label="Height of the panel"
        tabIndex={0}
        onPointerDown={onPointerDown}
        onKeyDown={onKeyDown}
      />
      {isTableOpen() && <FunctionTable summary={summary} />}
      {frame && <DetailsPanel frame={frame} summary={summary} />}
    </div>
  );
}
