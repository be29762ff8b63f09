import type { View } from "../../generated/View";
import { aggregated } from "./aggregated";
import { diff } from "./diff";
import type { ViewKind } from "./kind";
import { radial } from "./radial";
import { sandwich } from "./sandwich";
import { timeline } from "./timeline";

/** In the order of the segmented control, and of the keys 1 to 5. */
export const VIEWS: Record<View, ViewKind> = { aggregated, timeline, sandwich, diff, radial };
