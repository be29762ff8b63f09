/** The generated profiles, which are made once and kept. */
import { createHash } from "node:crypto";
import { readFile, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { ROOT } from "../scripts/lib/paths";
import { run } from "../scripts/lib/run";

export const CACHE = path.resolve(process.env.FLAMELINE_BENCH_CACHE ?? path.join(ROOT, ".cache", "bench"));

const GENERATOR = path.join(import.meta.dirname, "generator");

export async function generateInputs(): Promise<{ usual: string; large: string }> {
  return { usual: await generate("usual"), large: await generate("large") };
}

async function generate(size: string): Promise<string> {
  const folder = path.join(CACHE, "inputs", size);
  const stamp = path.join(folder, "generator.sha256");
  const version = await generatorVersion();
  if ((await readFile(stamp, "utf8").catch(() => "")) !== version) {
    console.error(`Generating the ${size} inputs in ${folder}`);
    await rm(folder, { recursive: true, force: true });
    await run("python3", [path.join(GENERATOR, "make_profiles.py"), "--size", size, folder]);
    await writeFile(stamp, version);
  }
  return folder;
}

async function generatorVersion(): Promise<string> {
  const hash = createHash("sha256");
  const sources = (await readdir(GENERATOR)).filter((name) => name.endsWith(".py")).sort();
  for (const name of sources) hash.update(await readFile(path.join(GENERATOR, name)));
  return hash.digest("hex");
}
