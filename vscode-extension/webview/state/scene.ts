/** What the settings and the summary together mean. */
import type { Scene } from "../../generated/Scene";
import { pages, type Page } from "../host";
import { VIEWS } from "../views";
import type { ViewKind } from "../views/kind";
import { results, settings } from "./stores";

export function currentView(): ViewKind {
  const { summary } = results.value;
  const picked = settings.value.view && VIEWS[settings.value.view];
  if (picked && summary && picked.isOffered(summary)) return picked;
  return summary?.baseline ? VIEWS.diff : VIEWS.aggregated;
}

/** Settings that the view ignores are left at their defaults, so that changing them moves nothing. */
export function currentScene(): Scene {
  const view = currentView();
  return {
    view: view.id,
    bottomUp: false,
    widths: "combined",
    fold: false,
    unfolded: [],
    onlyMyCode: settings.value.onlyMyCode,
    span: null,
    centre: null,
    ...Object.fromEntries(view.settings.map((name) => [name, settings.value[name]])),
  };
}

/** Equal for as long as every frame stays in its place. */
export function currentLayout(): string {
  return JSON.stringify([results.value.summary?.generation, currentScene()]);
}

/** The host's page that takes the graph's place. */
export function currentPage(): Page | undefined {
  return pages().find((page) => page.id === settings.value.page && page.isOffered());
}

export function isTableOpen(): boolean {
  return settings.value.tableOpen ?? currentView().id === "sandwich";
}
