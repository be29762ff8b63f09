/** The viewer in a VS Code webview, with the extension as its host. */
import type { ToWebview } from "../../shared/messages";
import { startViewer } from "../viewer";
import "./vscode.css";

const api = acquireVsCodeApi();

function markTheme(): void {
  const { classList, dataset } = document.body;
  const is = (kind: string): boolean => classList.contains(`vscode-${kind}`);
  dataset.theme = is("light") || is("high-contrast-light") ? "light" : "dark";
  dataset.contrast = is("high-contrast") || is("high-contrast-light") ? "high" : "normal";
}

markTheme();
new MutationObserver(markTheme).observe(document.body, { attributeFilter: ["class"] });

startViewer({
  send: (message) => api.postMessage(message),
  listen: (receive) =>
    window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => receive(data)),
  savedState: () => api.getState(),
  saveState: (state) => api.setState(state),
});
