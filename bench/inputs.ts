/** The generated profiles, which are made once and kept. */
import { createHash } from "node:crypto";
import { readFile, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../scripts/lib/paths";
import { run } from "../scripts/lib/run";

export const CACHE = path.resolve(process.env.FLAMELINE_BENCH_CACHE ?? path.join(ROOT, ".cache", "bench"));

const GENERATOR = path.join(import.meta.dirname, "generator");

export async function generateInputs(): Promise<{ usual: string; large: string; varied: string }> {
  const [usual, large, varied] = await Promise.all([
    generate("usual"),
    generate("large"),
    generate("varied"),
  ]);
  return { usual, large, varied };
}

/** The URI of the source file that defines the function which changed most. */
export async function hintedDocument(folder: string): Promise<string> {
  const truth = JSON.parse(await readFile(path.join(folder, "truth.json"), "utf8")) as {
    top_self_deltas: { name: string }[];
  };
  // The generator puts `acme/cache/codec.Query.readIndex7` in src/cache/codec/query.go.
  const file =
    truth.top_self_deltas[0]?.name.toLowerCase().replace(/^acme(.*)\.(.*)\..*$/, "src$1/$2.go") ?? "";
  return pathToFileURL(path.join(folder, "checkout", file)).href;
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
