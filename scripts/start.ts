/** `npm start [-- --binary FILE]`: builds everything and shows the demo, in an editor or else in the terminal. */
import path from "node:path";
import { parseArgs } from "node:util";
import { buildRelease } from "./lib/cargo";
import { addressOf, installExtension, startCodeServer } from "./lib/code-server";
import { writeDemo } from "./lib/demo";
import { profileFlags, writeUserSettings } from "./lib/editor-profile";
import { hostPlatform } from "./lib/platforms";
import { main, run } from "./lib/run";
import { withScratch } from "./lib/scratch";
import { findCodeServer, findTool } from "./lib/tools";
import { writeVsix } from "./lib/vsix";

interface Demo {
  binary: string;
  vsix: string;
  folder: string;
  /** Where the editor keeps its throw-away profile. */
  home: string;
}

await main(async () => {
  const given = parseArgs({ options: { binary: { type: "string" } } }).values.binary;
  const binary = given === undefined ? await buildRelease(hostPlatform()) : path.resolve(given);
  const vsix = await writeVsix(binary, hostPlatform());
  await withScratch(async (home) => {
    const demo = { binary, vsix, home, folder: path.join(home, "flameline-demo") };
    await writeDemo(demo.folder);
    await writeUserSettings(home);
    const [code, codeServer] = [findDesktopCode(), findCodeServer()];
    if (code) await showInCode(code, demo);
    else if (codeServer) await showInCodeServer(codeServer, demo);
    else await showInTerminal(demo);
  });
});

/** In a remote window's terminal, `code` only talks to that window, and would install into the user's profile. */
function findDesktopCode(): string | undefined {
  const code = findTool("FLAMELINE_CODE", ["code"]);
  return code?.includes("remote-cli") ? undefined : code;
}

async function showInCode(code: string, { home, vsix, folder }: Demo): Promise<void> {
  await run(code, [...profileFlags(home), "--install-extension", vsix]);
  console.log("\nThe demo is opening in VS Code, in a throw-away profile. Close its window to end.");
  await run(code, [...profileFlags(home), "--disable-workspace-trust", "--new-window", "--wait", folder]);
}

async function showInCodeServer(program: string, { home, vsix, folder }: Demo): Promise<void> {
  await installExtension(program, home, vsix);
  // The handlers stay: Ctrl-C comes from the terminal and again from npm, and must not cut the clean-up short.
  const interrupted = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  const server = await startCodeServer(program, home, ["--disable-workspace-trust"]);
  console.log(`\nThe demo is running in code-server. Open this address, and press Ctrl-C here to end.\n`);
  console.log(`  ${addressOf(server.origin, folder)}\n`);
  await Promise.race([server.ended, interrupted]);
  await server.stop();
}

async function showInTerminal({ binary, vsix, folder }: Demo): Promise<void> {
  for (const command of ["blame", "annotate"]) {
    console.log(`\n$ flameline ${command}\n`);
    await run(binary, [command], { cwd: folder });
  }
  console.log(`
Found neither \`code\` nor \`code-server\` on PATH, so that was the demo as text. To see it in VS Code,
run "Extensions: Install from VSIX…" there, choose

  ${vsix}

and then run "Flameline: Open Demo". The command line is ${binary}.`);
}
