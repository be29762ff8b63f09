/** Self and inclusive weight as a small table, for the tooltip and the details. */
import type { JSX } from "preact";
import type { Dimension } from "../../generated/Dimension";
import type { Measure } from "../../generated/Measure";
import type { Measures } from "../../generated/Measures";
import * as format from "../format";

interface Props {
  caption?: string;
  measures: Measures;
  /** A path from callee to caller has one weight only. */
  upward?: boolean;
  differential: boolean;
  dimension: Dimension;
}

export function Weights({ caption, measures, upward, differential, dimension }: Props): JSX.Element {
  return (
    <table class="weights">
      {(caption ?? differential) && (
        <thead>
          <tr>
            <th colSpan={differential ? 1 : 3}>{caption}</th>
            {differential &&
              ["Baseline", "Current", "Delta"].map((name) => (
                <th key={name} colSpan={2}>
                  {name}
                </th>
              ))}
          </tr>
        </thead>
      )}
      <tbody>
        <Line
          name={upward ? "This path" : "Inclusive"}
          measure={measures.inclusive}
          differential={differential}
          dimension={dimension}
        />
        {!upward && (
          <Line name="Self" measure={measures.self} differential={differential} dimension={dimension} />
        )}
      </tbody>
    </table>
  );
}

function Line(props: {
  name: string;
  measure: Measure;
  differential: boolean;
  dimension: Dimension;
}): JSX.Element {
  const { name, measure, differential, dimension } = props;
  return (
    <tr>
      <th>{name}</th>
      {differential && <td>{format.weight(measure.baseline, dimension)}</td>}
      {differential && <td class="faint">{format.share(measure.baselineShare)}</td>}
      <td>{format.weight(measure.current, dimension)}</td>
      <td class="faint">{format.share(measure.currentShare)}</td>
      {differential && (
        <td class={format.tone(measure, "absolute")}>{format.delta(measure.delta, dimension)}</td>
      )}
      {differential && (
        <td class={format.tone(measure, "share")}>{format.change(measure, "share", dimension)}</td>
      )}
    </tr>
  );
}
