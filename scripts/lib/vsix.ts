/** Packs the extension, a daemon and the demo into a .vsix. */
import { chmod, cp, mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { bundleHost, bundleWebview } from "./bundle";
import { writeDemo } from "./demo";
import { extensionPage } from "./extension-page";
import { EXTENSION, ROOT } from "./paths";
import { binaryName } from "./platforms";
import { withScratch } from "./scratch";

/** Writes `flameline-<platform>.vsix` into `folder`, and returns its path. */
export function writeVsix(
  binary: string,
  platform: string,
  folder = path.join(ROOT, "dist"),
  publicUrl?: string,
): Promise<string> {
  // Packing a fresh folder means that nothing left over in the checkout can get in.
  return withScratch(async (stage) => {
    await stageExtension(stage, binary, platform);
    await writeFile(path.join(stage, "README.md"), await extensionPage(publicUrl));
    const packagePath = path.join(folder, `flameline-${platform}.vsix`);
    await mkdir(folder, { recursive: true });
    await createVSIX({
      cwd: stage,
      packagePath,
      target: platform,
      dependencies: false,
      allowMissingRepository: true,
    });
    return packagePath;
  });
}

async function stageExtension(stage: string, binary: string, platform: string): Promise<void> {
  const daemon = path.join(stage, "bin", binaryName(platform));
  await cp(binary, daemon, { dereference: true });
  await chmod(daemon, 0o755);
  for (const name of ["package.json", "media"]) {
    await cp(path.join(EXTENSION, name), path.join(stage, name), { recursive: true });
  }
  await cp(path.join(ROOT, "LICENSE"), path.join(stage, "LICENSE"));
  await writeFile(path.join(stage, ".vscodeignore"), "media/icon.svg\n");
  await writeDemo(path.join(stage, "demo"));
  const dist = path.join(stage, "dist");
  await Promise.all([bundleHost(dist), bundleWebview(dist)]);
}
