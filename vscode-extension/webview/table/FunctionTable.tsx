/** Every function, ranked. Only the rows in sight exist, and they come from the daemon a page at a time. */
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { FunctionSummary } from "../../generated/FunctionSummary";
import type { TablePage } from "../../generated/TablePage";
import type { ViewSummary } from "../../generated/ViewSummary";
import { stepInList } from "../chrome/keys";
import { Query } from "../state/query";
import { openSource, revealFunction } from "../state/selection";
import { results, settings } from "../state/stores";
import { columnsFor, type Column } from "./columns";
import { ColumnHeader, TableBar } from "./TableBar";

const ROW = 22;
/** Three blocks are asked for at a time: the one in sight and its neighbours. */
const BLOCK = 32;

export function FunctionTable({ summary }: { summary: ViewSummary & { generation: number } }): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const [block, setBlock] = useState(0);
  const page = usePage(block, scroller);
  const columns = columnsFor(summary);
  const [pointed, point] = useState<number | null>(null);
  const selectedKey = results.value.details?.function?.key ?? null;
  useLayoutEffect(() => point(null), [selectedKey]);
  const active = page?.rows.find((row) => row.key === (pointed ?? selectedKey));

  const pick = (row: FunctionSummary): void => {
    point(row.key);
    revealFunction(row.key);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!page || event.target !== scroller.current) return;
    const next = stepInList(event.key, active ? page.rows.indexOf(active) : -1, page.rows.length);
    const row = page.rows[next ?? -1];
    if (row) {
      pick(row);
      scrollTo(scroller.current, page.offset + page.rows.indexOf(row));
    } else if (event.key === "Enter") openSource(active?.row, page.generation);
    else return;
    event.preventDefault();
  };

  return (
    <section class={summary.baseline ? "functions compared" : "functions"} aria-label="Functions">
      <TableBar summary={summary} total={page?.total} />
      <div
        ref={scroller}
        class="grid"
        role="grid"
        aria-label="Functions"
        aria-rowcount={(page?.total ?? 0) + 1}
        aria-activedescendant={active && `function-${active.row}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={(event) => setBlock(Math.floor(event.currentTarget.scrollTop / ROW / BLOCK))}
      >
        <div role="row" class="heads" aria-rowindex={1}>
          {columns.map((column) => (
            <ColumnHeader key={column.id} column={column} />
          ))}
        </div>
        <div
          role="rowgroup"
          style={{ height: `${(page?.total ?? 0) * ROW}px`, paddingTop: `${(page?.offset ?? 0) * ROW}px` }}
        >
          {page?.rows.map((row, index) => (
            <div
              key={row.key}
              id={`function-${row.row}`}
              role="row"
              aria-rowindex={page.offset + index + 2}
              aria-selected={row === active}
              onClick={(event) =>
                event.ctrlKey || event.metaKey ? openSource(row.row, page.generation) : pick(row)
              }
              onDblClick={() => openSource(row.row, page.generation)}
            >
              {columns.map((column) => (
                <Cell key={column.id} column={column} row={row} />
              ))}
            </div>
          ))}
        </div>
        {page?.total === 0 && <p class="faint">No function passes the search and the filter.</p>}
      </div>
    </section>
  );
}

function Cell({ column, row }: { column: Column; row: FunctionSummary }): JSX.Element {
  return (
    <div role="gridcell" class={column.id + (column.isText ? "" : " number")}>
      {column.cell(row)}
    </div>
  );
}

/** The rows round `block`. A new query scrolls to the top, and a new selection to its function. */
function usePage(
  block: number,
  scroller: { current: HTMLElement | null },
): (TablePage & { generation: number }) | null {
  const [page, setPage] = useState<(TablePage & { generation: number }) | null>(null);
  const [pages, finder] = useMemo(
    () => [
      new Query<"table">(({ generation, value }) => setPage({ ...value, generation })),
      new Query<"table">(({ value }) => {
        if (value.found !== null) scrollTo(scroller.current, value.found);
      }),
    ],
    [scroller],
  );
  const { table, onlyMyCode } = settings.value;
  const query = { ...table, onlyMyCode };
  const find = results.value.details?.function?.key ?? null;
  useLayoutEffect(() => { scroller.current?.scrollTo(0, 0); }, [table, onlyMyCode]);
  useLayoutEffect(
    () => finder.want(find === null ? null : { type: "table", query, page: { offset: 0, count: 0, find } }),
    [find],
  );
  useLayoutEffect(() => {
    const offset = Math.max(0, block - 1) * BLOCK;
    pages.want({ type: "table", query, page: { offset, count: 3 * BLOCK, find: null } });
  });
  return page;
}

function scrollTo(scroller: HTMLElement | null, index: number): void {
  if (!scroller) return;
  // The header stays in place, and takes one row of the height.
  const lowest = (index + 2) * ROW - scroller.clientHeight;
  scroller.scrollTop = Math.min(index * ROW, Math.max(scroller.scrollTop, lowest));
}
