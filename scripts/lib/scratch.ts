import { mkdtemp, realpath, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";

/** A new folder outside the checkout. Its path is short, since editors put sockets in it. */
export async function makeScratch(): Promise<string> {
  return realpath(await mkdtemp(path.join(os.tmpdir(), "flameline-")));
}

export function removeScratch(folder: string): Promise<void> {
  // An editor that is still closing may write into it once more.
  return rm(folder, { recursive: true, force: true, maxRetries: 10 });
}

export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await makeScratch();
  try {
    return await work(folder);
  } finally {
    await removeScratch(folder);
  }
}
