import type { JSX } from "preact";
import type { ViewSummary } from "../../generated/ViewSummary";
import { pages } from "../host";
import { currentView } from "../state/scene";
import { popup, settings } from "../state/stores";
import { VIEWS } from "../views";
import { Choice, CommandButton, IconButton } from "./controls";

export function Toolbar({ summary }: { summary: ViewSummary }): JSX.Element {
  const hasWidths = summary.baseline !== null && currentView().settings.includes("widths");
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
        {hasWidths && (
          <Choice
            label="Widths"
            value={settings.value.widths}
            options={[
              ["combined", "Width: combined"],
              ["baseline", "Width: baseline"],
              ["current", "Width: current"],
            ]}
            onChoose={(widths) => settings.set({ widths })}
          />
        )}
      </div>
      <div class="tools">
        {summary.baseline === null && <CommandButton id="pickBaseline">Compare…</CommandButton>}
        <CommandButton id="table">Table</CommandButton>
        <CommandButton id="search" icon="search" />
        <IconButton icon="export" title="Export" onClick={openExportMenu} />
        <CommandButton id="palette" icon="more" />
        <CommandButton id="help" icon="help" />
      </div>
    </header>
  );
}

function openExportMenu({ currentTarget }: MouseEvent): void {
  const { left, bottom } = (currentTarget as Element).getBoundingClientRect();
  const commands = ["json", "csv", "svg", "saveSnapshot"];
  popup.set({ open: { kind: "menu", at: { x: left, y: bottom + 2 }, title: "Export", commands } });
}
