/** Starts the viewer on a host. State flows one way: actions → stores → requests → stores → canvas and chrome. */
import { render } from "preact";
import { App } from "./chrome/App";
import { runWhenReady } from "./chrome/commands";
import { listenForKeys } from "./chrome/keys";
import { followTheme } from "./graph/theme";
import { connect, post, type Host } from "./host";
import { startRequests } from "./state/requests";
import { revealRow } from "./state/selection";
import { keepState, restoreState, results } from "./state/stores";
import "./styles/base.css";
import "./styles/bars.css";
import "./styles/dock.css";
import "./styles/overlays.css";

export function startViewer(host: Host): void {
  followTheme();
  restoreState(host.savedState());
  keepState((state) => host.saveState(state));
  connect(host, {
    status: (status) => results.set({ status }),
    reveal: revealRow,
    run: runWhenReady,
    restore: restoreState,
  });
  startRequests();
  listenForKeys();
  render(<App />, document.getElementById("app") ?? document.body);
  post({ type: "ready" });
}
