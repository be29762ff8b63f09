/** A baseline that exists nowhere else, the previous run or a pinned one, is never lost. */
import { expect, test } from "vitest";
import { describeInEditor, openWindow } from "./support/window";

const SOURCE = "def parse(text):\n    return text.split()\n\ndef render(rows):\n    return ' '.join(rows)\n";

/** `parse` takes that many milliseconds of 1,000. */
const profile = (parse: number) => `parse (app.py:1) ${parse}\nrender (app.py:4) ${1000 - parse}\n`;

describeInEditor("baselines that have no other copy", () => {
  const window = openWindow(async (folder) => {
    await folder.write("app.py", SOURCE);
    await folder.write("now.folded", profile(100));
    await folder.write("other.folded", profile(250));
    await folder.write("flameline.toml", 'baseline = "previous"\ncurrent = "now.folded"\nunit = "ms"\n');
  });

  test("the previous run survives a reload and a killed daemon", async () => {
    const { editor, folder, daemons } = window;
    await editor.open("app.py");
    await editor.expectHint("def parse", /10\.0%/);
    await folder.write("now.folded", profile(300));
    await editor.expectHint("def parse", /\+20\.0 pp/);
    await editor.reload();
    await editor.expectHint("def parse", /\+20\.0 pp/);

    await expect.poll(daemons).toHaveLength(2);
    for (const daemon of (await daemons()).slice(-1)) process.kill(daemon, "SIGKILL");
    await expect.poll(daemons).toHaveLength(3);
    await folder.write("now.folded", profile(700));
    await editor.expectHint("def parse", /\+40\.0 pp/);
  });

  test("Set as Baseline sets a pin aside, says so, and can take it back", async () => {
    const { editor } = window;
    await editor.command("Flameline: Pin Baseline");
    await editor.expectStatus("pinned → now.folded");
    await editor.explorerMenu(["other.folded"], "Set as Baseline Profile");
    await editor.expectHint("def parse", /\+45\.0 pp/);
    await editor.pressInNotification(/set aside.*pinned\.flameline/, "Pin It Again");
    await editor.expectStatus("pinned → now.folded");
    await editor.expectHint("def parse", /\+40\.0 pp/);
  });

  test("the log says what was loaded", async () => {
    await window.editor.command("Flameline: Show Log");
    await window.editor.page
      .locator(".panel .view-line", { hasText: /\[info\].loaded/ })
      .first()
      .waitFor();
  });
});
