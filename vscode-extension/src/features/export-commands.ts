/** Exports and snapshots from the palette, of the focused graph or else the active comparison. */
import { exportComparison, type ExportFormat } from "../export";
import { commands } from "../notify";
import type { Feature } from "../services";
import { graphColumn } from "../viewer/columns";
import { showComparison } from "../viewer/show";

export const exportCommands: Feature = (services) => {
  const as = (format: ExportFormat) => async () => {
    const { id } = services.tabs.focused() ?? (await services.comparisons.chosen());
    await exportComparison(services, id, format);
  };
  return commands({
    exportJson: as("json"),
    exportCsv: as("csv"),
    // Only the graph knows what is on the screen.
    exportSvg: async () => {
      const tab =
        services.tabs.focused() ??
        (await showComparison(services, await services.comparisons.chosen(), graphColumn()));
      tab?.tell({ type: "run", command: "svg" });
    },
    saveSnapshot: as("snapshot"),
  });
};
