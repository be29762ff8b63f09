/** Everything that a reading of the graph depends on, always in sight. */
import type { JSX } from "preact";
import type { SideSummary } from "../../generated/SideSummary";
import type { ViewSummary } from "../../generated/ViewSummary";
import * as format from "../format";
import { currentPage, currentScene, currentView } from "../state/scene";
import { CommandButton } from "./controls";
import { Scale } from "./Legend";
import { Cases, Threads, ValueTypes, type Role } from "./Options";

export function StatusStrip({ summary }: { summary: ViewSummary }): JSX.Element {
  const { baseline, current } = summary;
  return (
    <footer class="strip" aria-label="Status">
      <ViewState summary={summary} />
      <ValueTypes summary={summary} />
      <Cases summary={summary} />
      {baseline && <Side side={baseline} role="Baseline" summary={summary} />}
      <CommandButton id="swap" icon="swap" />
      <Side side={current} role="Current" summary={summary} />
      <CommandButton id="pin">Pin</CommandButton>
      <span class="choices">
        {baseline && !currentPage() && <Scale summary={summary} />}
        <CommandButton id="options">{choicesOf(summary)}</CommandButton>
      </span>
    </footer>
  );
}

/** The pairing, and whatever else is not as by default. */
function choicesOf({ matching, basis, normalize }: ViewSummary): string {
  const { widths } = currentScene();
  const choices = [
    `match: ${matching}`,
    basis === "self" && "by self",
    normalize && "scaled",
    widths !== "combined" && `width: ${widths}`,
  ];
  return choices.filter(Boolean).join(", ");
}

function ViewState({ summary }: { summary: ViewSummary }): JSX.Element {
  const page = currentPage();
  if (page) return <strong>{page.name}</strong>;
  const { name, description, id } = currentView();
  const { bottomUp, onlyMyCode, span } = currentScene();
  const showsBothSides = id === "diff" || (id === "sandwich" && !span);
  const notes = [
    bottomUp && "bottom-up",
    onlyMyCode && "only my code",
    span && "one span",
    summary.baseline && !showsBothSides && "current side",
    (id === "timeline" || span) && summary.current.runs > 1 && "first run",
  ];
  return (
    <span title={description}>
      <strong>{name}</strong>
      {notes.map((note) => note && `, ${note}`)}
    </span>
  );
}

function Side(props: { side: SideSummary; role: Role; summary: ViewSummary }): JSX.Element {
  const { side, role, summary } = props;
  const { dimension } = summary;
  const facts = [
    format.weight(side.total, dimension),
    side.runs > 1 && `mean of ${side.runs} runs`,
    side.unattributed >= side.total / 100 &&
      side.unattributed > 0 &&
      `${format.weight(side.unattributed, dimension)} unattributed`,
    side.durationMs !== null &&
      dimension !== "milliseconds" &&
      `over ${format.weight(side.durationMs, "milliseconds")}`,
  ];
  const duration =
    side.durationMs === null ? "" : `, recorded for ${format.weight(side.durationMs, "milliseconds")}`;
  const [own, other] = [side, side === summary.current ? summary.baseline : summary.current].map(
    (each) => each && format.fileName(each.label),
  );
  return (
    <span class="side">
      {summary.baseline && <span class="faint detail">{role}</span>}
      <span class="label" title={`${role}: ${side.label} (${side.format}${duration})`}>
        {own === other ? side.label : own}
      </span>
      <span class="faint facts">{facts.filter(Boolean).join(", ")}</span>
      <Threads side={side} role={role} />
    </span>
  );
}
