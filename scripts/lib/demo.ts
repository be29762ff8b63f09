import { cp } from "node:fs/promises";
import path from "node:path";
import { RECORDED, ROOT } from "./paths";

/** Puts the demo together in `folder`: the edited program, both recordings, and the settings that compare them. */
export async function writeDemo(folder: string): Promise<void> {
  const recorded = path.join(RECORDED, "node");
  await cp(path.join(recorded, "after"), folder, { recursive: true });
  await cp(path.join(ROOT, "fixtures", "demo"), folder, { recursive: true });
  for (const side of ["before", "after"]) {
    const profile = path.join(recorded, "profiles", `${side}.noinline.cpuprofile`);
    await cp(profile, path.join(folder, "profiles", `${side}.cpuprofile`));
  }
}
