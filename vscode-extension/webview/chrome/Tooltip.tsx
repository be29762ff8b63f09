import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Measure } from "../../generated/Measure";
import type { ViewSummary } from "../../generated/ViewSummary";
import * as format from "../format";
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
  const { label, chain, cost, self, row } = over.box;
  const measure = (basis: "self" | "inclusive"): Measure => ({
    ...over.box[basis],
    ...picture.changeOf(over.box, basis),
    baselineShare: picture.shareOf(over.box[basis], "baseline"),
    currentShare: picture.shareOf(over.box[basis], "current"),
  });
  return (
    <div ref={element} class="tooltip" role="tooltip">
      <strong>{label.name}</strong>
      {label.recorded !== null && <div class="faint">{label.recorded}</div>}
      {label.place !== null && <div class="faint">{label.place}</div>}
      {cost !== null && (
        <div class={format.tone({ cost })}>
          {format.MARKS[format.tone({ cost })]} {cost > 0 ? "Costs" : "Saves"} {format.share(Math.abs(cost))}{" "}
          of the baseline's total
        </div>
      )}
      <Weights
        groups={[
          {
            measures: { inclusive: measure("inclusive"), self: measure("self") },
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
