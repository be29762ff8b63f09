/** The demo's program with a recording of it, where `flameline record` would leave one. */
import { cp, rename, rm } from "node:fs/promises";
import path from "node:path";
import { ROOT } from "../../scripts/lib/paths";

const DEMO = path.join(ROOT, "fixtures", "demo");

/** Two recordings of one change: `countStops` in src/labels.js got slower. The second has no timed runs. */
export const RECORDINGS = {
  measured: path.join(DEMO, "runs"),
  estimated: path.join(ROOT, "fixtures", "recordings", "0.2.0"),
};

export async function copyDemoSource(root: string): Promise<void> {
  for (const name of ["main.js", "src"])
    await cp(path.join(DEMO, name), path.join(root, name), { recursive: true });
}

/** It appears all at once, as a real one does. */
export async function putRecording(root: string, recording: string): Promise<void> {
  const [draft, runs] = [path.join(root, ".flameline", "draft"), path.join(root, ".flameline", "runs")];
  await cp(recording, draft, { recursive: true });
  await rm(runs, { recursive: true, force: true });
  await rename(draft, runs);
}
