/** One notification for each pair of sides whose functions moved, offering to follow them. */
import { notify } from "../notify";
import type { Feature } from "../services";

const OFFERED = "followOffered";

export const followOffer: Feature = ({ comparisons, daemon, context: { workspaceState } }) => [
  comparisons.onChange(() => {
    for (const status of comparisons.folders()) {
      const { id, baseline, current, loading, warnings } = status;
      const moved = warnings.find(({ code }) => code === "moved-functions");
      // Sorted, so that swapping the sides is not a new pair.
      const pair = [baseline, current]
        .flatMap((side) => side?.sources ?? [])
        .sort()
        .join("\n");
      const key = `${OFFERED}:${id}`;
      if (!moved || loading || workspaceState.get(key) === pair) continue;
      void workspaceState.update(key, pair);
      notify("info", `${status.title}: ${moved.message}`, {
        "Follow Moved Functions": () =>
          daemon.request("flameline/setOptions", { id, options: { match: "follow" } }),
      });
    }
  }),
];
