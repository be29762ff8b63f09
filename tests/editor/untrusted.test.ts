/** In Restricted Mode, viewing works, and nothing that the workspace says is run or fetched. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { beforeAll, expect, inject, test } from "vitest";
import { serve, type Server } from "./support/server";
import { describeInEditor, openWindow } from "./support/window";

describeInEditor("an untrusted workspace", () => {
  let server: Server;
  let fetches = 0;
  const store = createServer((_, response) => {
    fetches += 1;
    response.end("main;fetched 10\n");
  });

  beforeAll(async () => {
    await once(store.listen(0, "127.0.0.1"), "listening");
    const started = await serve(inject("server").vsix, [], {
      "security.workspace.trust.startupPrompt": "never",
    });
    server = started.server;
    return async () => {
      store.close();
      await started.stop();
    };
  });

  const window = openWindow(
    async (folder) => {
      await folder.write("run.folded", "main;work 10\n");
      await folder.write(
        "flameline.toml",
        `current = "http://127.0.0.1:${(store.address() as AddressInfo).port}/run"\n`,
      );
      await folder.write(".vscode/settings.json", JSON.stringify({ "flameline.daemon.path": "./absent" }));
    },
    () => server,
  );

  test("a URL in flameline.toml is not fetched", async () => {
    await window.editor.notification(/Flameline: .*trust/);
    expect(fetches).toBe(0);
  });

  test("a profile opens, in the bundled daemon", async () => {
    await window.editor.open("run.folded");
    await window.editor.graph.frame("work");
  });

  test("recording is refused", async () => {
    await window.editor.command("Flameline: Compare with HEAD");
    await window.editor.notification(/Recording .* needs a trusted workspace/);
  });

  test("granting trust fetches the URL", async () => {
    const { editor, folder } = window;
    await folder.write(".vscode/settings.json", "{}");
    await editor.pressInNotification(/needs a trusted workspace/, "Manage Workspace Trust");
    await editor.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await expect.poll(() => fetches).toBeGreaterThan(0);
  });
});
