/** The table's columns, for a single profile and for a comparison. */
import type { ComponentChildren } from "preact";
import type { Basis } from "../../generated/Basis";
import type { FunctionSummary } from "../../generated/FunctionSummary";
import type { Measure } from "../../generated/Measure";
import type { TableColumn } from "../../generated/TableColumn";
import type { ViewSummary } from "../../generated/ViewSummary";
import { Name, Swatch, Tag } from "../chrome/controls";
import * as format from "../format";
import { currentScene } from "../state/scene";
import { settings } from "../state/stores";

export interface Column {
  id: TableColumn;
  title: string;
  isText?: true;
  cell: (row: FunctionSummary) => ComponentChildren;
}

/** A span is a stretch of the current side's time, and has no baseline. */
export function isCompared(summary: ViewSummary): boolean {
  return summary.baseline !== null && currentScene().span === null;
}

export function tableBasis(summary: ViewSummary): Basis {
  return settings.value.table.basis ?? summary.basis ?? "self";
}

export function columnsFor(summary: ViewSummary): Column[] {
  const { dimension } = summary;
  const weightAndShare = (weight: number, share: number | null): ComponentChildren => (
    <>
      {format.weight(weight, dimension)}
      <span class="share">
        <span class="bar" style={{ width: `${share ?? 0}%` }} />
        {format.share(share)}
      </span>
    </>
  );
  const current = (measure: Measure): ComponentChildren =>
    weightAndShare(measure.current, measure.currentShare);
  const identity: Column[] = [
    { id: "name", title: "Function", isText: true, cell: (row) => name(row, summary) },
    { id: "place", title: "File", isText: true, cell: place },
  ];
  if (!isCompared(summary)) {
    return [
      ...identity,
      { id: "self", title: "Self", cell: (row) => current(row.measures.self) },
      { id: "inclusive", title: "Inclusive", cell: (row) => current(row.measures.inclusive) },
    ];
  }
  const basis = tableBasis(summary);
  const of = (row: FunctionSummary): Measure => row.measures[basis];
  return [
    ...identity,
    {
      id: "cost",
      title: "Cost",
      cell: (row) =>
        of(row).cost !== null && (
          <span class={format.tone(of(row))}>{format.change(of(row), "share", dimension)}</span>
        ),
    },
    {
      id: "baseline",
      title: "Baseline",
      cell: (row) => weightAndShare(of(row).baseline, of(row).baselineShare),
    },
    { id: "current", title: "Current", cell: (row) => current(of(row)) },
    {
      id: "delta",
      title: "Delta",
      cell: (row) => <span class={format.tone(of(row))}>{format.delta(of(row).delta, dimension)}</span>,
    },
    {
      id: "shareDelta",
      title: "Share delta",
      cell: (row) => <span class="faint">{format.points(of(row).shareDelta)}</span>,
    },
    {
      id: "verdict",
      title: "Verdict",
      isText: true,
      cell: (row) => (
        <span class={of(row).cost === null ? "faint" : ""}>
          {row.verdict === "noise" ? "unconfirmed" : row.verdict}
        </span>
      ),
    },
  ];
}

function name(row: FunctionSummary, summary: ViewSummary): ComponentChildren {
  return (
    <>
      <Swatch summary={summary} slot={row.slot} />
      <Name text={row.name} title={row.recorded} />
      {isCompared(summary) && <Tag note={row.note} />}
    </>
  );
}

function place({ place, pairedWith }: FunctionSummary): ComponentChildren {
  return (
    <span class="faint" title={[place, pairedWith && `Paired with ${pairedWith}`].filter(Boolean).join("\n")}>
      {place && format.fileName(place)}
      {pairedWith && ` ← ${pairedWith}`}
    </span>
  );
}
