/** Spells numbers as the daemon's reports do. Hover cannot wait for the daemon, so the page has its own. */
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

const TWO_DECIMALS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** `871.81 ms`, `3.2 MiB`, `1,234,567`. */
export function weight(value: number, dimension: Dimension): string {
  const size = Math.abs(value) || 1;
  const [unit, scale] = unitFor(size, dimension);
  const digits = (size < scale ? THREE_DIGITS : TWO_DECIMALS).format(Math.abs(value) / scale);
  return `${value < 0 ? "-" : ""}${digits} ${unit}`.trimEnd();
}

export function delta(value: number, dimension: Dimension): string {
  return (value > 0 ? "+" : "") + weight(value, dimension);
}

export function share(percent: number | null): string {
  if (percent === null) return UNAVAILABLE;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** `+12.4 pp`. What rounds to nothing has no sign. */
export function points(value: number | null): string {
  if (value === null) return UNAVAILABLE;
  const digits = Math.abs(value).toFixed(1);
  const sign = value < 0 ? "-" : "+";
  return `${digits === "0.0" ? "" : sign}${digits} pp`;
}

export interface Change {
  delta: number;
  shareDelta: number | null;
  quiet: boolean;
}

/** The chosen delta behind a mark, so that colour is never the only signal: `▲ +12.4 pp`, `~ -0.3 pp`. */
export function change(of: Change, metric: Metric, dimension: Dimension): string {
  const text = metric === "share" ? points(of.shareDelta) : delta(of.delta, dimension);
  const mark = MARKS[tone(of, metric)];
  return /^[+-]/.test(text) ? `${mark} ${text}` : text;
}

export function tone(of: Change, metric: Metric): "more" | "less" | "quiet" {
  const value = metric === "share" ? of.shareDelta : of.delta;
  if (of.quiet || !value) return "quiet";
  return value > 0 ? "more" : "less";
}

export function count(number: number, singular: string, plural = `${singular}s`): string {
  return `${TWO_DECIMALS.format(number)} ${number === 1 ? singular : plural}`;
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
