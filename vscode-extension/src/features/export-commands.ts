/** Exports and snapshots from the palette, of the focused graph or else the active comparison. */
import { exportComparison, type ExportFormat } from "../export";
import { commands } from "../notify";
import type { Feature } from "../services";

export const exportCommands: Feature = (services) => {
  const as = (format: ExportFormat) => async () => {
    const { id } = services.tabs.focused() ?? (await services.comparisons.chosen());
    await exportComparison(services, id, format);
  };
  return commands({
    exportJson: as("json"),
    exportCsv: as("csv"),
    exportSvg: as("svg"),
    saveSnapshot: as("snapshot"),
  });
};
