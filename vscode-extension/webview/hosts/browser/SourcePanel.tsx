/** A function's source beside the graph, with its hints. While it is open, it follows the selection. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ListedLine } from "../../../generated/ListedLine";
import type { Listing } from "../../../generated/Listing";
import { IconButton, Prose } from "../../chrome/controls";
import * as format from "../../format";
import { Store, useStore } from "../../state/store";
import { results } from "../../state/stores";
import { EditorChoice, EditorLink } from "./EditorLink";
import { call, messageOf } from "./site";

const OPEN = "source";

const panel = new Store<{ wanted: string | null; generation: number; shown: Listing | string | null }>({
  wanted: null,
  generation: 0,
  shown: null,
});

export async function showSource(generation: number, row: number): Promise<void> {
  const wanted = `${generation}:${row}`;
  sessionStorage.setItem(OPEN, "open");
  panel.set({ wanted, generation });
  const shown = await call<Listing>("source", { generation, row }).catch(messageOf);
  if (panel.value.wanted === wanted) panel.set({ shown });
}

export function followSelection(): void {
  let last = results.value.details;
  results.subscribe(() => {
    const { details, summary } = results.value;
    const row = details?.function?.row;
    if (details !== last && details && row != null && sessionStorage.getItem(OPEN))
      void showSource(details.generation, row);
    // The old figures must not stand beside a new graph.
    else if (row == null && panel.value.wanted && summary?.generation !== panel.value.generation)
      closeSource();
    last = details;
  });
}

export function SourcePanel(): JSX.Element | null {
  const { shown } = useStore(panel);
  if (shown === null) return null;
  const closer = <IconButton icon="close" title="Close the source (Esc)" onClick={closeSource} />;
  return (
    <aside class="source" aria-label="Source">
      {typeof shown === "string" ? (
        <>
          <header>
            <strong>No source</strong>
            {closer}
          </header>
          <p class="note">
            <Prose text={shown} />
          </p>
        </>
      ) : (
        <>
          <header>
            <strong title={shown.name}>{shown.name}</strong>
            <EditorLink file={shown.file} line={shown.line}>
              {shown.path}:{shown.line}
            </EditorLink>
            <EditorChoice />
            {closer}
          </header>
          {shown.hint !== null && <p class={`note hint ${shown.tone}`}>{shown.hint}</p>}
          {shown.note !== null && (
            <p class="note faint">
              <Prose text={shown.note} />
            </p>
          )}
          <Lines listing={shown} />
        </>
      )}
    </aside>
  );
}

function Lines({ listing }: { listing: Listing }): JSX.Element {
  const { lines, unit, file } = listing;
  const heaviest = lines.reduce((most, line) => Math.max(most, line.inclusive), 0);
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => scroller.current?.querySelector(".heaviest")?.scrollIntoView({ block: "center", inline: "start" }),
    [file, listing.line],
  );
  const weight = (value: number): string => (value > 0 ? format.weight(value, unit) : "");
  const row = ({ line, text, self, inclusive, hint, tone }: ListedLine): JSX.Element => (
    <tr key={line} class={heaviest > 0 && inclusive === heaviest ? "heaviest" : ""}>
      {heaviest > 0 && (
        <>
          <td>{weight(self)}</td>
          <td class="heat" style={{ "--heat": `${(45 * inclusive) / heaviest}%` }}>
            {weight(inclusive)}
          </td>
        </>
      )}
      <td class="number">
        <EditorLink file={file} line={line}>
          {line}
        </EditorLink>
      </td>
      <td class="code">
        {text}
        {hint !== null && (
          <div class={`hint ${tone}`}>
            {/^\s*/.exec(text)?.[0]}
            {hint}
          </div>
        )}
      </td>
    </tr>
  );
  return (
    <div class="lines" ref={scroller} tabIndex={0}>
      <table>
        {heaviest > 0 && (
          <thead>
            <tr>
              <th>self</th>
              <th>inclusive</th>
              <th colSpan={2} />
            </tr>
          </thead>
        )}
        <tbody>{lines.map(row)}</tbody>
      </table>
    </div>
  );
}

/** False if it was not open. */
export function closeSource(): boolean {
  const wasOpen = panel.value.shown !== null;
  sessionStorage.removeItem(OPEN);
  panel.set({ wanted: null, shown: null });
  return wasOpen;
}
