import type { ComparisonStatus } from "../generated/ComparisonStatus";
import type { Status } from "./messages";
import { holdsBothSides, problemOf } from "./describe";

/** What a tab's page is told, from the daemon's status if there is one yet, or from why there is none. */
export function viewerStatus(
  title: string,
  comparison: ComparisonStatus | undefined,
  failure: string | null,
): Status {
  if (!comparison || failure !== null) {
    const loading = failure === null ? { message: `Opening ${title}`, fraction: null } : null;
    return {
      title,
      generation: null,
      loading,
      error: failure,
      active: false,
      canPin: false,
      holdsBothSides: false,
      filter: null,
      sourceWarnings: [],
    };
  }
  const { generation, loading, active, current, previous, pinned } = comparison;
  return {
    title,
    generation: generation === 0 ? null : generation,
    loading,
    error: problemOf(comparison) ?? (current ? null : "No current profile is chosen."),
    active,
    canPin: previous && !pinned,
    holdsBothSides: holdsBothSides(comparison),
    filter: comparison.result?.filter ?? null,
    sourceWarnings: comparison.result?.sourceWarnings ?? [],
  };
}
