import type { JSX } from "preact";
import type { ViewSummary } from "../../generated/ViewSummary";
import { pages } from "../host";
import { VIEWS } from "../views";
import { openMainMenu } from "./commands";
import { CommandButton, IconButton } from "./controls";

export function Toolbar({ summary }: { summary: ViewSummary }): JSX.Element {
  return (
    <header class="toolbar">
      <div class="segments" role="group" aria-label="View">
        {[...Object.values(VIEWS), ...pages()].map(({ id, name }) => (
          <CommandButton key={id} id={id}>
            {name}
          </CommandButton>
        ))}
      </div>
      <div class="options">
        <CommandButton id="bottomUp" />
        <CommandButton id="onlyMyCode" />
      </div>
      <div class="tools">
        {summary.baseline === null && <CommandButton id="pickBaseline">Compare…</CommandButton>}
        <CommandButton id="table">Table</CommandButton>
        <CommandButton id="filter" icon="filter" />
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
