/** Everything that a reading of the graph depends on, always in sight. */
import type { JSX } from "preact";
import type { SideSummary } from "../../generated/SideSummary";
import type { ViewSummary } from "../../generated/ViewSummary";
import * as format from "../format";
import { choose } from "../host";
import { currentScene, currentView } from "../state/scene";
import { Choice, CommandButton } from "./controls";

export function StatusStrip({ summary }: { summary: ViewSummary }): JSX.Element {
  const { baseline, current } = summary;
  return (
    <footer class="strip" aria-label="Status">
      <ViewState summary={summary} />
      <Choice
        label="Value type"
        value={summary.valueType}
        options={summary.valueTypes.map((name) => [name, name])}
        onChoose={(weight) => choose({ weight })}
      />
      {baseline && <Side side={baseline} role="Baseline" summary={summary} />}
      <CommandButton id="swap" icon="swap" />
      <Side side={current} role="Current" summary={summary} />
      <CommandButton id="pin">Pin</CommandButton>
      <span class="choices">
        <Choice
          label="Matching"
          value={summary.matching}
          options={(["exact", "name-file", "follow"] as const).map((mode) => [mode, `match: ${mode}`])}
          onChoose={(match) => choose({ match })}
        />
        {baseline && <DeltaChoices summary={summary} />}
      </span>
    </footer>
  );
}

function ViewState({ summary }: { summary: ViewSummary }): JSX.Element {
  const { name, description, id } = currentView();
  const { bottomUp, onlyMyCode, span } = currentScene();
  const showsBothSides = id === "diff" || (id === "sandwich" && !span);
  const notes = [
    bottomUp && "bottom-up",
    onlyMyCode && "only my code",
    span && "one span",
    summary.baseline && !showsBothSides && "current side",
    id === "timeline" && summary.current.runs > 1 && "first run",
  ];
  return (
    <span title={description}>
      <strong>{name}</strong>
      {notes.map((note) => note && `, ${note}`)}
    </span>
  );
}

function Side(props: { side: SideSummary; role: "Baseline" | "Current"; summary: ViewSummary }): JSX.Element {
  const { side, role, summary } = props;
  const { dimension } = summary;
  const facts = [
    format.weight(side.total, dimension),
    side.runs > 1 && `mean of ${side.runs} runs`,
    side.unattributed > 0 && `${format.weight(side.unattributed, dimension)} unattributed`,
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
      {summary.baseline && <span class="faint">{role}</span>}
      <span class="label" title={`${role}: ${side.label} (${side.format}${duration})`}>
        {own === other ? side.label : own}
      </span>
      <span class="faint">{facts.filter(Boolean).join(", ")}</span>
      <Threads side={side} role={role} />
    </span>
  );
}

function Threads({ side, role }: { side: SideSummary; role: "Baseline" | "Current" }): JSX.Element {
  const { threads, selectedThreads } = side;
  const options = threads.map((name, index): [string, string] => [`${index}`, name || `thread ${index}`]);
  const isOne = selectedThreads.length === 1;
  const isSome = !isOne && selectedThreads.length < threads.length;
  if (threads.length > 1)
    options.unshift(["all", `${isSome ? `${selectedThreads.length} of` : "all"} ${threads.length} threads`]);
  return (
    <Choice
      label={`${role} thread`}
      value={isOne ? `${selectedThreads[0]}` : "all"}
      options={options}
      onChoose={(thread) => choose(role === "Baseline" ? { baseline_thread: thread } : { thread })}
    />
  );
}

function DeltaChoices({ summary }: { summary: ViewSummary }): JSX.Element {
  return (
    <>
      <Choice
        label="Basis. By default the table goes by self weight, and colours and hints by inclusive"
        value={summary.basis ?? "default"}
        options={(["default", "self", "inclusive"] as const).map((basis) => [basis, `basis: ${basis}`])}
        onChoose={(basis) => choose({ basis: basis === "default" ? null : basis })}
      />
      <Choice
        label="Metric"
        value={summary.metric}
        options={(["share", "absolute"] as const).map((metric) => [metric, `metric: ${metric}`])}
        onChoose={(metric) => choose({ metric })}
      />
      <Choice
        label="Scale the baseline to the current side"
        value={summary.normalize ?? "off"}
        options={(["off", "total", "duration"] as const).map((by) => [by, `normalize: ${by}`])}
        onChoose={(by) => choose({ normalize: by === "off" ? null : by })}
      />
    </>
  );
}
