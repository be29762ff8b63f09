/** Repeated runs from a selection in the Explorer, in one folder of a multi-root workspace. */
import { expect, test } from "vitest";
import { describeInEditor, Folder, openWindow } from "./support/window";

const runs = (side: string) => [1, 2, 3].map((run) => `${side}-${run}.speedscope.json`);

describeInEditor("repeated runs", () => {
  const window = openWindow(async (folder) => {
    await new Folder(folder.path("pricer")).writePricer();
    await folder.copy("python/after", "logs");
    for (const run of [...runs("before"), ...runs("after")]) {
      await folder.copy(`python/profiles/repeats/${run}`, `logs/${run}`);
    }
    await folder.write("logs/flameline.toml", 'match = "follow"\n');
    await folder.write(
      "both.code-workspace",
      JSON.stringify({ folders: [{ path: "logs" }, { path: "pricer" }] }),
    );
    return folder.path("both.code-workspace");
  });

  test("a selection is split into two sides by its names", async () => {
    const { editor } = window;
    await editor.expectStatus("before.cpuprofile → after.cpuprofile");
    await editor.explorerMenu(
      [...runs("after"), ...runs("before")].map((run) => `logs/${run}`),
      "Compare Profiles",
    );
    await expect.poll(() => editor.webview.getByText("mean of 3 runs").count()).toBe(2);
    await expect.poll(() => editor.graph.hueOf("normalize_path")).toBe("red");
    await editor.graph.doubleClick("normalize_path");
    await editor.expectHint("def normalize_path", /^▲/);
  });

  test("each folder keeps its own comparison, and the status bar names that of the file being edited", async () => {
    const { editor } = window;
    await expect.poll(() => editor.status.textContent()).not.toContain("cpuprofile");
    await editor.open("pricer/src/pricing.js");
    await editor.expectHint("function bestDiscount", /^▲/);
    await editor.expectStatus("before.cpuprofile → after.cpuprofile");
  });

  test("the graph of the runs comes back after a reload", async () => {
    const { editor } = window;
    await editor.reload();
    await expect.poll(() => editor.graph.hueOf("normalize_path")).toBe("red");
  });
});
