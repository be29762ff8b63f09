/** From a profile being rewritten to a fresh graph and fresh hints, against the time that loading it takes. */
import assert from "node:assert/strict";
import { copyFile, rename } from "node:fs/promises";
import path from "node:path";
import { withScratch } from "../../scripts/lib/scratch";
import { hintedDocument } from "../inputs";
import { median, medianOf, time } from "../measure";
import { type Bench, duration, judged, table } from "../report";
import { Session } from "../session";

const MOST_EXTRA_MS = 100;

export async function rewrite({ usual, large, repeats }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const folder of [usual, large]) {
    const uri = await hintedDocument(folder);
    const hints = async ({ daemon }: Session) => {
      const { annotations } = await daemon.request("flameline/annotations", { uri });
      assert.notEqual(annotations.length, 0, `${uri} has no hints`);
    };
    const checkout = path.join(folder, "checkout");
    const loaded = await medianOf(repeats, () => loadAlone(path.join(folder, "after.pb.gz")));
    const compared = await withScratch((empty) => rewriteTo(() => Promise.resolve(), folder, empty, repeats));
    const drawn = await rewriteTo((session) => session.viewport("diff"), folder, checkout, repeats);
    const hinted = await rewriteTo(hints, folder, checkout, repeats);
    const extra = Math.max(0, hinted - loaded);
    const verdict = judged(duration(extra), `${MOST_EXTRA_MS} ms`, extra <= MOST_EXTRA_MS);
    rows.push([`\`${path.basename(folder)}\``, ...[loaded, compared, drawn, hinted].map(duration), verdict]);
  }
  return table(
    [
      "a rewritten pprof file",
      "loading it alone",
      "and comparing",
      "graph",
      "hints",
      "hints, beyond loading (at most)",
    ],
    rows,
  );
}

/** In an empty workspace, so that finding sources counts as extra. */
function loadAlone(profile: string): Promise<number> {
  return withScratch((root) => Session.with(root, (session) => time(() => session.open(profile))));
}

/** The median time from a rename to the answer that `ask` gets, in the workspace `root`. */
function rewriteTo(
  ask: (session: Session) => Promise<unknown>,
  folder: string,
  root: string,
  repeats: number,
): Promise<number> {
  return withScratch(async (scratch) => {
    const [current, written] = [path.join(scratch, "current"), path.join(scratch, "written")];
    await copyFile(path.join(folder, "after.pb.gz"), current);
    return Session.with(root, async (session) => {
      await session.open(current, path.join(folder, "before.pb.gz"));
      await ask(session);
      const waits: number[] = [];
      while (waits.length < repeats) {
        await copyFile(path.join(folder, "after.pb.gz"), written);
        const renamed = () => Promise.all([session.nextResult(), rename(written, current)]);
        waits.push(await time(() => renamed().then(() => ask(session))));
      }
      return median(waits);
    });
  });
}
