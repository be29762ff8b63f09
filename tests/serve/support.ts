/** Pages of `flameline serve` in one Chromium. */
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/browser";
import { Graph } from "../support/graph";

/** Call it in a suite. It gives the function that opens a page. */
export function browsing() {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser.close());

  /** An uncaught exception or a breach of the content policy fails the test. */
  return async function visit(url: string, width = 1300) {
    const page = await browser.newPage({ viewport: { width, height: 700 }, colorScheme: "dark" });
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => message.text().includes("Content Security") && faults.push(message.text()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    page.setDefaultTimeout(60_000);
    await page.goto(url);
    return { page, graph: new Graph(page) };
  };
}
