/** The controls that choose the table's rows and their order. */
import type { JSX } from "preact";
import type { ViewSummary } from "../../generated/ViewSummary";
import { Choice, Icon, IconButton } from "../chrome/controls";
import * as format from "../format";
import { settings, type Settings } from "../state/stores";
import { isCompared, tableBasis, type Column } from "./columns";

export function TableBar({
  summary,
  total,
}: {
  summary: ViewSummary;
  total: number | undefined;
}): JSX.Element {
  const { search, filter, sort } = settings.value.table;
  const ranking = isCompared(summary) ? "cost" : `${tableBasis(summary)} weight`;
  return (
    <header>
      <input
        aria-label="Search functions"
        placeholder="Name or file"
        spellcheck={false}
        value={search}
        onInput={(event) => change({ search: event.currentTarget.value })}
      />
      {isCompared(summary) && (
        <Choice
          label="Filter"
          value={filter}
          options={[
            ["all", "All"],
            ["increased", "Increased"],
            ["decreased", "Decreased"],
            ["newly", "Newly observed"],
            ["noLonger", "No longer observed"],
          ]}
          onChoose={(chosen) => change({ filter: chosen })}
        />
      )}
      {isCompared(summary) && (
        <Choice
          label="Weight in the table"
          value={tableBasis(summary)}
          options={[
            ["self", "Self"],
            ["inclusive", "Inclusive"],
          ]}
          onChoose={(basis) => change({ basis })}
        />
      )}
      <output class="faint">
        {total !== undefined && format.count(total, "function")}
        {sort === "rank" && `, by ${ranking}`}
      </output>
      {sort !== "rank" && (
        <button onClick={() => change({ sort: "rank", ascending: false })}>By {ranking}</button>
      )}
      <IconButton icon="close" title="Close the table" onClick={() => settings.set({ tableOpen: false })} />
    </header>
  );
}

export function ColumnHeader({ column }: { column: Column }): JSX.Element {
  const { sort, ascending } = settings.value.table;
  const isSorted = sort === column.id;
  const direction = ascending ? "ascending" : "descending";
  return (
    <div
      role="columnheader"
      class={column.id + (column.isText ? "" : " number")}
      aria-sort={isSorted ? direction : "none"}
    >
      <button
        onClick={() => change({ sort: column.id, ascending: isSorted ? !ascending : column.isText === true })}
      >
        {column.title}
        {isSorted && <Icon name={ascending ? "up" : "down"} />}
      </button>
    </div>
  );
}

function change(changes: Partial<Settings["table"]>): void {
  settings.set({ table: { ...settings.value.table, ...changes } });
}
