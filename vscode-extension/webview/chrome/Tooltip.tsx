import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Measure } from "../../generated/Measure";
import type { ViewSummary } from "../../generated/ViewSummary";
import type { Weighed } from "../graph/picture";
import { useStore } from "../state/store";
import { pointer, stage } from "../state/stores";
import { placeNear } from "./place";
import { Weights } from "./Weights";

export function Tooltip({ summary }: { summary: ViewSummary }): JSX.Element | null {
  const { over } = useStore(pointer);
  const { picture } = stage.value;
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const origin = element.current?.parentElement?.getBoundingClientRect();
    if (element.current && origin && over)
      placeNear(element.current, { x: origin.x + over.at.x, y: origin.y + over.at.y }, 14);
  });
  if (!over || !picture) return null;
  const { label, chain, inclusive, self, row } = over.box;
  const measure = (weights: Weighed): Measure => ({
    ...weights,
    ...picture.changeOf(weights),
    baselineShare: picture.shareOf(weights, "baseline"),
    currentShare: picture.shareOf(weights, "current"),
  });
  return (
    <div ref={element} class="tooltip" role="tooltip">
      <strong>{label.name}</strong>
      {label.recorded !== null && <div class="faint">{label.recorded}</div>}
      {label.place !== null && <div class="faint">{label.place}</div>}
      <Weights
        groups={[
          {
            measures: { inclusive: measure(inclusive), self: measure(self) },
            upward: row < 0 || (picture.isBottomUp && row > 0),
          },
        ]}
        differential={picture.differential}
        dimension={summary.dimension}
      />
      {label.row === null && self.baseline + self.current > 0 && (
        <div class="faint">A root's self weight is unattributed.</div>
      )}
      {chain?.folded && (
        <div class="faint">
          A chain of {chain.length} frames, down to {chain.last}. Click the badge to unfold it.
        </div>
      )}
    </div>
  );
}
