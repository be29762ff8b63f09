/** Where things are in the checkout. */
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const EXTENSION = path.join(ROOT, "vscode-extension");
export const RECORDED = path.join(ROOT, "fixtures", "recorded");
/** What the binary embeds for `flameline serve`. */
export const EMBEDDED = path.join(ROOT, "daemon", "http", "assets");
