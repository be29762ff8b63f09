/** The span of time that is selected in the timeline. */
import type { Span } from "../../generated/Span";
import { clamp, jumpTo } from "./camera";
import { results, settings } from "./stores";

/** Selects what lies between two points of the timeline's plane. */
export function selectSpan(from: number, to: number): void {
  const whole = results.value.summary?.time;
  if (!whole || from === to) return;
  const timeAt = (x: number): number => whole.start + clamp(x, 0, 1) * (whole.end - whole.start);
  settings.set({ span: { start: timeAt(Math.min(from, to)), end: timeAt(Math.max(from, to)) } });
}

/** A new recording's clock starts somewhere else, so the span keeps its distance from the start. */
export function carrySpan(from: Span | null, to: Span | null): void {
  const { span } = settings.value;
  const overlaps = ({ start, end }: Span): boolean => to !== null && start < to.end && to.start < end;
  if (!span || overlaps(span)) return;
  const shift = from && to ? to.start - from.start : 0;
  const carried = { start: span.start + shift, end: span.end + shift };
  settings.set({ span: overlaps(carried) ? carried : null });
}

export function spanOnPlane(): { left: number; right: number } | null {
  const [span, whole] = [settings.value.span, results.value.summary?.time];
  if (!span || !whole) return null;
  const length = whole.end - whole.start;
  return { left: (span.start - whole.start) / length, right: (span.end - whole.start) / length };
}

export function cropToSpan(): void {
  const range = spanOnPlane();
  if (range) jumpTo(range);
}
