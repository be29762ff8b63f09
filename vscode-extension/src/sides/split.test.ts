import { expect, test } from "vitest";
import { splitSides } from "./split";

/** The files are given oldest first. */
function split(...paths: string[]): string | undefined {
  const sides = splitSides(paths.map((path, modified) => ({ path, modified })).reverse());
  return (
    sides &&
    [sides.baseline, sides.current]
      .map((side) =>
        side
          .map(({ path }) => path)
          .sort()
          .join(" "),
      )
      .join(" → ")
  );
}

test("names decide before age does", () => {
  expect(split("after.prof", "before.prof")).toBe("before.prof → after.prof");
  expect(split("runNew.prof", "run.prof")).toBe("run.prof → runNew.prof");
  expect(split("Current\\1.prof", "Baseline\\1.prof")).toBe("Baseline\\1.prof → Current\\1.prof");
});

test("otherwise the older of two is the baseline", () => {
  expect(split("b.prof", "a.prof")).toBe("b.prof → a.prof");
  expect(split("news.prof", "database.prof")).toBe("news.prof → database.prof");
  expect(split("before-2.prof", "before-1.prof")).toBe("before-2.prof → before-1.prof");
});

test("a word in every path is ignored", () => {
  expect(split("old/after.prof", "old/before.prof")).toBe("old/before.prof → old/after.prof");
});

test("runs are split by name, or not at all", () => {
  expect(split("after-1", "before-1", "after-2", "before-2")).toBe("before-1 before-2 → after-1 after-2");
  expect(split("a", "b", "c")).toBeUndefined();
});
