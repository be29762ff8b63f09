import { Rows } from "../graph/rows";
import type { ViewKind } from "./kind";

export const aggregated: ViewKind = {
  id: "aggregated",
  name: "Aggregated",
  description: "Equal call paths merged, the heaviest on the left",
  settings: ["bottomUp", "fold", "unfolded", "span"],
  lights: "path",
  hasMinimap: true,
  isOffered: () => true,
  project: (camera, stage) => new Rows(camera, stage),
};
