/** The selected frame, for the eye and for a screen reader. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FrameDetails } from "../../generated/FrameDetails";
import type { ViewSummary } from "../../generated/ViewSummary";
import * as format from "../format";
import { clearSelection, inTurn, show } from "../state/selection";
import { CommandButton, IconButton, Name, Prose, Swatch, Tag } from "./controls";
import { Weights } from "./Weights";

export function DetailsPanel({ frame, summary }: { frame: FrameDetails; summary: ViewSummary }): JSX.Element {
  const { function: whole, differential } = frame;
  // Where there is no room beside the table, the details are one line until they are asked for.
  const [isExpanded, setExpanded] = useState(false);
  const groups = [{ caption: "This instance", measures: frame.instance, upward: frame.upward }];
  if (whole) groups.push({ caption: "All instances", measures: whole.measures, upward: false });
  return (
    <section class={isExpanded ? "details expanded" : "details"} aria-label="Selected frame">
      <header>
        {whole && <Swatch summary={summary} slot={whole.slot} />}
        <strong>
          <Name text={frame.name} title={whole?.recorded} />
        </strong>
        {differential && whole && <Tag note={whole.note} />}
        <span class="place" title={whole?.place ?? undefined}>
          <CommandButton id="source">{whole?.place ? format.fileName(whole.place) : undefined}</CommandButton>
        </span>
        <CommandButton id="centre">Sandwich</CommandButton>
        <span class="expander">
          <IconButton
            icon={isExpanded ? "down" : "up"}
            title={isExpanded ? "Show the table" : "Show the details"}
            onClick={() => setExpanded(!isExpanded)}
          />
        </span>
        <IconButton icon="close" title="Deselect" onClick={clearSelection} />
      </header>
      <div class="body">
        <Weights groups={groups} differential={differential} dimension={summary.dimension} />
        <Stack frame={frame} summary={summary} />
        <div class="notes">
          {frame.time && summary.time && (
            <Moment
              start={frame.time.start - summary.time.start}
              length={frame.time.end - frame.time.start}
            />
          )}
          {whole?.pairedWith && <p class="faint">Paired with {whole.pairedWith}</p>}
          {frame.explanation !== null && (
            <p class="faint">
              <Prose text={frame.explanation} />
            </p>
          )}
        </div>
      </div>
    </section>
  );
}

export function Announcer({
  frame,
  summary,
}: {
  frame: FrameDetails | null;
  summary: ViewSummary;
}): JSX.Element {
  return (
    <div class="unseen" aria-live="polite" aria-atomic="true">
      {frame && describe(frame, summary)}
    </div>
  );
}

function Moment({ start, length }: { start: number; length: number }): JSX.Element {
  return (
    <p class="faint">
      Starts at {format.time(start, length / 100)} and lasts {format.weight(length, "milliseconds")}.
    </p>
  );
}

function Stack({
  frame: { stack, address },
  summary,
}: {
  frame: FrameDetails;
  summary: ViewSummary;
}): JSX.Element {
  const goUp = (steps: number): void => {
    const path = address.path.slice(0, address.path.length - steps);
    inTurn(() => show({ by: "address", address: { ...address, path } }));
  };
  return (
    <ol class="stack" aria-label="Stack">
      {stack.map(({ name, place, slot }, steps) => (
        <li key={steps} onClick={() => goUp(steps)}>
          <Swatch summary={summary} slot={slot} />
          <Name text={name} />
          <span class="faint">{place}</span>
        </li>
      ))}
      {address.path.length > stack.length && (
        <li class="faint">and {format.count(address.path.length - stack.length, "more frame")}</li>
      )}
    </ol>
  );
}

function describe(
  { name, instance, differential, address, chain, upward }: FrameDetails,
  { dimension }: ViewSummary,
): string {
  const { current, currentShare, delta, shareDelta, cost } = instance.inclusive;
  const parts = [
    name,
    `${format.weight(current, dimension)}, ${format.share(currentShare)}`,
    differential && `changed by ${format.points(shareDelta)}, ${format.delta(delta, dimension)}`,
    cost !== null && `costs ${format.cost(cost)}`,
    !upward && `self ${format.weight(instance.self.current, dimension)}`,
    `depth ${address.path.length}`,
    chain?.folded && `folded chain of ${chain.length}`,
  ];
  return parts.filter(Boolean).join("; ");
}
