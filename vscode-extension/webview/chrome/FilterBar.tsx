/** The filters of the command line. They change the comparison itself, so hints and exports follow. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Filter } from "../../generated/Filter";
import { choose } from "../host";
import { useStore } from "../state/store";
import { popup, settings } from "../state/stores";
import { IconButton } from "./controls";
import { focusGraph } from "./keys";

const FIELDS = [
  ["focus", "Focus", "keep stacks that match"],
  ["ignore", "Ignore", "drop stacks that match"],
  ["hide", "Hide", "remove frames that match"],
  ["label", "Label", "key=value"],
] as const;

const NONE: Filter = { focus: null, ignore: null, hide: null, label: null, "only-my-code": null };

/** It stays in sight for as long as any filter is in force. */
export function FilterBar({ filter }: { filter: Filter | null }): JSX.Element | null {
  const isFiltered = Object.values(filter ?? NONE).some(Boolean);
  const bar = useRef<HTMLDivElement>(null);
  const { wantsFilter } = useStore(popup);
  useLayoutEffect(() => {
    if (!wantsFilter) return;
    bar.current?.querySelector("input")?.focus();
    popup.set({ wantsFilter: false });
  }, [wantsFilter]);
  if (!isFiltered && !settings.value.filterOpen) return null;
  const close = (): void => {
    settings.set({ filterOpen: false });
    if (isFiltered) choose(NONE);
  };
  const leave = ({ key }: KeyboardEvent): void => {
    if (key !== "Escape") return;
    focusGraph();
    settings.set({ filterOpen: false });
  };
  return (
    <div ref={bar} class="filters" role="group" aria-label="Filters" onKeyDown={leave}>
      {FIELDS.map(([key, name, hint]) => (
        <Field
          key={key}
          name={name}
          hint={hint}
          value={filter?.[key] ?? ""}
          onEnter={(text) => choose({ [key]: text || null })}
        />
      ))}
      {filter?.["only-my-code"] && <span class="faint">only my code</span>}
      <IconButton icon="close" title="Remove the filters" onClick={close} />
    </div>
  );
}

function Field(props: {
  name: string;
  hint: string;
  value: string;
  onEnter: (text: string) => void;
}): JSX.Element {
  const { name, hint, value, onEnter } = props;
  const [text, setText] = useState(value);
  useLayoutEffect(() => setText(value), [value]);
  return (
    <label>
      {name}
      <input
        value={text}
        placeholder={hint}
        spellcheck={false}
        onInput={(event) => setText(event.currentTarget.value)}
        onChange={(event) => onEnter(event.currentTarget.value)}
      />
    </label>
  );
}
