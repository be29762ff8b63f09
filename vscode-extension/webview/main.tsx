/** The viewer's entry point. State flows one way: actions → stores → requests → stores → canvas and chrome. */
import { render } from "preact";
import { App } from "./chrome/App";
import { listenForKeys } from "./chrome/keys";
import { listen, post } from "./host";
import { startRequests } from "./state/requests";
import { revealRow } from "./state/selection";
import { results } from "./state/stores";
import "./styles/base.css";
import "./styles/bars.css";
import "./styles/dock.css";
import "./styles/overlays.css";

listen({ status: (status) => results.set({ status }), reveal: revealRow });
startRequests();
listenForKeys();
render(<App />, document.getElementById("app") ?? document.body);
post({ type: "ready" });
