/** The daemon words its messages for the command line. An editor has buttons and settings instead of flags. */

export type Remedy = "follow" | "options" | "settings";

/** Outside backticks, where it would be part of a command for the user to run. */
const FLAG = /(?<=^|\s)--([a-z][a-z-]*)(?=[^`]*(?:`[^`]*`[^`]*)*$)/g;
const HAVE_CONTROLS = ["thread", "weight", "normalize"];

/** With `hasControls`, the viewer's selectors are at hand. Backticks stay, and mark names. */
export function withoutFlags(message: string, hasControls: boolean): { text: string; remedy: Remedy | null } {
  const flags = [...message.matchAll(FLAG)].map(([, name = ""]) => name);
  if (flags.length === 0) return { text: message, remedy: null };
  const isControlled = hasControls && flags.every((flag) => HAVE_CONTROLS.includes(flag));
  const remedy = flags.includes("match") ? "follow" : isControlled ? "options" : "settings";
  // The last clause is the advice, which a button replaces.
  const kept = remedy === "settings" ? message : message.replace(/; [^;]*--[^;]*$/, "");
  return { text: kept.replace(FLAG, "the setting `$1`"), remedy };
}

/** For where no markup can show. */
export function plain(message: string): string {
  return withoutFlags(message, false).text.replace(/`([^`]+)`/g, "“$1”");
}

/** `search.Find` for `example.com/shop/search.Find`, where a narrow place would show only the path. */
export function withoutImportPath(name: string): string {
  return name.replace(/^[^([< ]*\/(?=.)/, "");
}
