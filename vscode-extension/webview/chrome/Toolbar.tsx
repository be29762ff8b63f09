import type { JSX } from "preact";
import type { ViewSummary } from "../../generated/ViewSummary";
import { pages } from "../host";
import { settings } from "../state/stores";
import { VIEWS } from "../views";
import { openMainMenu } from "./commands";
import { CommandButton, IconButton } from "./controls";

export function Toolbar({ summary }: { summary: ViewSummary }): JSX.Element {
  return (
    <header class="toolbar">
      <div class="segments" role="group" aria-label="View">
        {Object.values(VIEWS).map(({ id, name }) => (
          <CommandButton key={id} id={id}>
            {name}
          </CommandButton>
        ))}
        {pages().map(({ id, name }) => (
          <button
            key={id}
            aria-pressed={settings.value.page === id}
            onClick={() => settings.set({ page: id })}
          >
            {name}
          </button>
        ))}
      </div>
      <div class="options">
        <CommandButton id="bottomUp" />
        <CommandButton id="onlyMyCode" />
      </div>
      <div class="tools">
        {summary.baseline === null && <CommandButton id="pickBaseline">Compare…</CommandButton>}
        <CommandButton id="table">Table</CommandButton>
        <CommandButton id="filterOpen" icon="filter" />
        <CommandButton id="search" icon="search" />
        <IconButton icon="more" title="More" onClick={openMenu} />
      </div>
    </header>
  );
}

function openMenu({ currentTarget }: MouseEvent): void {
  const { left, bottom } = (currentTarget as Element).getBoundingClientRect();
  openMainMenu({ x: left, y: bottom + 2 });
}
