/** The viewer and speedscope, in one Chromium. */
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import type { Browser, Page } from "playwright-core";
import { withScratch } from "../scripts/lib/scratch";
import { launchChromium } from "../tests/support/browser";
import { serveViewer } from "../tests/viewer/harness/site";
import { Tab } from "../tests/viewer/harness/tab";
import type { GraphProbe } from "../vscode-extension/shared/drawn";
import { time } from "./measure";

const PATIENCE_MS = 300_000;

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

export class Viewers {
  private constructor(
    private readonly browser: Browser,
    private readonly url: string,
    private readonly root: string,
  ) {}

  static with<T>(work: (viewers: Viewers) => Promise<T>): Promise<T> {
    return withScratch(async (scratch) => {
      const [browser, { url, server }] = [await launchChromium(), await serveViewer(scratch)];
      try {
        return await work(new Viewers(browser, url, scratch));
      } finally {
        server.close();
        await browser.close();
      }
    });
  }

  /** Starts a daemon and a page on `profile`. `use` gets the page once its graph is drawn, and how long that took. */
  async flameline<T>(profile: string, use: (page: Page, ms: number) => T | Promise<T>): Promise<T> {
    const page = await this.page();
    const start = performance.now();
    const tab = new Tab(page, { root: this.root, current: profile });
    try {
      await tab.open(this.url, "dark");
      await page.waitForFunction(
        () => document.querySelector<Element & GraphProbe>("canvas.graph")?.drawnFrames()?.length,
      );
      return await use(page, performance.now() - start);
    } finally {
      await tab.close();
    }
  }

  /** How long speedscope's page, in `folder`, takes to draw `profile`. */
  async speedscope(folder: string, profile: string): Promise<number> {
    const server = createServer(({ url = "" }, response) => {
      const file = url === "/profile.speedscope.json" ? profile : path.join(folder, path.basename(url));
      response.setHeader("content-type", TYPES[path.extname(file)] ?? "application/octet-stream");
      createReadStream(file)
        .on("error", () => response.writeHead(404).end())
        .pipe(response);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const page = await this.page();
    try {
      return await time(async () => {
        await page.goto(`${site}/index.html#profileURL=${site}/profile.speedscope.json`);
        // It names the page once the profile is imported, and draws in the frame after that.
        await page.waitForFunction(() => document.title.endsWith(" - speedscope"));
        await page.evaluate(
          () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
        );
      });
    } finally {
      await page.close();
      server.close();
    }
  }

  private async page(): Promise<Page> {
    const page = await this.browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(PATIENCE_MS);
    // tsx wraps named functions in this helper, also those that are sent to a page.
    await page.addInitScript("globalThis.__name = (value) => value");
    return page;
  }
}
