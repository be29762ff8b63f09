/** `npm run embed`: builds the viewer that the binary serves. Run it after changing the webview, and commit. */
import { bundleBrowser } from "./lib/bundle";
import { EMBEDDED } from "./lib/paths";
import { main } from "./lib/run";

await main(() => bundleBrowser(EMBEDDED));
