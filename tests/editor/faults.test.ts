/** The daemon dies, keeps dying, or is not the right one. */
import { expect, test } from "vitest";
import { flamelineBinary } from "../../scripts/lib/tools";
import { version } from "../../vscode-extension/package.json";
import { isRunning } from "./support/processes";
import { describeInEditor, openWindow } from "./support/window";

describeInEditor("a faulty daemon", () => {
  const window = openWindow((folder) => folder.writePricer());

  /** Points the setting at a script that gives `version`, and otherwise runs `serve`. */
  async function useDaemon(name: string, version: string, serve: string): Promise<void> {
    const script = `#!/bin/sh\nif [ "$1" = --version ]; then echo flameline ${version}; else ${serve}; fi\n`;
    await window.folder.write(name, script, 0o755);
    await setDaemonPath(`./${name}`);
  }

  function setDaemonPath(path: string): Promise<void> {
    return window.folder.write(".vscode/settings.json", JSON.stringify({ "flameline.daemon.path": path }));
  }

  test("a killed daemon is restarted, and the comparison, hints and graph come back", async () => {
    const { editor, daemons, folder } = window;
    await editor.activeTab("pricing.js").waitFor();
    await editor.command("Flameline: Swap Baseline and Current");
    await editor.expectHint("function bestDiscount", /^▼/);
    await expect.poll(daemons).toHaveLength(1);
    for (const daemon of await daemons()) process.kill(daemon, "SIGKILL");
    await expect.poll(daemons).toHaveLength(2);
    await editor.expectStatus("after.cpuprofile → before.cpuprofile");
    await editor.expectHint("function bestDiscount", /^▼/);
    await expect.poll(() => editor.graph.hueOf("bestDiscount")).toBe("blue");
    await folder.copy("node/profiles/after.noinline.cpuprofile", "profiles/before.cpuprofile");
    await expect.poll(() => editor.graph.hueOf("bestDiscount")).toBe("grey");
  });

  test("a daemon that keeps dying is given up on, with its last words and its log", async () => {
    const { editor, daemons } = window;
    await useDaemon("dying", version, "echo out of luck >&2; exit 7");
    await editor.pressInNotification(/stopped 4 times.*exit code 7: out of luck/, "Show Log");
    await editor.page.locator(".panel .view-line", { hasText: "out of luck" }).first().waitFor();
    await editor.expectStatus("Flameline stopped");
    expect(await editor.hints()).toEqual([]);
    expect(await daemons()).toHaveLength(2 + 4);
    await editor.command("View: Toggle Panel Visibility");
  });

  test("a command says that the daemon is stopped", async () => {
    await window.editor.explorerMenu(["flameline.toml"], "Set as Baseline Profile");
    await window.editor.notification(/Nothing was done, because the daemon is stopped/);
  });

  test("a daemon that is missing is named", async () => {
    await setDaemonPath("./absent");
    await window.editor.notification(/absent does not exist/);
  });

  test("a daemon of another version is explained, and used", async () => {
    const { editor } = window;
    await useDaemon("older", "0.0.1", `exec '${flamelineBinary()}' "$@"`);
    await editor.notification(/is version 0\.0\.1, but the extension is version \d/);
    await editor.expectHint("function bestDiscount", /pp/);
    await editor.graph.frame("bestDiscount");
  });

  test("no daemon outlives the window, even with a notification unanswered", async () => {
    const started = await window.daemons();
    expect(started.filter(isRunning)).toHaveLength(1);
    await window.editor.page.goto("about:blank");
    await expect.poll(() => started.filter(isRunning)).toEqual([]);
  });
});
