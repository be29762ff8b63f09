/** The page that VS Code shows of the extension. */
import { readFile } from "node:fs/promises";
import path from "node:path";
import { EXTENSION, ROOT } from "./paths";

const PICTURE = /^!\[(.*)\]\(\.\.\/(.*)\)/m;

/**
 * VS Code shows a picture there only from an https address, not from the package or a data URL. `publicUrl` is where
 * this checkout's files are published. Without one, the README's example stands in for the picture.
 */
export async function extensionPage(publicUrl: string | undefined): Promise<string> {
  const page = await readFile(path.join(EXTENSION, "README.md"), "utf8");
  if (publicUrl) {
    const base = publicUrl.replace(/\/?$/, "/");
    return page.replace(PICTURE, (_, alt: string, file: string) => `![${alt}](${new URL(file, base).href})`);
  }
  const example = /^```console[^]*?^```/m.exec(await readFile(path.join(ROOT, "README.md"), "utf8"));
  return page.replace(PICTURE, () => example?.[0] ?? "");
}
