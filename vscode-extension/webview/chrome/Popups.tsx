/** Controls that come when called: the command palette, menus and the help. */
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ViewSummary } from "../../generated/ViewSummary";
import { useStore } from "../state/store";
import { popup, type Point } from "../state/stores";
import { availableCommands, type Command } from "./commands";
import { Help } from "./Help";
import { focusGraph, stepInList } from "./keys";
import { Options } from "./Options";
import { placeNear } from "./place";

export function Popups({ summary }: { summary: ViewSummary }): JSX.Element {
  const { open, toast } = useStore(popup);
  return (
    <>
      {open?.kind === "palette" && (
        <Dialog kind="palette" title="Commands">
          <Palette />
        </Dialog>
      )}
      {open?.kind === "menu" && (
        <Dialog kind="menu" title={open.title} at={open.at}>
          <Menu title={open.title} commands={availableCommands(open.commands)} />
        </Dialog>
      )}
      {open?.kind === "options" && (
        <Dialog kind="options" title="Options">
          <Options summary={summary} />
        </Dialog>
      )}
      {open?.kind === "help" && (
        <Dialog kind="help" title="Keys and gestures">
          <Help />
        </Dialog>
      )}
      <div class="toast" role="status">
        {toast}
      </div>
    </>
  );
}

function Dialog(props: {
  kind: string;
  title: string;
  at?: Point;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    if (dialog.current && props.at) placeNear(dialog.current, props.at, 0);
  }, [props.at]);
  // The backdrop is the only part of the dialog itself that a pointer can reach.
  const onPress = (event: MouseEvent): void => {
    if (event.target === dialog.current) close();
  };
  return (
    <dialog
      ref={dialog}
      class={props.kind}
      aria-label={props.title}
      onCancel={close}
      onPointerDown={onPress}
      onContextMenu={(event) => event.preventDefault()}
    >
      {props.children}
    </dialog>
  );
}

function Palette(): JSX.Element {
  const [text, setText] = useState("");
  const words = text.toLowerCase().split(" ");
  const commands = availableCommands().filter(({ title }) =>
    words.every((word) => title.toLowerCase().includes(word)),
  );
  const list = useCommandList(commands, "option");
  return (
    <div>
      <input
        role="combobox"
        aria-label="Command"
        aria-expanded="true"
        aria-controls="commands"
        placeholder="Type a command"
        spellcheck={false}
        onInput={(event) => setText(event.currentTarget.value)}
        {...list.owner}
      />
      <ul id="commands" role="listbox">
        {list.items}
      </ul>
      {commands.length === 0 && <p class="faint">No such command here.</p>}
    </div>
  );
}

function Menu({ title, commands }: { title: string; commands: Command[] }): JSX.Element {
  const list = useCommandList(commands, "menuitem");
  return (
    <ul role="menu" aria-label={title} tabIndex={0} {...list.owner}>
      {list.items}
    </ul>
  );
}

interface CommandList {
  items: JSX.Element[];
  /** For the element that has the focus. */
  owner: { onKeyDown: (event: KeyboardEvent) => void; "aria-activedescendant": string };
}

function useCommandList(commands: Command[], role: "option" | "menuitem"): CommandList {
  const [chosen, choose] = useState<string>();
  const active = commands.find(({ id }) => id === chosen) ?? commands[0];
  const activeId = `command-${active?.id}`;
  useLayoutEffect(() => {
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const next = active ? stepInList(event.key, commands.indexOf(active), commands.length) : null;
    if (next !== null) choose(commands[next]?.id);
    else if (event.key === "Enter" && active) run(active);
    else return;
    event.preventDefault();
  };
  const items = commands.map((command) => (
    <li
      key={command.id}
      id={`command-${command.id}`}
      role={role}
      class={command === active ? "active" : ""}
      onPointerMove={() => choose(command.id)}
      onClick={() => run(command)}
    >
      <span>{command.title}</span>
      {command.isOn?.() && <span class="faint">on</span>}
      {command.keys && <kbd aria-hidden="true">{command.keys[0]}</kbd>}
    </li>
  ));
  return { items, owner: { onKeyDown, "aria-activedescendant": activeId } };
}

function run(command: Command): void {
  close();
  command.run();
}

function close(): void {
  // Nothing behind a modal dialog can take the focus until it has closed.
  document.querySelector("dialog")?.close();
  popup.set({ open: null });
  focusGraph();
}
