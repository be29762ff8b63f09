/** The page formats numbers as the daemon does: its Rust tests read the same cases. */
import { expect, test } from "vitest";
import cases from "../../fixtures/numbers.json";
import * as format from "../../vscode-extension/webview/format";

test.each(Object.entries(cases))("%s", (name, rows) => {
  const write = format[name as keyof typeof cases] as (...values: unknown[]) => string;
  expect(rows.map((row) => write(...row.slice(0, -1)))).toEqual(rows.map((row) => row.at(-1)));
});
