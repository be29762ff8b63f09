/** Text that fits its box. Measuring is the slowest part of a paint, so widths are kept. */

const MOST_KEPT = 50_000;
/** Less room than this shows too little of a name to be worth the clutter. */
const LEAST_ROOM = 22;

const widths = new Map<string, number>();

/** Call when the font changes. */
export function forgetTextWidths(): void {
  widths.clear();
}

export function textWidth(context: CanvasRenderingContext2D, text: string): number {
  let width = widths.get(text);
  if (width === undefined) {
    if (widths.size >= MOST_KEPT) widths.clear();
    width = context.measureText(text).width;
    widths.set(text, width);
  }
  return width;
}

/**
 * The name, or as much of it as fits, or "". A qualified name loses its qualifiers first, since its end is
 * what tells it from its neighbours.
 */
export function fit(context: CanvasRenderingContext2D, name: string, room: number): string {
  if (room < LEAST_ROOM / 3) return "";
  if (textWidth(context, name) <= room) return name;
  if (room < LEAST_ROOM) return "";
  let shortest = name;
  for (const separator of name.replace(/\w[(<[].*/, "").matchAll(/::|[./](?=[\w(])/g)) {
    shortest = name.slice(separator.index + separator[0].length);
    if (textWidth(context, `…${shortest}`) <= room) return `…${shortest}`;
  }
  let [kept, left] = ["", room - textWidth(context, "…")];
  for (const letter of shortest) {
    left -= textWidth(context, letter);
    if (left < 0) break;
    kept += letter;
  }
  return `${kept}…`;
}
