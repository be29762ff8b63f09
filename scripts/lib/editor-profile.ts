/** A throw-away VS Code profile, which leaves the user's own settings and extensions alone. */
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";

/** Keeps welcome pages, chat and update checks out of the way. */
const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.ignoreRecommendations": true,
  "editor.minimap.enabled": false,
  "remote.autoForwardPorts": false,
  "update.mode": "none",
};

/** The flags that put an editor's profile in `home`. */
export function profileFlags(home: string): string[] {
  return ["--user-data-dir", path.join(home, "data"), "--extensions-dir", path.join(home, "extensions")];
}

export async function writeUserSettings(home: string, settings: Record<string, unknown> = {}): Promise<void> {
  const folder = path.join(home, "data", "User");
  await mkdir(folder, { recursive: true });
  await writeFile(path.join(folder, "settings.json"), JSON.stringify({ ...QUIET, ...settings }, null, 2));
}
