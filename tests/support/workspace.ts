/** A workspace, and `flameline serve` on it. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { makeScratch, removeScratch } from "../../scripts/lib/scratch";
import { flamelineBinary } from "../../scripts/lib/tools";

export const SOURCE = `def parse(text):
    words = text.split()
    return sorted(words)  # <b>bold</b>

def render(rows):
    return " ".join(rows)

def main():
    render(parse("a b"))
`;

/** `parse` takes that many samples and `render` 6,000. */
export const profile = (parse: number): string =>
  `main (app.py:8);parse (app.py:1) ${parse}\nmain (app.py:8);render (app.py:5) 6000\n`;

export async function workspace(files: Record<string, string> = {}): Promise<string> {
  const root = await makeScratch();
  onTestFinished(() => removeScratch(root));
  const all = { "app.py": SOURCE, before: profile(4000), after: profile(9000), ...files };
  for (const [name, text] of Object.entries(all)) await writeFile(path.join(root, name), text);
  return root;
}

/** Gives the address that it prints. */
export async function serve(root: string, ...args: string[]): Promise<{ url: string; stop: () => void }> {
  const child = spawn(flamelineBinary(), ["serve", "--no-open", ...args], { cwd: root });
  const stop = () => void child.kill();
  onTestFinished(stop);
  const [url] = (await once(createInterface(child.stdout), "line")) as [string];
  return { url, stop };
}
