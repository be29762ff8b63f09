/** The viewer in a browser tab, with `flameline serve` as its host. */
import { render } from "preact";
import type { ViewResult } from "../../../generated/ViewResult";
import type { Status, ToHost, ToWebview } from "../../../shared/messages";
import { viewerStatus } from "../../../shared/status";
import { currentView } from "../../state/scene";
import { toast } from "../../state/selection";
import { results, settings, type Saved } from "../../state/stores";
import { startViewer } from "../../viewer";
import { adoptFilter, noteFilter, savedState, saveState } from "./address";
import { editor } from "./EditorLink";
import { EDITS, loadEdits } from "./EditsPage";
import { call, download, followNews, LOST, messageOf, type News } from "./site";
import { closeSource, followSelection, showSource, SourcePanel } from "./SourcePanel";
import "./browser.css";

let tell: (message: ToWebview) => void = () => undefined;
let status: Status = viewerStatus("the profile", undefined, null);
/** An editor's link names the function at its cursor. */
let linked: URLSearchParams | null = new URLSearchParams(location.hash.slice(1));

function hear(news: News): void {
  const { title } = news.status;
  document.title = `${title} · Flameline`;
  editor.set({ isAttached: news.hasEditor });
  status = viewerStatus(title, news.status, null);
  tell({ type: "status", status });
  if (status.generation === null) return;
  void loadEdits(status.generation);
  if (noteFilter(status.filter)) settings.set({});
  if (linked?.get("generation") === String(status.generation)) {
    const row = Number(linked.get("row"));
    tell({ type: "reveal", row });
  }
  linked = null;
}

async function receive(message: ToHost): Promise<unknown> {
  switch (message.type) {
    case "ready": {
      followNews(hear, () => tell({ type: "status", status: { ...status, loading: null, error: LOST } }));
      return;
    }
    case "view":
      return call<ViewResult>("view", message.request).then(
        (result) => tell({ type: "answer", id: message.id, ...result }),
        (error: unknown) => tell({ type: "failure", id: message.id, message: messageOf(error) }),
      );
    case "choose":
      return call("choose", message.choices);
    case "action":
      if (message.action === "saveSnapshot") return download({ format: "snapshot" });
      return message.action === "follow"
        ? call("choose", { match: "follow" })
        : call("action", message.action);
    case "openSource":
      return showSource(message.generation, message.row);
    case "export":
      return download(message);
    case "copy":
      return navigator.clipboard.writeText(message.text);
  }
}

function followSystemTheme(): void {
  const light = matchMedia("(prefers-color-scheme: light)");
  const mark = (): void => void (document.body.dataset.theme = light.matches ? "light" : "dark");
  light.addEventListener("change", mark);
  mark();
}

followSystemTheme();
adoptFilter();
startViewer({
  send: (message) => void receive(message).catch((error: unknown) => toast(messageOf(error))),
  listen: (listener) => (tell = listener),
  savedState,
  // Which view is meant by none depends on the result.
  saveState: (state) => results.value.summary && saveState(state as Saved, currentView().id),
  actions: ["swap", "follow", "saveSnapshot", "cancel", "reload"],
  pages: [EDITS],
  closePanel: closeSource,
});
window.addEventListener("popstate", () => {
  adoptFilter();
  tell({ type: "restore", state: savedState() });
});
// The address gains its view with the first result.
const untilFirstResult = results.subscribe(() => {
  if (!results.value.summary) return;
  untilFirstResult();
  settings.set({});
});
followSelection();
render(<SourcePanel />, document.body.appendChild(document.createElement("div")));
