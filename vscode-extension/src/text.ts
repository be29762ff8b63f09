/** Makes text from a profile safe for the places where VS Code looks for markup. */

const WORD_JOINER = "\u2060";

/** Breaks `[label](command:…)` links and `$(icon)` references with a character that has no width. */
export function inert(text: string): string {
  return text.replaceAll("](", `]${WORD_JOINER}(`).replaceAll("$(", `$${WORD_JOINER}(`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
