/** Progress and failures of the loads that feed the hints, for when no graph is in sight to show them. */
import * as vscode from "vscode";
import type { ComparisonStatus } from "../../generated/ComparisonStatus";
import { withoutFlags } from "../../shared/wording";
import { folderUri } from "../comparisons";
import { notify, reporting, type Buttons } from "../notify";
import type { Feature, Services } from "../services";
import { openSettings } from "../settings";
import { inert } from "../text";

/** A quick load needs no notice, and nor does the error from a file that its profiler is still writing. */
const PATIENCE_MS = 1500;

export const loadNotices: Feature = (services) => {
  const { comparisons, tabs } = services;
  const unseen = (id: string) => !tabs.showing(id)?.panel.visible;
  const notices = [
    lasting(
      (status) => (status.loading ? "loading" : null),
      (status) => unseen(status.id) && showProgress(services, status.id),
    ),
    lasting(
      ({ error }) => error,
      (status) => unseen(status.id) && showFailure(status),
    ),
    lasting(({ settingsError }) => settingsError, showSettingsError),
    lasting(
      ({ pinSetAside }) => pinSetAside,
      (status) => offerPin(services, status),
    ),
  ];
  return [
    comparisons.onChange(() => {
      for (const status of comparisons.folders()) for (const notice of notices) notice(status);
    }),
  ];
};

/** Calls `show` once whenever a folder's `condition` takes a value and keeps it for a while. */
function lasting(
  condition: (status: ComparisonStatus) => string | null,
  show: (status: ComparisonStatus) => unknown,
): (status: ComparisonStatus) => void {
  const pending = new Map<string, { value: string | null; timer?: NodeJS.Timeout }>();
  return (status) => {
    const value = condition(status);
    const last = pending.get(status.id);
    if (last?.value === value) return;
    clearTimeout(last?.timer);
    pending.set(status.id, {
      value,
      timer: value === null ? undefined : setTimeout(show, PATIENCE_MS, status),
    });
  };
}

function showProgress({ comparisons, daemon }: Services, id: string): Thenable<void> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Flameline", cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(() => reporting(() => daemon.request("flameline/cancel", { id })));
    return new Promise<void>((resolve) => {
      let shown = 0;
      const report = () => {
        const loading = comparisons.get(id)?.loading;
        if (!loading) {
          listener.dispose();
          resolve();
          return;
        }
        const increment = Math.max(0, 100 * (loading.fraction ?? 0) - shown);
        shown += increment;
        progress.report({ message: inert(loading.message), increment: increment || undefined });
      };
      const listener = comparisons.onChange(report);
      report();
    });
  });
}

function showFailure(status: ComparisonStatus): void {
  const { text, remedy } = withoutFlags(status.error ?? "", false);
  const kept = status.result ? " (The hints show the last good result.)" : "";
  notify("warning", `Flameline: ${text}${kept}`, remedy === "settings" ? settingsButton(status) : {});
}

function showSettingsError(status: ComparisonStatus): void {
  notify("warning", `Flameline: ${status.settingsError ?? ""}`, settingsButton(status));
}

function settingsButton(status: ComparisonStatus): Buttons {
  return { "Open flameline.toml": () => openSettings(folderUri(status)) };
}

function offerPin({ daemon }: Services, { id, pinSetAside }: ComparisonStatus): void {
  if (pinSetAside === null) return;
  const path = vscode.workspace.asRelativePath(pinSetAside);
  notify("info", `Flameline: The pinned baseline was set aside. Its copy stays in ${path}.`, {
    "Pin It Again": () => daemon.request("flameline/setSides", { id, baseline: [pinSetAside] }),
  });
}
