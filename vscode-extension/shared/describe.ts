/** A comparison in words. */
import type { ComparisonStatus } from "../generated/ComparisonStatus";

/** What is compared, such as `before.prof → after.prof`. */
export function sidesLabel({ baseline, current }: ComparisonStatus): string {
  const currentLabel = current?.label ?? "no profile";
  return baseline ? `${baseline.label} → ${currentLabel}` : currentLabel;
}

/** What keeps a comparison from being up to date. */
export function problemOf({ error, settingsError, cancelled }: ComparisonStatus): string | null {
  return error ?? settingsError ?? (cancelled ? "Loading was cancelled." : null);
}
