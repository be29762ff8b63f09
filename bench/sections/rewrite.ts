/** From a profile being rewritten to fresh hints, against the time that the daemon takes to load one side. */
import assert from "node:assert/strict";
import { copyFile, rename } from "node:fs/promises";
import path from "node:path";
import { withScratch } from "../../scripts/lib/scratch";
import { hintedDocument } from "../inputs";
import { medianOf, time } from "../measure";
import { type Bench, duration, judged, table } from "../report";
import { Session } from "../session";

const MOST_EXTRA_MS = 150;

export async function rewrite({ usual, large, repeats }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const folder of [usual, large]) {
    for (const kind of ["pb.gz", "speedscope.json"]) {
      const alone = await medianOf(repeats, () => loadAlone(path.join(folder, `after.${kind}`)));
      const fresh = await rewriteToHints(folder, kind, repeats);
      const extra = fresh - alone;
      const verdict = `${duration(Math.max(0, extra))} (${judged(`${MOST_EXTRA_MS} ms`, extra <= MOST_EXTRA_MS)})`;
      rows.push([`\`${path.basename(folder)}/after.${kind}\``, duration(alone), duration(fresh), verdict]);
    }
  }
  return table(["current side", "loading it alone", "rewrite to hints", "extra (at most)"], rows);
}

/** In an empty workspace, so that finding sources counts as extra. */
function loadAlone(profile: string): Promise<number> {
  return withScratch((root) => Session.with(root, (session) => time(() => session.open(profile))));
}

function rewriteToHints(folder: string, kind: string, repeats: number): Promise<number> {
  return withScratch(async (scratch) => {
    const [current, written] = [path.join(scratch, "current"), path.join(scratch, "written")];
    const uri = await hintedDocument(folder);
    await copyFile(path.join(folder, `after.${kind}`), current);
    return Session.with(path.join(folder, "checkout"), async (session) => {
      await session.open(current, path.join(folder, `before.${kind}`));
      return medianOf(repeats, async () => {
        await copyFile(path.join(folder, `after.${kind}`), written);
        return time(async () => {
          await Promise.all([session.nextResult(), rename(written, current)]);
          const { annotations } = await session.daemon.request("flameline/annotations", { uri });
          assert.notEqual(annotations.length, 0, `${uri} has no hints`);
        });
      });
    });
  });
}
