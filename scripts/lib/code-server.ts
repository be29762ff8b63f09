/** Runs code-server on loopback, with its profile and all its other files in one folder. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { profileFlags } from "./editor-profile";
import { run } from "./run";

export interface CodeServer {
  origin: string;
  /** Resolves when the server has ended, for whatever reason. */
  ended: Promise<unknown>;
  stop: () => Promise<void>;
}

const FLAGS = [
  ...["--auth", "none", "--bind-addr", "127.0.0.1:0"],
  ...["--disable-telemetry", "--disable-update-check", "--disable-proxy"],
  ...["--disable-getting-started-override", "--ignore-last-opened"],
];

export function installExtension(program: string, home: string, vsix: string): Promise<void> {
  const args = [...profileFlags(home), "--install-extension", vsix];
  return run(program, args, { env: environment(program, home), stdio: ["ignore", "ignore", "inherit"] });
}

export async function startCodeServer(program: string, home: string, flags: string[]): Promise<CodeServer> {
  const child = spawn(program, [...profileFlags(home), ...FLAGS, ...flags], {
    env: environment(program, home),
    stdio: ["ignore", "pipe", "pipe"],
    // In a process group of its own, so that its extension hosts and their daemons end with it.
    detached: true,
  });
  const ended = once(child, "exit");
  const endGroup = () => {
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, "SIGKILL");
  };
  process.once("exit", endGroup);
  const output: string[] = [];
  const origin = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stderr }).on("line", (line) => output.push(line));
    createInterface({ input: child.stdout }).on("line", (line) => {
      output.push(line);
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    ended.then(() => reject(new Error(`code-server stopped:\n${output.join("\n")}`)), reject);
  });
  return {
    origin,
    ended,
    stop: async () => {
      endGroup();
      await ended;
    },
  };
}

/** The address of a window on a folder or a .code-workspace file. */
export function addressOf(origin: string, workspace: string): string {
  const kind = workspace.endsWith(".code-workspace") ? "workspace" : "folder";
  return `${origin}?${kind}=${encodeURIComponent(workspace).replaceAll("%2F", "/")}`;
}

function environment(program: string, home: string): NodeJS.ProcessEnv {
  const folders = ["CONFIG", "DATA", "STATE", "CACHE"].map(
    (kind) => [`XDG_${kind}_HOME`, path.join(home, kind.toLowerCase())] as const,
  );
  return {
    ...process.env,
    ...Object.fromEntries(folders),
    // It needs the Node that it was installed with: under an older one, no extension starts.
    PATH: [path.dirname(program), process.env.PATH].join(path.delimiter),
    EXTENSIONS_GALLERY: "{}",
    // These would override the address, or hand the folder to the editor whose terminal this is.
    PORT: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
}
