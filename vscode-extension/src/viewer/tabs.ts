import type * as vscode from "vscode";
import type { ComparisonStatus } from "../../generated/ComparisonStatus";
import type { ToWebview } from "../../shared/messages";
import type { Comparisons } from "../comparisons";

/** An open graph. */
export interface Tab {
  /** The comparison's id in the daemon. */
  readonly id: string;
  /** The file that the tab was opened on. The graph of a folder's active comparison has none. */
  readonly file: vscode.Uri | undefined;
  readonly panel: vscode.WebviewPanel;
  /** Posts a message as soon as the page has a result. */
  tell(message: ToWebview): void;
}

/** The graphs that are open. */
export class Tabs {
  /** The one that had the focus last comes last. */
  readonly all = new Set<Tab>();

  constructor(private readonly comparisons: Comparisons) {}

  /** Keeps a tab until its panel is closed. */
  add(tab: Tab): void {
    const noteFocus = () => {
      const focused = this.focused();
      if (focused && this.all.delete(focused)) this.all.add(focused);
      this.comparisons.focusOn(focused?.id);
    };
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
