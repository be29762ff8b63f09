import type { Comparisons } from "../comparisons";
import type { Tab } from "./tab";

/** The graphs that are open. */
export class Tabs {
  readonly all = new Set<Tab>();

  constructor(private readonly comparisons: Comparisons) {}

  focused(): Tab | undefined {
    return [...this.all].find(({ panel }) => panel.active);
  }

  /** A tab that shows a folder's active comparison; one in sight if there is one. */
  showing(folder: string): Tab | undefined {
    const tabs = [...this.all].filter(({ id }) => {
      const status = this.comparisons.get(id);
      return status?.active && status.folder === folder;
    });
    return tabs.find(({ panel }) => panel.visible) ?? tabs[0];
  }
}
