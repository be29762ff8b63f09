/** Serves the viewer's real page, under its real content security policy, on loopback. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { bundleWebview } from "../../../scripts/lib/bundle";
import { viewerPage } from "../../../vscode-extension/src/viewer/page";

/** Bundles into `folder`. */
export async function serveViewer(folder: string): Promise<{ url: string; server: Server }> {
  await bundleWebview(folder);
  const files: Record<string, [type: string, body: string | Buffer]> = {
    "/": ["text/html", viewerPage({ script: "/webview.js", style: "/webview.css", cspSource: "'self'" })],
    "/webview.js": ["text/javascript", await readFile(path.join(folder, "webview.js"))],
    "/webview.css": ["text/css", await readFile(path.join(folder, "webview.css"))],
  };
  const server = createServer((request, response) => {
    const [type, body] = files[request.url ?? ""] ?? ["text/plain", ""];
    response.setHeader("content-type", type).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, server };
}
