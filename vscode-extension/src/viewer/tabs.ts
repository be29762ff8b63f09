import type { ComparisonStatus } from "../../generated/ComparisonStatus";
import type { Comparisons } from "../comparisons";
import type { Tab } from "./tab";

/** The graphs that are open. */
export class Tabs {
  readonly all = new Set<Tab>();

  constructor(private readonly comparisons: Comparisons) {}

  /** Keeps a tab until its panel is closed. */
  add(tab: Tab): void {
    const noteFocus = () => this.comparisons.focusOn(this.focused()?.id);
    this.all.add(tab);
    tab.panel.onDidChangeViewState(noteFocus);
    tab.panel.onDidDispose(() => {
      this.all.delete(tab);
      noteFocus();
    });
    noteFocus();
  }

  focused(): Tab | undefined {
    return [...this.all].find(({ panel }) => panel.active);
  }

  /** A tab that shows a folder's active comparison; one in sight if there is one. */
  showing(folder: string, statuses?: ComparisonStatus[]): Tab | undefined {
    const tabs = [...this.all].filter(({ id }) => {
      const status = statuses ? statuses.find((each) => each.id === id) : this.comparisons.get(id);
      return status?.active && status.folder === folder;
    });
    return tabs.find(({ panel }) => panel.visible) ?? tabs[0];
  }
}
