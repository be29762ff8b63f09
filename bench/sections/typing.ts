/** From a keystroke to fresh hints, in a file whose profiled functions all have one name. */
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { medianOf, time } from "../measure";
import { atMost, type Bench, duration, judged, table } from "../report";
import { Session } from "../session";
import { MOST_GROWTH } from "./scaling";

const MOST_MS = 20;
const KEYSTROKES = 11;

const FOLDERS = { closures: "closures", "`run` methods": "methods" };

export async function typing({ usual, large }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const [name, folder] of Object.entries(FOLDERS)) {
    const [few, many] = [
      await keystroke(path.join(usual, folder)),
      await keystroke(path.join(large, folder)),
    ];
    rows.push([
      name,
      judged(duration(few.ms), `${MOST_MS} ms`, few.ms <= MOST_MS),
      duration(many.ms),
      atMost(many.ms / few.ms, MOST_GROWTH),
      atMost(many.bytes / few.bytes, MOST_GROWTH),
    ]);
  }
  return table(
    ["a keystroke among", "1,000 (at most)", "10,000", "time (at most)", "memory (at most)"],
    rows,
  );
}

/** Types into the first function, so that every other one moves. */
function keystroke(root: string): Promise<{ ms: number; bytes: number }> {
  return Session.with(root, async (session) => {
    const { daemon } = session;
    const file = path.join(root, "app.js");
    const uri = pathToFileURL(file).href;
    let text = await readFile(file, "utf8");
    await daemon.notify("textDocument/didOpen", {
      textDocument: { uri, languageId: "javascript", version: 0, text },
    });
    await session.open(path.join(root, "app.cpuprofile"));
    const ms = await medianOf(KEYSTROKES, (turn) => {
      text = text.replace("work", "works");
      return time(async () => {
        const change = { textDocument: { uri, version: turn + 1 }, contentChanges: [{ text }] };
        await daemon.notify("textDocument/didChange", change);
        const { annotations } = await daemon.request("flameline/annotations", { uri });
        assert.match(annotations[0]?.label ?? "", /stale/);
      });
    });
    return { ms, bytes: await session.residentBytes() };
  });
}
