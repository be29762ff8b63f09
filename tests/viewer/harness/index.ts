/** Sets up a suite of viewer tests: one browser for all, and a workspace, a daemon and a page for each. */
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import type { Server } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect } from "vitest";
import { RECORDED } from "../../../scripts/lib/paths";
import { launchChromium, skipWithoutChromium } from "../../support/browser";
import { Graph } from "../../support/graph";
import { serveViewer } from "./site";
import { Tab } from "./tab";

export interface Setup extends BrowserContextOptions {
  /** The text of each side. */
  current: string | Buffer;
  baseline?: string | Buffer;
  /** A folder of fixtures/recorded, to be the workspace's source. */
  source?: string;
}

export interface Viewer {
  tab: Tab;
  page: Tab["page"];
  graph: Graph;
  /** Writes the current profile again. */
  rewrite: (text: string) => Promise<void>;
}

export function describeViewer(name: string, suite: (open: (setup: Setup) => Promise<Viewer>) => void): void {
  describe.skipIf(skipWithoutChromium(`the viewer's tests of ${name}`))(name, () => {
    let scratch: string;
    let browser: Browser;
    let site: { url: string; server: Server };
    const tabs: Tab[] = [];

    beforeAll(async () => {
      scratch = await mkdtemp(path.join(tmpdir(), "flameline-viewer-"));
      [browser, site] = await Promise.all([launchChromium(), serveViewer(scratch)]);
    });
    afterEach(async () => {
      const open = tabs.splice(0);
      for (const tab of open) await tab.close();
      expect(open.flatMap((tab) => tab.faults)).toEqual([]);
    });
    afterAll(async () => {
      await browser.close();
      site.server.close();
      await rm(scratch, { recursive: true });
    });

    suite(async ({ current, baseline, source, ...options }) => {
      const root = await mkdtemp(path.join(scratch, "workspace-"));
      if (source) await cp(path.join(RECORDED, source), root, { recursive: true });
      await mkdir(path.join(root, "profiles"));
      const sides = { root, current: "profiles/after", baseline: baseline && "profiles/before" };
      const rewrite = (text: string | Buffer) => writeFile(path.join(root, sides.current), text);
      await rewrite(current);
      if (baseline) await writeFile(path.join(root, "profiles/before"), baseline);
      const page = await browser.newPage({ viewport: { width: 1000, height: 700 }, ...options });
      page.setDefaultTimeout(60_000);
      const tab = new Tab(page, sides);
      tabs.push(tab);
      await tab.open(site.url, "dark");
      return { tab, page, graph: new Graph(page), rewrite };
    });
  });
}
