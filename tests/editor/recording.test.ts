/** The answer about a recording stays whole and true, whatever is done to the sides or to the source. */
import { rename } from "node:fs/promises";
import { expect, test } from "vitest";
import { copyDemoSource, putRecording, RECORDINGS } from "../support/demo";
import { describeInEditor, openWindow } from "./support/window";

const SLOW_LINE = "const changes = stops.filter";

describeInEditor("a recording in the editor", () => {
  const window = openWindow(async (folder) => {
    await copyDemoSource(folder.root);
    await putRecording(folder.root, RECORDINGS.estimated);
    for (const name of ["before", "after"]) await folder.write(`${name}.folded`, `main;${name} 100\n`);
    await folder.write("notes.prof", "These are notes, and no profile.\n");
  });

  const rows = () => window.editor.sideBar.locator(".monaco-list-row");
  const editRow = () => rows().filter({ hasText: "labels.js:" });
  const linesOf = (side: "original" | "modified") =>
    window.editor.page
      .locator(`.monaco-diff-editor .editor.${side} .view-lines:not(.line-delete)`)
      .first()
      .textContent();
  const showSideBar = () => window.editor.command("View: Show Flameline");

  test("a new recording shows by itself", async () => {
    const { editor, folder } = window;
    await editor.expectStatus("main → working tree");
    await editor.open("src/labels.js");
    await showSideBar();
    await expect.poll(() => editor.sideBar.textContent()).toContain("Estimated from profiles");
    await putRecording(folder.root, RECORDINGS.measured);
    await expect.poll(() => editor.sideBar.textContent()).toMatch(/explains it\.(?!.*Estimated)/);
    await expect.poll(() => editRow().textContent()).toContain("+30.9%");
  });

  test("pinning the baseline changes neither the edits nor the lines' figures", async () => {
    const { editor } = window;
    await editor.expectHint(SLOW_LINE, /^▲ \+160 ms/);
    const [row, hint] = [await editRow().textContent(), await editor.hintOn(SLOW_LINE)];
    await editor.command("Flameline: Pin Baseline");
    await editor.expectStatus("pinned → working tree");
    await expect.poll(() => editRow().textContent()).toBe(row);
    await expect.poll(() => editor.hintOn(SLOW_LINE)).toEqual(hint);
    await editor.command("Flameline: Unpin Baseline");
    await editor.expectStatus("main → working tree");
  });

  test("beside the graph, the figures that do not fit stand above their line", async () => {
    const { editor } = window;
    const whole = (await editor.hintOn(SLOW_LINE))?.label ?? "";
    await editor.command("Flameline: Show Flame Graph");
    await editor.graph.frames();
    await expect.poll(() => editor.lenses()).toContain(whole);
    await editor.command("View: Close Editor");
    await expect.poll(() => editor.lenses()).toEqual([]);
    await editor.expectHint(SLOW_LINE, /^▲ \+160 ms/);
  });

  test("after a swap nothing is stale, and the diff is that of the two sides", async () => {
    const { editor } = window;
    await editor.command("Flameline: Swap Baseline and Current");
    await editor.expectHint("function countStops", /^▼/);
    await expect.poll(() => editRow().textContent()).toMatch(/labels\.js:\d+-\d/);
    await editRow().click();
    await expect.poll(() => linesOf("original")).toContain("all.includes");
    expect(await linesOf("modified")).toMatch(/^(?!.*all\.includes).*countStops/);
    await editor.command("View: Close Editor");
    await editor.command("Flameline: Swap Baseline and Current");
    await editor.expectHint("function countStops", /^▲/);
  });

  test("an edit's row follows typing, and goes stale with its lines", async () => {
    const { editor } = window;
    await editor.page.locator(".view-line").first().click();
    await editor.page.keyboard.press("ControlOrMeta+Home");
    await editor.page.keyboard.insertText("\n\n");
    await expect.poll(() => editRow().textContent()).toMatch(/labels\.js:11\+/);
    await editor.page.locator(".view-line", { hasText: "all.includes" }).click({ position: { x: 5, y: 5 } });
    await editor.page.keyboard.press("ControlOrMeta+Shift+K");
    await expect.poll(() => editRow().textContent()).toContain("stale");
    await editRow().click();
    await expect.poll(() => linesOf("modified")).toContain("all.includes");
    await editor.command("View: Close Editor");
    await editor.command("File: Revert File");
    await expect.poll(() => editRow().textContent()).toMatch(/labels\.js:9\+/);
  });

  test("the culprit stays in the list when its file is moved", async () => {
    const { editor, folder } = window;
    await editor.command("View: Close All Editors");
    await rename(folder.path("src/labels.js"), folder.path("src/captions.txt"));
    await expect.poll(() => editRow().textContent()).toContain("stale");
    const changes = rows().filter({ hasText: "▲" });
    await expect.poll(() => changes.allTextContents()).toEqual([expect.stringMatching(/^countStops▲/)]);
  });

  test("a file that is no profile is refused, and the comparison stays", async () => {
    const { editor } = window;
    await editor.command("View: Show Explorer");
    await editor.explorerMenu(["notes.prof"], "Set as Baseline Profile");
    await editor.notification(/notes\.prof: /);
    await editor.dismissNotifications();
    await editor.expectStatus("main → working tree");
  });

  test("a baseline is compared with the profile that is in front, not with an earlier one", async () => {
    const { editor } = window;
    await editor.open("after.folded");
    await editor.graph.frame("after");
    await editor.explorerMenu(["before.folded"], "Set as Baseline Profile");
    await editor.expectStatus("before.folded → after.folded");
  });

  test("Clear Comparison dismisses the recording too, until there is a new one", async () => {
    const { editor, folder } = window;
    await editor.command("Flameline: Clear Comparison");
    await expect.poll(async () => (await editor.status.textContent())?.trim()).toBe("Flameline");
    await putRecording(folder.root, RECORDINGS.estimated);
    await editor.expectStatus("main → working tree");
  });
});
