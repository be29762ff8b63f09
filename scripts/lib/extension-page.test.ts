import { expect, test } from "vitest";
import { extensionPage } from "./extension-page";

test("the picture's address keeps the last folder of the public URL", async () => {
  expect(await extensionPage("https://files.test/commit")).toContain(
    "](https://files.test/commit/docs/images/editor.png)",
  );
});

test("with no public URL the page has a priced hunk, and no broken picture", async () => {
  const page = await extensionPage(undefined);
  expect(page).toContain("src/labels.js:9, in countStops");
  expect(page).not.toContain("![");
});
