/** Gives a suite its own folder and its own window on it. */
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterEach, beforeAll, describe, inject } from "vitest";
import { addressOf } from "../../../scripts/lib/code-server";
import { RECORDED, ROOT } from "../../../scripts/lib/paths";
import { makeScratch, removeScratch } from "../../../scripts/lib/scratch";
import { findCodeServer } from "../../../scripts/lib/tools";
import { launchChromium, skipWithoutChromium } from "../../support/browser";
import { skipWithout } from "../../support/skip";
import type { Server } from "./server";
import { Workbench } from "./workbench";

/** `describe`, for tests that need the editor. They are the steps of one story, and run in order. */
export function describeInEditor(name: string, body: () => void): void {
  const suite = `the editor tests of ${name}`;
  const skip =
    skipWithoutChromium(suite) ||
    skipWithout(findCodeServer(), "code-server (on PATH, or FLAMELINE_CODE_SERVER)", suite);
  describe.skipIf(skip)(name, body);
}

export class Folder {
  constructor(readonly root: string) {}

  path(file: string): string {
    return path.join(this.root, file);
  }

  /** Copies a file or folder of fixtures/recorded, in place as a profiler would write it. */
  async copy(recorded: string, to: string): Promise<void> {
    await cp(path.join(RECORDED, recorded), this.path(to), { recursive: true });
  }

  /** The Node program of fixtures/recorded, with a profile of each side and settings that compare them. */
  async writePricer(): Promise<void> {
    await this.copy("node/after", ".");
    for (const side of ["before", "after"])
      await this.copy(`node/profiles/${side}.noinline.cpuprofile`, `profiles/${side}.cpuprofile`);
    const sides = 'baseline = "profiles/before.cpuprofile"\ncurrent = "profiles/after.cpuprofile"\n';
    await this.write("flameline.toml", sides);
    await this.write(".vscode/settings.json", '{ "flameline.showGraphOnStartup": true }');
  }

  async write(file: string, text: string, mode?: number): Promise<void> {
    await mkdir(path.dirname(this.path(file)), { recursive: true });
    await writeFile(this.path(file), text, { mode });
  }

  read(file: string): Promise<string> {
    return readFile(this.path(file), "utf8");
  }
}

/** Its fields are set once the suite has begun. */
export interface Window {
  folder: Folder;
  editor: Workbench;
  /** The ids of the daemon processes that this window has started, from the extension's log. */
  daemons: () => Promise<number[]>;
}

/** `prepare` fills the folder, and may name a .code-workspace file to open in its place. */
export function openWindow(
  prepare: (folder: Folder) => Promise<unknown>,
  server = () => inject("server"),
): Window {
  const window = {} as Window;
  beforeAll(async () => {
    const scratch = await makeScratch();
    const folder = new Folder(path.join(scratch, "shop"));
    await mkdir(folder.root);
    const workspace = await prepare(folder);
    const earlier = await logsOf(server());
    const browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    Object.assign(window, {
      folder,
      editor: new Workbench(page),
      daemons: () => daemonsOf(server(), earlier),
    });
    if (typeof workspace === "string")
      await window.editor.openWorkspace(addressOf(server().origin, workspace));
    else await page.goto(addressOf(server().origin, folder.root));
    return async () => {
      // Leaving the page ends its extension host at once.
      await page.goto("about:blank").finally(() => browser.close());
      await removeScratch(scratch);
    };
  });
  afterEach(async ({ task }) => {
    const name = `${task.name.replace(/\W+/g, "-")}.png`;
    if (task.result?.state === "fail")
      await window.editor.page.screenshot({ path: path.join(ROOT, "test-results", name) });
  });
  return window;
}

async function logsOf({ home }: Server): Promise<string[]> {
  const logs = path.join(home, "data", "logs");
  const files = await readdir(logs, { recursive: true });
  return files.filter((file) => path.basename(file) === "Flameline.log").map((file) => path.join(logs, file));
}

async function daemonsOf(server: Server, earlier: string[]): Promise<number[]> {
  const own = (await logsOf(server)).filter((log) => !earlier.includes(log));
  const text = (await Promise.all(own.map((log) => readFile(log, "utf8")))).join("");
  // Each line starts with its time.
  const starts = text.split("\n").sort();
  return starts.flatMap((line) => /Started .* as process (\d+)/.exec(line)?.slice(1).map(Number) ?? []);
}
