/** A long load, made by a server that holds back the end of its profile. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { beforeAll, test } from "vitest";
import { describeInEditor, openWindow } from "./support/window";

describeInEditor("a long load", () => {
  let stalls = true;
  const store = createServer((_, response) => {
    response.write("main;fetched 10\n");
    if (!stalls) response.end();
  });

  beforeAll(async () => {
    await once(store.listen(0, "127.0.0.1"), "listening");
    return () => store.close().closeAllConnections();
  });

  // The `seconds` that a URL asks for are added to its time limit, which a slow machine then cannot reach.
  const window = openWindow((folder) =>
    folder.write(
      "flameline.toml",
      `current = "http://127.0.0.1:${(store.address() as AddressInfo).port}/run?seconds=900"\n`,
    ),
  );

  test("it shows progress with no graph open, and can be cancelled", async () => {
    const { editor } = window;
    await editor.status.locator(".codicon-loading").waitFor();
    await editor.pressInNotification(/Flameline: .*127\.0\.0\.1/, "Cancel");
    await editor.status.locator(".codicon-warning").waitFor();
  });

  test("a graph shows it too, and loads again on request", async () => {
    const { editor } = window;
    await editor.command("Flameline: Show Flame Graph");
    const tryAgain = editor.webview.getByRole("button", { name: "Try again" });
    await tryAgain.click();
    await editor.webview.getByRole("progressbar").waitFor();
    await editor.webview.getByRole("button", { name: "Cancel" }).click();
    await tryAgain.waitFor();
    stalls = false;
    await tryAgain.click();
    await editor.graph.frame("fetched");
  });
});
