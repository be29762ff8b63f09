/** The choices behind a graph. All but the widths change the comparison itself, so the hints follow. */
import type { ComponentChildren, JSX } from "preact";
import type { Offer } from "../../generated/Offer";
import type { SideSummary } from "../../generated/SideSummary";
import type { ViewSummary } from "../../generated/ViewSummary";
import { choose } from "../host";
import { currentView } from "../state/scene";
import { settings } from "../state/stores";
import { Choice } from "./controls";

export type Role = "Baseline" | "Current";

export function Options({ summary }: { summary: ViewSummary }): JSX.Element {
  const { baseline, current } = summary;
  return (
    <div>
      <Line name="Value type">
        <ValueTypes summary={summary} />
      </Line>
      {baseline?.thread && (
        <Line name="Baseline thread">
          <Threads side={baseline} role="Baseline" />
        </Line>
      )}
      {current.thread && (
        <Line name="Thread">
          <Threads side={current} role="Current" />
        </Line>
      )}
      <Line name="Pair functions">
        <Choice
          label="Matching"
          value={summary.matching}
          options={[
            ["follow", "wherever they moved"],
            ["exact", "by their exact place"],
            ["name-file", "by name and file"],
          ]}
          onChoose={(match) => choose({ match })}
        />
      </Line>
      {baseline && <DeltaOptions summary={summary} />}
    </div>
  );
}

export function ValueTypes({ summary }: { summary: ViewSummary }): JSX.Element {
  return (
    <Offers
      label="Value type"
      chosen={summary.valueType}
      text={summary.valueType}
      offers={summary.valueTypes}
    />
  );
}

/** Narrows every view to one test or benchmark. */
export function Cases({ summary }: { summary: ViewSummary }): JSX.Element | null {
  const [chosen, offers] = [summary.case ?? "", summary.cases];
  return offers.length === 0 ? null : <Offers label="Case" chosen={chosen} text={chosen} offers={offers} />;
}

export function Threads({ side, role }: { side: SideSummary; role: Role }): JSX.Element | null {
  const { thread, threads, selectedThreads } = side;
  if (thread === null) return null;
  const chosen =
    selectedThreads.length === 1 ? `${selectedThreads[0]}` : thread.startsWith("all") ? "all" : "some";
  return <Offers label={`${role} thread`} chosen={chosen} text={thread} offers={threads} />;
}

/** `text` names what is chosen, if that is no offer. */
function Offers(props: { label: string; chosen: string; text: string; offers: Offer[] }): JSX.Element {
  const { label, chosen, text, offers } = props;
  const options = offers.map(({ key, name }): [string, string] => [key, name]);
  if (!offers.some(({ key }) => key === chosen)) options.unshift([chosen, text]);
  const take = (key: string): void => choose(offers.find((offer) => offer.key === key)?.choices ?? {});
  return <Choice label={label} value={chosen} options={options} onChoose={take} />;
}

function DeltaOptions({ summary }: { summary: ViewSummary }): JSX.Element {
  return (
    <>
      {currentView().settings.includes("widths") && (
        <Line name="Width">
          <Choice
            label="Widths"
            value={settings.value.widths}
            options={[
              ["combined", "both sides"],
              ["baseline", "baseline"],
              ["current", "current"],
            ]}
            onChoose={(widths) => settings.set({ widths })}
          />
        </Line>
      )}
      <Line name="Colours and hints by">
        <Choice
          label="Basis"
          value={summary.basis ?? "inclusive"}
          options={[
            ["inclusive", "inclusive weight"],
            ["self", "self weight"],
          ]}
          onChoose={(basis) => choose({ basis: basis === "self" ? basis : null })}
        />
      </Line>
      <Line name="Deltas of">
        <Choice
          label="Metric"
          value={summary.metric}
          options={[
            ["share", "shares"],
            ["absolute", "weights"],
          ]}
          onChoose={(metric) => choose({ metric })}
        />
      </Line>
      <Line name="Scale the baseline">
        <Choice
          label="Scale the baseline"
          value={summary.normalize ?? "off"}
          options={[
            ["off", "no"],
            ["total", "to the current total"],
            ...(summary.baseline?.durationMs && summary.current.durationMs ? [BY_DURATION] : []),
          ]}
          onChoose={(by) => choose({ normalize: by === "off" ? null : by })}
        />
      </Line>
    </>
  );
}

const BY_DURATION: ["duration", string] = ["duration", "to the current duration"];

function Line({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  return (
    <p>
      <span class="faint">{name}</span>
      {children}
    </p>
  );
}
