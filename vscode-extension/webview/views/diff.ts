import { Rows } from "../graph/rows";
import type { ViewKind } from "./kind";

export const diff: ViewKind = {
  id: "diff",
  name: "Diff",
  description: "Both sides in one graph: red is more, blue is less",
  settings: ["bottomUp", "widths", "fold", "unfolded"],
  lights: "path",
  hasMinimap: true,
  isOffered: (summary) => summary.baseline !== null,
  project: (camera, stage) => new Rows(camera, stage),
};
