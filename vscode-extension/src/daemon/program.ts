/** Which program is the daemon, and whether this extension can work with it. */
import { execFile } from "node:child_process";
import type { PlatformPath } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../text";

/** The version of the `flameline/…` methods that this extension speaks. */
export const PROTOCOL = 1;

export interface Whereabouts {
  /** The `flameline.daemon.path` setting. */
  configured: string;
  extension: string;
  /** The first workspace folder. */
  folder: string | undefined;
  home: string;
  path: PlatformPath;
}

/** The bundled daemon, or the configured one: a name on PATH, or a path from `~` or the workspace folder. */
export function daemonProgram({ configured, extension, folder, home, path }: Whereabouts): string {
  const written = configured.trim().replace(/^"(.*)"$/, "$1");
  if (written === "") return path.join(extension, "bin", path.sep === "\\" ? "flameline.exe" : "flameline");
  const base = folder ?? home;
  const expanded = written.replace(/^~(?=$|[\\/])/, () => home).replaceAll("${workspaceFolder}", () => base);
  return path.basename(expanded) === expanded ? expanded : path.resolve(base, expanded);
}

/** The program's version. It throws, with the cause, unless the program runs and is Flameline. */
export async function versionOf(program: string): Promise<string> {
  const { stdout } = await promisify(execFile)(program, ["--version"], {
    timeout: 60_000,
    windowsHide: true,
  }).catch((error: unknown) => {
    throw new Error(`${program} ${whyItDoesNotRun(error)}`);
  });
  const version = /^flameline (\S+)/.exec(stdout)?.[1];
  if (version === undefined) throw new Error(`${program} is not a flameline program.`);
  return version;
}

export function versionMismatch(program: string, daemon: string, extension: string): string {
  return `The daemon at ${program} is version ${daemon}, but the extension is version ${extension}. Install the same version of both, or empty flameline.daemon.path to use the bundled daemon.`;
}

function whyItDoesNotRun(error: unknown): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case "ENOENT":
      return "does not exist.";
    case "EACCES":
      return "is not an executable file.";
    default:
      return `does not run on this machine: ${messageOf(error).trim()}`;
  }
}
