/** The manifest against the manual and the contract. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../scripts/lib/paths";
import manifest from "../vscode-extension/package.json";
import { PROFILES } from "../vscode-extension/src/sides/patterns";

const { commands, configuration, colors, customEditors } = manifest.contributes;
const manual = read("docs/vscode.md");

test("the manual lists every command by its title and id, and no other", () => {
  const listed = tableUnder("Commands").map(([title, id]) => [title, id]);
  expect(listed).toEqual(commands.map(({ title, command }) => [title, command]));
});

test("the manual lists every setting with its default, and no other", () => {
  const listed = tableUnder("Settings").map(([key, value]) => [key, value]);
  const declared = Object.entries(configuration.properties);
  expect(listed).toEqual(declared.map(([key, setting]) => [key, JSON.stringify(setting.default)]));
});

test("the manual names every colour, and every kind of file that opens on a click", () => {
  const claimed =
    /\{(.*)\}/.exec(customEditors[0]?.selector[0]?.filenamePattern ?? "")?.[1]?.split(",") ?? [];
  expect(claimed).toContain("flameline");
  for (const name of [...colors.map(({ id }) => id), ...claimed.map((ending) => `.${ending}`)]) {
    expect(manual).toContain(`\`${name}\``);
  }
});

test("every kind of file that opens on a click is offered as a side", () => {
  const patterns = customEditors.flatMap(({ selector }) => selector).map((each) => each.filenamePattern);
  const claimed = patterns.flatMap((pattern) => /^\*\.\{(.*)\}/.exec(pattern)?.[1]?.split(",") ?? []);
  expect(claimed).toContain("speedscope.json.gz");
  expect(PROFILES.split(/[{,}]/)).toEqual(expect.arrayContaining(claimed.map((ending) => `*.${ending}`)));
});

test("the names that users rely on are kept", () => {
  expect(`${manifest.publisher}.${manifest.name}`).toBe("flameline.flameline");
  expect(customEditors[0]?.viewType).toBe("flameline.profile");
  const promised = ["open", "setBaseline", "compare", "swap", "clear", "toggleHints"];
  expect(commands.map(({ command }) => command)).toEqual(
    expect.arrayContaining(promised.map((name) => `flameline.${name}`)),
  );
});

test("the extension has the daemon's version", () => {
  expect(read("Cargo.toml")).toContain(`\nversion = "${manifest.version}"\n`);
});

function read(file: string): string {
  return readFileSync(path.join(ROOT, file), "utf8");
}

/** The cells of a section's table, without its heading row or code marks. */
function tableUnder(heading: string): string[][] {
  const section = manual.split("\n## ").find((text) => text.startsWith(`${heading}\n`)) ?? "";
  const rows = section.split("\n").filter((line) => line.startsWith("|"));
  return rows.slice(2).map((row) =>
    row
      .replaceAll("`", "")
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}
