/** The files of one platform's release. */
import { createHash } from "node:crypto";
import { chmod, cp, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { create } from "tar";
import { ROOT } from "./paths";
import { binaryName } from "./platforms";
import { withScratch } from "./scratch";
import { writeVsix } from "./vsix";

/** Writes the extension, the command line's archive and their checksums into `folder`, and returns their paths. */
export async function writeRelease(
  binary: string,
  platform: string,
  folder: string,
  publicUrl?: string,
): Promise<string[]> {
  const stem = path.join(folder, `flameline-${platform}`);
  const files = [await writeVsix(binary, platform, folder, publicUrl), `${stem}.tar.gz`];
  await writeArchive(binary, platform, `${stem}.tar.gz`);
  await writeFile(`${stem}.sha256`, (await Promise.all(files.map(checksumLine))).join(""));
  return [...files, `${stem}.sha256`];
}

function writeArchive(binary: string, platform: string, file: string): Promise<void> {
  return withScratch(async (stage) => {
    const [program, notes] = [binaryName(platform), ["LICENSE", "CHANGELOG.md"]];
    await cp(binary, path.join(stage, program), { dereference: true });
    await chmod(path.join(stage, program), 0o755);
    for (const name of notes) await cp(path.join(ROOT, name), path.join(stage, name));
    await create({ file, cwd: stage, gzip: true, portable: true }, [program, ...notes]);
  });
}

/** As `sha256sum --check` reads it. */
async function checksumLine(file: string): Promise<string> {
  const hash = createHash("sha256").update(await readFile(file));
  return `${hash.digest("hex")}  ${path.basename(file)}\n`;
}
