/** A comparison in words. */
import type { ComparisonStatus } from "../generated/ComparisonStatus";

/** What keeps a comparison from being up to date. */
export function problemOf({ error, settingsError, cancelled }: ComparisonStatus): string | null {
  return error ?? settingsError ?? (cancelled ? "Loading was cancelled." : null);
}

/** Whether its one file has the baseline too, as a snapshot does. */
export function holdsBothSides({ baseline, current, result }: ComparisonStatus): boolean {
  return result?.compared === true && (baseline === null || current === null);
}
