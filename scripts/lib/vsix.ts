/** Packs the extension, a daemon and the demo into a .vsix. */
import { chmod, cp, mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { bundleHost, bundleWebview } from "./bundle";
import { writeDemo } from "./demo";
import { EXTENSION, ROOT } from "./paths";
import { binaryName } from "./platforms";
import { withScratch } from "./scratch";

/** Writes `flameline-<platform>.vsix` into `folder`, and returns its path. */
export function writeVsix(
  binary: string,
  platform: string,
  folder = path.join(ROOT, "dist"),
): Promise<string> {
  // Packing a fresh folder means that nothing left over in the checkout can get in.
  return withScratch(async (stage) => {
    await stageExtension(stage, binary, platform);
    const packagePath = path.join(folder, `flameline-${platform}.vsix`);
    await mkdir(folder, { recursive: true });
    await createVSIX({
      cwd: stage,
      packagePath,
      target: platform,
      dependencies: false,
      allowMissingRepository: true,
      rewriteRelativeLinks: false,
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
  await writeFile(path.join(stage, "README.md"), await pageWithPicture());
  await cp(path.join(ROOT, "LICENSE"), path.join(stage, "LICENSE"));
  await writeFile(path.join(stage, ".vscodeignore"), "media/icon.svg\n");
  await writeDemo(path.join(stage, "demo"));
  const dist = path.join(stage, "dist");
  await Promise.all([bundleHost(dist), bundleWebview(dist)]);
}

/** VS Code resolves no relative address on an extension's page, so the picture goes into the text. */
async function pageWithPicture(): Promise<string> {
  const picture = "../docs/images/editor.png";
  const page = await readFile(path.join(EXTENSION, "README.md"), "utf8");
  return page.replace(
    picture,
    `data:image/png;base64,${await readFile(path.join(EXTENSION, picture), "base64")}`,
  );
}
