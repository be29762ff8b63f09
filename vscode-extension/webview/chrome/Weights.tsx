/** Self and inclusive weight as a small table, for the tooltip and the details. */
import type { JSX } from "preact";
import type { Dimension } from "../../generated/Dimension";
import type { Measure } from "../../generated/Measure";
import type { Measures } from "../../generated/Measures";
import * as format from "../format";

interface Group {
  caption?: string;
  measures: Measures;
  /** A path from callee to caller has one weight only. */
  upward?: boolean;
}

interface Columns {
  differential: boolean;
  dimension: Dimension;
}

const SIDES = ["Baseline", "Current", "Delta"];

/** The groups are one table, so that their figures line up. */
export function Weights({ groups, ...columns }: { groups: Group[] } & Columns): JSX.Element {
  return (
    <table class="weights">
      {groups.map(({ caption, measures, upward }, index) => {
        const heads = columns.differential && index === 0 ? SIDES : [];
        return (
          <tbody key={caption}>
            {(caption !== undefined || heads.length > 0) && (
              <tr class="caption">
                <th colSpan={heads.length > 0 ? 1 : 3}>{caption}</th>
                {heads.map((name) => (
                  <th key={name} colSpan={2}>
                    {name}
                  </th>
                ))}
              </tr>
            )}
            <Line name={upward ? "This path" : "Inclusive"} measure={measures.inclusive} {...columns} />
            {!upward && <Line name="Self" measure={measures.self} {...columns} />}
          </tbody>
        );
      })}
    </table>
  );
}

function Line(props: { name: string; measure: Measure } & Columns): JSX.Element {
  const { name, measure, differential, dimension } = props;
  return (
    <tr>
      <th>{name}</th>
      {differential && <td>{format.weight(measure.baseline, dimension)}</td>}
      {differential && <td class="faint">{format.share(measure.baselineShare)}</td>}
      <td>{format.weight(measure.current, dimension)}</td>
      <td class="faint">{format.share(measure.currentShare)}</td>
      {differential && <td class={format.tone(measure)}>{format.delta(measure.delta, dimension)}</td>}
      {differential && <td class="faint">{format.points(measure.shareDelta)}</td>}
    </tr>
  );
}
