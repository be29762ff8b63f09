/** What colour means. A differential graph always has its scale; the modules come when called. */
import type { JSX } from "preact";
import type { ViewSummary } from "../../generated/ViewSummary";
import * as format from "../format";
import { deltaFill } from "../graph/theme";
import { useStore } from "../state/store";
import { settings, stage } from "../state/stores";
import { Swatch } from "./controls";

const STEPS = [-100, -60, -30, -10, 0, 10, 30, 60, 100];

export function Legend({ summary }: { summary: ViewSummary }): JSX.Element | null {
  const { picture } = useStore(stage);
  if (!settings.value.legendOpen || picture?.differential) return null;
  return (
    <ul class="legend chip" aria-label="Legend">
      {[...summary.modules, ["no module", summary.fills.length - 1] as const].map(([name, slot]) => (
        <li key={name}>
          <Swatch summary={summary} slot={slot} />
          {name}
        </li>
      ))}
    </ul>
  );
}

/** It keeps its room in the other views, so that nothing jumps. */
export function Scale({ summary }: { summary: ViewSummary }): JSX.Element {
  const { picture } = useStore(stage);
  const { saturation } = summary;
  return (
    <div
      class="scale"
      style={{ visibility: picture?.differential ? "" : "hidden" }}
      role="img"
      title="Colour is the cost that passes through a frame, in per cent of the baseline's total. ▲ and ▼ mark the function that changed."
      aria-label="Legend: blue is less, grey has no confirmed change, red more"
    >
      <span class="faint">{format.cost(-saturation)}</span>
      <span class="ramp">
        {STEPS.map((step) => (
          <span key={step} style={{ background: deltaFill(step) }} />
        ))}
      </span>
      <span class="faint">{format.cost(saturation)}</span>
    </div>
  );
}
