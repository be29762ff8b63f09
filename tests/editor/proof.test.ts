/** A slower test and its proven hunk, from a real recording. */
import { execFileSync, execSync } from "node:child_process";
import { expect, test } from "vitest";
import { flamelineBinary } from "../../scripts/lib/tools";
import { describeInEditor, openWindow } from "./support/window";

const library = (sides: number, title: string) => `const spin = (n) => {
  let hash = 1;
  while (n--) hash = Math.imul(hash, 31) ^ n;
  return hash;
};

const SIDES = ${sides};

exports.title = "${title}";
exports.circle = () => spin(SIDES * 1e7);
exports.square = () => spin(4e7);
`;

const TESTS = `const { test } = require("node:test");
const shapes = require("./shapes.js");

test("a circle", () => {
  shapes.circle();
});

test("a square", () => {
  shapes.square();
});
`;

describeInEditor("a proof in the editor", () => {
  const window = openWindow(async (folder) => {
    await folder.write("shapes.js", library(4, "Shapes"));
    await folder.write("shapes.test.js", TESTS);
    const git = "git -c user.name=test -c user.email=";
    execSync(`git init -qb main && git add . && ${git} commit -qm first`, { cwd: folder.root });
    await folder.write("shapes.js", library(24, "Areas"));
    const record = ["record", "--against", "main", "--precision", "20", "--", "node", "--test"];
    execFileSync(flamelineBinary(), record, { cwd: folder.root, stdio: "ignore" });
  });

  test("the slower test is listed, and has a hint on its definition", async () => {
    const { editor } = window;
    await editor.expectStatus("main → working tree");
    await editor.command("View: Show Flameline");
    await editor.sideBar.locator(".monaco-list-row").filter({ hasText: "a circle" }).click();
    await editor.expectHint('test("a circle"', /^▲ [\d.]+× slower · [\d.]+ → [\d.]+ ms$/);
  });

  test("the viewer narrows to that test, and back", async () => {
    const { editor } = window;
    await editor.command("Flameline: Show Flame Graph");
    await editor.graph.chooseInFooter("Case", "shapes.test.js > a circle");
    await expect
      .poll(() => editor.graph.headline())
      .toMatch(/^Only “shapes.test.js > a circle” ran.*undoing it takes back/);
    await editor.graph.chooseInFooter("Case", "all cases");
    await expect.poll(() => editor.graph.headline()).toMatch(/undoing it takes back/);
    await editor.command("View: Close Editor");
  });

  test("the proven hunk has a hint, and a quick fix that undoes it alone", async () => {
    const { editor } = window;
    await editor.command("View: Show Explorer");
    await editor.open("shapes.js");
    await editor.expectHint("const SIDES", /^▲ \+[\d.]+% · \+[\d.]+ ms · proven$/);
    await editor.page.locator(".view-line", { hasText: "const SIDES" }).click({ position: { x: 5, y: 5 } });
    await editor.command("Quick Fix...");
    await editor.page.getByText("Undo this edit").waitFor();
    await editor.page.keyboard.press("Enter");
    const text = () => editor.page.locator(".view-lines").first().textContent();
    await expect.poll(text).toMatch(/SIDES\s=\s4;/);
    expect(await text()).toContain("Areas");
  });
});
