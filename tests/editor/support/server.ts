/** The editor tests' one start-up: packs the extension, installs it in code-server, and starts that. */
import type { TestProject } from "vitest/node";
import { installExtension, startCodeServer } from "../../../scripts/lib/code-server";
import { writeUserSettings } from "../../../scripts/lib/editor-profile";
import { hostPlatform } from "../../../scripts/lib/platforms";
import { makeScratch, removeScratch } from "../../../scripts/lib/scratch";
import { findChromium, findCodeServer, flamelineBinary } from "../../../scripts/lib/tools";
import { writeVsix } from "../../../scripts/lib/vsix";

export interface Server {
  origin: string;
  /** Holds the editor's profile, and so its logs. */
  home: string;
  vsix: string;
}

declare module "vitest" {
  interface ProvidedContext {
    server: Server;
  }
}

const SETTINGS = {
  "files.autoSave": "off",
  "explorer.compactFolders": false,
  "explorer.autoReveal": false,
  // A graph that opens takes the focus, and would close the palette under a test.
  "workbench.quickOpen.closeOnFocusLost": false,
  "git.enabled": false,
  "editor.hover.delay": 0,
  "workbench.reduceMotion": "on",
  "editor.cursorBlinking": "solid",
  "editor.stickyScroll.enabled": false,
  // As JavaScript, each window would start two TypeScript servers, which cost more than its tests.
  "files.associations": { "*.js": "java" },
};

/** A page that closes does not always get to say so, and its extension host would then wait for hours. */
const GRACE = ["--reconnection-grace-time", "60"];

/** No host has this name. A test answers for it inside the browser. */
export const PUBLIC_URL = "https://files.test/";

export default async function setup(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  if (!findCodeServer() || !findChromium()) return undefined;
  const folder = await makeScratch();
  const vsix = await writeVsix(flamelineBinary(), hostPlatform(), folder, PUBLIC_URL);
  const { server, stop } = await serve(vsix, ["--disable-workspace-trust"]);
  project.provide("server", server);
  return async () => {
    await stop();
    await removeScratch(folder);
  };
}

/** Starts a clean editor with only this extension in it. */
export async function serve(
  vsix: string,
  flags: string[],
  settings: Record<string, unknown> = {},
): Promise<{ server: Server; stop: () => Promise<void> }> {
  const program = findCodeServer() ?? "code-server";
  const home = await makeScratch();
  await writeUserSettings(home, { ...SETTINGS, ...settings });
  await installExtension(program, home, vsix);
  const running = await startCodeServer(program, home, [...flags, ...GRACE]);
  return {
    server: { origin: running.origin, home, vsix },
    stop: async () => {
      await running.stop();
      await removeScratch(home);
    },
  };
}
