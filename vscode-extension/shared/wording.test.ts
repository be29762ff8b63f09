import { expect, test } from "vitest";
import { plain, withoutFlags } from "./wording";

test("advice that names a flag gives way to a button", () => {
  expect(withoutFlags("a: showing 1 of 3 threads; choose with --thread", true)).toEqual({
    text: "a: showing 1 of 3 threads",
    remedy: "options",
  });
  expect(withoutFlags("`exact` leaves 2 unpaired; --match follow pairs them", false)).toEqual({
    text: "`exact` leaves 2 unpaired",
    remedy: "follow",
  });
});

test("a flag with no control becomes its setting", () => {
  expect(plain("too large; raise it with --max-input")).toBe(
    "too large; raise it with the setting “max-input”",
  );
});

test("another program's flags, and a file's name, stay", () => {
  const message = "my--file: record with `node --cpu-prof SCRIPT`";
  expect(withoutFlags(message, true)).toEqual({ text: message, remedy: null });
});
