/** Bundles the extension host for Node, and the viewer for a webview and for a browser. */
import path from "node:path";
import { build, type BuildOptions } from "esbuild";
import { EXTENSION } from "./paths";

const COMMON: BuildOptions = { absWorkingDir: EXTENSION, bundle: true, minify: true, logLevel: "warning" };

/** Writes `extension.js` into `folder`. */
export async function bundleHost(folder: string): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(folder, "extension.js"),
    platform: "node",
    target: "node20",
    external: ["vscode"],
    keepNames: true,
  });
}

/** Writes `webview.js` and `webview.css` into `folder`. */
export async function bundleWebview(folder: string): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: ["webview/hosts/vscode.ts"],
    outfile: path.join(folder, "webview.js"),
    target: "es2022",
  });
}

/** Writes `viewer.js` and `viewer.css`, the page of `flameline serve`, into `folder`. */
export async function bundleBrowser(folder: string): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: ["webview/hosts/browser/main.tsx"],
    outfile: path.join(folder, "viewer.js"),
    target: "es2022",
  });
}
