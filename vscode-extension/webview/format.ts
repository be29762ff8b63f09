/**
 * Formats numbers as the daemon's reports do. Hover cannot wait for the daemon, so the page has its own code,
 * and both are tested against fixtures/numbers.json.
 */
import type { Dimension } from "../generated/Dimension";
import type { Metric } from "../generated/Metric";

const UNAVAILABLE = "n/a";
const KIB = 1024;

export const MARKS = { more: "▲", less: "▼", quiet: "~" };

/** Units from the smallest up, each with its size in the dimension's own unit. */
const UNITS: Record<Dimension, Record<string, number>> = {
  milliseconds: { ns: 1e-6, µs: 1e-3, ms: 1, s: 1e3 },
  bytes: { B: 1, KiB: KIB, MiB: KIB ** 2, GiB: KIB ** 3, TiB: KIB ** 4 },
  none: { "": 1 },
};

const FORMATS = Array.from(
  { length: 10 },
  (_, decimals) =>
    new Intl.NumberFormat("en-US", { maximumFractionDigits: decimals, roundingMode: "halfEven" }),
);

/** `871.81 ms`, `3.2 MiB`, `1,234,567`, in the smallest unit in which it rounds to less than one of the next. */
export function weight(value: number, dimension: Dimension): string {
  const units = Object.entries(UNITS[dimension]);
  const fits = ([, size]: [string, number], at: number): boolean => {
    if (value === 0) return size === 1;
    const number = Math.abs(value) / size;
    const shift = 10 ** decimalsFor(number);
    return Math.round(number * shift) / shift < Math.round((units[at + 1]?.[1] ?? Infinity) / size);
  };
  const [unit, size] = units.find(fits) ?? ["", 1];
  return `${rounded(value / size, decimalsFor(Math.abs(value) / size))} ${unit}`.trimEnd();
}

export function delta(value: number, dimension: Dimension): string {
  return withPlus(value, weight(value, dimension));
}

export function share(percent: number | null): string {
  return percent === null ? UNAVAILABLE : `${oneDecimal(percent)}%`;
}

/** `+12.4 pp`. What rounds to nothing has no sign. */
export function points(value: number | null): string {
  return value === null ? UNAVAILABLE : withPlus(value, `${oneDecimal(value)} pp`);
}

/** A cost, in per cent of the baseline's total: `+42.0%`. */
export function cost(percent: number): string {
  return withPlus(percent, share(percent));
}

export interface Change {
  delta: number;
  shareDelta: number | null;
  /** Null unless the function itself changed. */
  cost: number | null;
}

/**
 * A function that changed shows its cost behind a mark, so that colour is never the only signal: `▲ +42.0%`.
 * Any other shows the chosen delta: `~ -0.3 pp`.
 */
export function change(of: Change, metric: Metric, dimension: Dimension): string {
  if (of.cost) return `${MARKS[tone(of)]} ${cost(of.cost)}`;
  const text = metric === "share" ? points(of.shareDelta) : delta(of.delta, dimension);
  return /^[+-]/.test(text) ? `${MARKS.quiet} ${text}` : text;
}

export function tone({ cost }: Pick<Change, "cost">): "more" | "less" | "quiet" {
  if (!cost) return "quiet";
  return cost > 0 ? "more" : "less";
}

export function count(number: number, singular: string, plural = `${singular}s`): string {
  return `${rounded(number, 2)} ${number === 1 ? singular : plural}`;
}

/** A time on an axis, with the decimals that tell apart two ticks `step` apart. */
export function time(milliseconds: number, step: number): string {
  if (milliseconds === 0) return "0";
  const [unit, scale] = unitFor(milliseconds, "milliseconds");
  const decimals = Math.min(12, Math.max(0, -Math.floor(Math.log10(step / scale) + 1e-9)));
  return `${(milliseconds / scale).toFixed(decimals)} ${unit}`;
}

export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1) || path;
}

function unitFor(size: number, dimension: Dimension): [string, number] {
  return Object.entries(UNITS[dimension]).reduce((fitting, unit) => (unit[1] <= size ? unit : fitting));
}

/** Two decimals, and three significant digits for a fraction. */
function decimalsFor(magnitude: number): number {
  return Math.min(9, Math.max(2, 2 - Math.floor(Math.log10(magnitude))));
}

/** Rounds the exact binary value, as Rust does. Given a number, Intl would round its shortest decimal form. */
function rounded(value: number, decimals: number): string {
  const digits = FORMATS[decimals]?.format(Math.abs(value).toFixed(100) as `${number}`) ?? "";
  return value < 0 && digits !== "0" ? `-${digits}` : digits;
}

function oneDecimal(value: number): string {
  return Number(rounded(value, 1).replaceAll(",", "")).toFixed(1);
}

function withPlus(value: number, text: string): string {
  return value > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

/** Parts a name into its qualifiers and the function's own name. A closure keeps the name of what holds it. */
export function splitName(name: string): [qualifiers: string, own: string] {
  const starts = [0];
  let depth = 0;
  for (const { 0: sign, index } of name.matchAll(/[(<[]|(?<!-)[)>\]]|::|[./#](?=[\w(<{$])/g)) {
    if ("(<[".includes(sign)) depth++;
    else if (")>]".includes(sign)) depth = Math.max(0, depth - 1);
    else if (depth === 0) starts.push(index + sign.length);
  }
  const isNameless = (start: number): boolean => /^(func\d|\d|[{<]|lambda\b)/.test(name.slice(start));
  const start = starts.findLast((each) => !isNameless(each)) ?? 0;
  return [name.slice(0, start), name.slice(start)];
}
