import { cp } from "node:fs/promises";
import path from "node:path";
import { ROOT } from "./paths";

/** Copies the demo to `folder`: an edited program, its recording, and the settings that name that. */
export async function writeDemo(folder: string): Promise<void> {
  await cp(path.join(ROOT, "fixtures", "demo"), folder, { recursive: true });
}
