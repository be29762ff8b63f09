/** `npm run bundle`: writes vscode-extension/dist, for running the extension from the checkout. */
import path from "node:path";
import { bundleHost, bundleWebview } from "./lib/bundle";
import { EXTENSION } from "./lib/paths";

const folder = path.join(EXTENSION, "dist");
await Promise.all([bundleHost(folder), bundleWebview(folder)]);
