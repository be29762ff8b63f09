/** Every function, ranked. Only the rows in sight exist, and they come from the daemon a page at a time. */
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { FunctionSummary } from "../../generated/FunctionSummary";
import type { TablePage } from "../../generated/TablePage";
import type { TableQuery } from "../../generated/TableQuery";
import { stepInList } from "../chrome/keys";
import { ask } from "../host";
import { Query, reportFailure } from "../state/query";
import { currentScene } from "../state/scene";
import { inTurn, openSource, revealFunction } from "../state/selection";
import { results, settings, type Summary } from "../state/stores";
import { columnsFor, isCompared, type Column } from "./columns";
import { ColumnHeader, TableBar } from "./TableBar";

const ROW = 22;
/** Rows are asked for in blocks: the one at the top edge, one before it, and enough to fill a tall window. */
const BLOCK = 32;
const BLOCKS = 4;

export function FunctionTable({ summary }: { summary: Summary }): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const [block, setBlock] = useState(0);
  /** The row that was picked last. The graph's selection may be some picks behind it. */
  const [pointed, point] = useState<number | null>(null);
  const picksUnderWay = useRef(0);
  const selectedKey = results.value.details?.function?.key ?? null;
  useLayoutEffect(() => {
    if (picksUnderWay.current === 0) point(null);
  }, [selectedKey]);
  const page = usePage(block, scroller, pointed ?? selectedKey);
  const columns = columnsFor(summary);
  const active = page?.rows.find((row) => row.key === (pointed ?? selectedKey));

  const pick = (row: FunctionSummary): void => {
    point(row.key);
    picksUnderWay.current++;
    revealFunction(row.key);
    inTurn(() => picksUnderWay.current--);
  };
  const pickAt = async (index: number, { rows, offset }: TablePage): Promise<void> => {
    const range = { offset: index, count: 1, find: null };
    const row =
      rows[index - offset] ??
      (await ask({ type: "table", query: currentQuery(), page: range })).value.rows[0];
    if (row) pick(row);
    scrollTo(scroller.current, index);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const grid = scroller.current;
    if (!page || !grid || event.target !== grid) return;
    const from = active ? page.offset + page.rows.indexOf(active) : Math.ceil(grid.scrollTop / ROW) - 1;
    const ends: Record<string, number> = { Home: 0, End: Math.max(0, page.total - 1) };
    const next = ends[event.key] ?? stepInList(event.key, from, page.total);
    if (next !== null) pickAt(next, page).catch(reportFailure);
    else if (event.key === "Enter") openSource(active?.row, page.generation);
    else return;
    event.preventDefault();
  };

  return (
    <section class={isCompared(summary) ? "functions compared" : "functions"} aria-label="Functions">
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

function currentQuery(): TableQuery {
  const { onlyMyCode, span } = currentScene();
  return { ...settings.value.table, onlyMyCode, span };
}

/** The rows round `block`. A new query scrolls to the top, and a new function to `find` to its row. */
function usePage(
  block: number,
  scroller: { current: HTMLElement | null },
  find: number | null,
): (TablePage & { generation: number }) | null {
  const [page, setPage] = useState<(TablePage & { generation: number }) | null>(null);
  const [pages, finder] = useMemo(
    () => [
      new Query<"table">(({ generation, value }) => setPage({ ...value, generation })),
      new Query<"table">(({ value }, _, isLatest) => {
        if (isLatest && value.found !== null) scrollTo(scroller.current, value.found);
      }),
    ],
    [scroller],
  );
  const { table, onlyMyCode } = settings.value;
  const query = currentQuery();
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [table, onlyMyCode, query.span]);
  useLayoutEffect(
    () => finder.want(find === null ? null : { type: "table", query, page: { offset: 0, count: 0, find } }),
    [find],
  );
  useLayoutEffect(() => {
    const offset = Math.max(0, block - 1) * BLOCK;
    pages.want({ type: "table", query, page: { offset, count: BLOCKS * BLOCK, find: null } });
  });
  return page;
}

function scrollTo(scroller: HTMLElement | null, index: number): void {
  if (!scroller) return;
  // The header stays in place, and takes one row of the height.
  const lowest = (index + 2) * ROW - scroller.clientHeight;
  scroller.scrollTop = Math.min(index * ROW, Math.max(scroller.scrollTop, lowest));
}
