/** Old figures never pass for those of edited code. */
import { expect, test } from "vitest";
import { describeInEditor, openWindow } from "./support/window";

const SOURCE = `def parse(text):
    words = text.split()
    return sorted(words)

def render(rows):
    return ' '.join(rows)
`;

const profile = (parse: number) => `parse (app.py:3) ${parse}\nrender (app.py:6) 500\n`;

describeInEditor("a function that is edited after it was profiled", () => {
  const window = openWindow(async (folder) => {
    await folder.write("app.py", SOURCE);
    await folder.write("before.folded", `${profile(100)}legacy (app.py:9) 200\n`);
    await folder.write("after.folded", profile(500));
    await folder.write(
      "flameline.toml",
      'baseline = "before.folded"\ncurrent = "after.folded"\nunit = "ms"\n',
    );
  });

  async function expectStale(): Promise<void> {
    await window.editor.expectStatus("before.folded → after.folded");
    await window.editor.expectHint("def parse", /^stale/);
    const marked = (await window.editor.hints()).filter(({ code }) => /words|\w = \d/.test(code));
    expect(marked).toEqual([]);
  }

  test("it stays stale through a reload, a killed daemon, two swaps and Reload Profiles", async () => {
    const { editor, daemons } = window;
    await editor.open("app.py");
    await editor.expectHint("def parse", /^▲/);
    await editor.page.locator(".view-line", { hasText: "def parse" }).click();
    await editor.page.keyboard.press("End");
    await editor.page.keyboard.insertText("\n    a = 1\n    b = 2\n    c = 3\n    d = 4");
    await editor.command("File: Save");
    await expectStale();
    await editor.reload();
    await expectStale();

    await expect.poll(daemons).toHaveLength(2);
    for (const daemon of (await daemons()).slice(-1)) process.kill(daemon, "SIGKILL");
    await expect.poll(daemons).toHaveLength(3);
    await expectStale();
    await editor.command("Flameline: Swap Baseline and Current");
    await editor.expectHint("def parse", /▼/);
    await editor.command("Flameline: Swap Baseline and Current");
    await editor.expectHint("def parse", /▲/);
    await editor.command("Flameline: Reload Profiles");
    await expectStale();
  });

  test("when the file changes on the disk, each hint goes to its own line", async () => {
    const { editor, folder } = window;
    await folder.write("app.py", `import os\n\n${SOURCE}\nmain()\n`);
    // After a reload VS Code starts a new file watcher, misses what is written until then, and does not say when it is ready.
    await editor.command("File: Revert File");
    await editor.page.locator(".view-line", { hasText: "import os" }).waitFor();
    await editor.expectHint("def parse", /^▲/);
    const lines = (await editor.hints()).map(({ code }) => code);
    expect(lines).toEqual([...new Set(lines)]);
  });

  test("a function that is gone says so, and opens no line", async () => {
    const { editor } = window;
    await editor.command("Flameline: Show Flame Graph");
    await editor.graph.doubleClick("legacy");
    await editor.notification(/not in app\.py any more/);
  });

  test("the palette exports the graph that is on the screen", async () => {
    const { editor, folder } = window;
    await editor.dismissNotifications();
    await editor.graph.click("parse");
    await expect.poll(() => editor.graph.names()).toEqual(["all", "parse"]);
    await editor.command("Flameline: Export as SVG");
    await editor.answer("Save as", folder.path("zoomed.svg"));
    await editor.notification("Saved zoomed.svg");
    const frames = [...(await folder.read("zoomed.svg")).matchAll(/<title>(\w+) /g)].map(([, name]) => name);
    expect(frames).toEqual(["all", "parse"]);
  });
});
