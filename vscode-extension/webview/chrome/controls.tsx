/** The small parts that the bars and panels are made of. */
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { ViewSummary } from "../../generated/ViewSummary";
import { splitName } from "../format";
import { moduleFill } from "../graph/theme";
import { availableCommands } from "./commands";
import { focusGraph } from "./keys";

const ICONS = {
  back: "M7 3.5 2.5 8 7 12.5M2.5 8h11",
  close: "m4 4 8 8m0-8-8 8",
  down: "m3.5 6 4.5 4.5L12.5 6",
  filter: "M2.5 3h11L9.25 8.25v4.25l-2.5 1V8.25Z",
  more: "M3 8h1M7.5 8h1M12 8h1",
  search: "M11 6.75a4.25 4.25 0 1 1-8.5 0 4.25 4.25 0 0 1 8.5 0ZM10 10l3.75 3.75",
  swap: "M10.5 2.5 13 5l-2.5 2.5M13 5H3m2.5 3.5L3 11l2.5 2.5M3 11h10",
  up: "m3.5 10 4.5-4.5 4.5 4.5",
  warning: "M8 2.25 14.25 13.5H1.75ZM8 6.5v3.25M8 11.3v.4",
};

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

/** A button for a command, or nothing while that does not apply. */
export function CommandButton(props: {
  id: string;
  icon?: keyof typeof ICONS;
  children?: ComponentChildren;
}): JSX.Element | null {
  const [command] = availableCommands([props.id]);
  if (!command) return null;
  const press = (event: MouseEvent): void => {
    // After a click, the keys belong to the graph again. Someone who tabbed here keeps their place.
    if (event.detail > 0) focusGraph();
    command.run();
  };
  return (
    <button
      title={command.keys ? `${command.title} (${command.keys[0]})` : command.title}
      aria-label={props.icon && command.title}
      aria-pressed={command.isOn?.()}
      onClick={press}
    >
      {props.icon ? <Icon name={props.icon} /> : (props.children ?? command.title)}
    </button>
  );
}

export function IconButton(props: {
  icon: keyof typeof ICONS;
  title: string;
  onClick: (event: MouseEvent) => void;
}): JSX.Element {
  return (
    <button title={props.title} aria-label={props.title} onClick={props.onClick}>
      <Icon name={props.icon} />
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, text: string][];
  onChoose: (value: T) => void;
}

/** Shows a piece of state, and is also the way to change it where there is another. */
export function Choice<T extends string>({ label, value, options, onChoose }: ChoiceProps<T>): JSX.Element {
  // The list stays on a choice that failed to take effect, or the old one could not be chosen again.
  const [asked, setAsked] = useState(value);
  useLayoutEffect(() => setAsked(value), [value]);
  const onChange = (chosen: T): void => {
    setAsked(chosen);
    onChoose(chosen);
  };
  const text = options.find(([option]) => option === value)?.[1] ?? value;
  if (options.length < 2)
    return (
      <span class="choice" title={label}>
        <span>{text}</span>
      </span>
    );
  return (
    <span class="choice" title={label}>
      <span aria-hidden="true">{text}</span>
      <Icon name="down" />
      <select aria-label={label} value={asked} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {options.map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    </span>
  );
}

/** One of the daemon's sentences, in which backticks mark names. */
export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
  );
}

export function Swatch({ summary, slot }: { summary: ViewSummary; slot: number }): JSX.Element {
  return <span class="swatch" style={{ background: moduleFill(summary, slot) }} />;
}

/** Where room is short, the qualifiers go first. */
export function Name({ text, title }: { text: string; title?: string }): JSX.Element {
  const [qualifiers, own] = splitName(text);
  return (
    <span class="qualified" title={title ?? text}>
      {qualifiers && <span class="qualifiers">{qualifiers}</span>}
      <span class="own">{own}</span>
    </span>
  );
}

const SHORT_NOTES: Record<string, string> = { "newly observed": "new", "no longer observed": "gone" };

export function Tag({ note }: { note: string | null }): JSX.Element | null {
  if (note === null) return null;
  return (
    <span class="tag" title={note}>
      {SHORT_NOTES[note] ?? note}
    </span>
  );
}
