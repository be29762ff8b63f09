import { inTurn } from "../state/selection";
import { popup } from "../state/stores";
import { availableCommands, commandGroups } from "./commands";

const NAMES: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
};
/** What a button or a list does something with by itself. */
const CONTROL_KEYS = /^(Enter|[↑↓←→]|Home|End|Page.*)$/;

export function listenForKeys(): void {
  const commands = Object.values(commandGroups()).flat();
  document.addEventListener("keydown", (event) => {
    const key = keyOf(event);
    const command = commands.find(({ keys }) => keys?.includes(key));
    if (!command || event.defaultPrevented || event.altKey || popup.value.open || isTaken(key, event.target))
      return;
    event.preventDefault();
    // The editor would act on the key as well.
    event.stopPropagation();
    const run = (): void => availableCommands([command.id])[0]?.run();
    // A text field must be there before the next letter is typed.
    if (["search", "filter", "palette"].includes(command.id)) run();
    else inTurn(run);
  });
}

export function focusGraph(): void {
  document.querySelector<HTMLElement>("canvas.graph")?.focus();
}

/** Where `key` moves the highlight in a list, or null if it does not. */
export function stepInList(key: string, index: number, length: number, page = 10): number | null {
  const target = { ArrowDown: index + 1, ArrowUp: index - 1, PageDown: index + page, PageUp: index - page }[
    key
  ];
  return target === undefined ? null : Math.max(0, Math.min(target, length - 1));
}

function keyOf({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): string {
  // Which signs take Shift depends on the keyboard.
  const isSign = key.length === 1 && key.toUpperCase() === key.toLowerCase();
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shiftKey && !isSign ? "Shift+" : ""}${name}`;
}

function isTaken(key: string, target: EventTarget | null): boolean {
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement)
    return !/Ctrl\+F|F3/.test(key);
  return (
    target instanceof HTMLButtonElement &&
    CONTROL_KEYS.test(key) &&
    !(target.closest(".toolbar") && key !== "Enter")
  );
}
