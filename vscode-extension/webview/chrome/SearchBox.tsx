import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as format from "../format";
import { closeSearch, stepMatch } from "../state/selection";
import { results, settings } from "../state/stores";
import { IconButton } from "./controls";
import { focusGraph } from "./keys";

export function SearchBox(): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (settings.value.search === "") field.current?.focus();
  }, []);
  return (
    <div class="search" role="search">
      <input
        ref={field}
        aria-label="Search frames"
        placeholder="Search (regular expression)"
        spellcheck={false}
        value={settings.value.search ?? ""}
        onInput={(event) => search(event.currentTarget.value)}
        onKeyDown={onKey}
      />
      <output>{settings.value.search && outcome()}</output>
      <IconButton icon="up" title="Previous match (Shift+Enter)" onClick={() => stepMatch(-1)} />
      <IconButton icon="down" title="Next match (Enter)" onClick={() => stepMatch(1)} />
      <IconButton icon="close" title="Close (Esc)" onClick={close} />
    </div>
  );
}

function outcome(): string {
  const { search, match } = results.value;
  if (!search) return "";
  const manner = search.literal ? " as plain text" : "";
  if (search.frames === 0) return `No match${manner}`;
  const frames = (search.complete ? "" : "over ") + format.count(search.frames, "match", "matches");
  const shares = [search.baselineShare, search.currentShare].filter((share) => share !== null);
  return `${match?.of === search.frames ? `${match.index + 1} of ` : ""}${frames}${manner} · ${shares.map(format.share).join(" → ")}`;
}

function search(pattern: string): void {
  settings.set({ search: pattern });
  results.set({ match: null });
}

function close(): void {
  closeSearch();
  focusGraph();
}

function onKey(event: KeyboardEvent): void {
  if (event.key === "Enter") stepMatch(event.shiftKey ? -1 : 1);
  else if (event.key === "ArrowDown") focusGraph();
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
}
