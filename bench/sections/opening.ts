/** From opening the usual speedscope file to a drawn graph, beside speedscope. */
import path from "node:path";
import { findChromium } from "../../scripts/lib/tools";
import { Viewers } from "../browser";
import { speedscope } from "../install";
import { medianOf } from "../measure";
import { atLeast, type Bench, duration, table } from "../report";

const TARGET = 10;

export async function opening({ usual, repeats }: Bench): Promise<string> {
  if (!findChromium()) return "Chromium is missing.";
  const [profile, peer] = [path.join(usual, "before.speedscope.json"), await speedscope()];
  const row = await Viewers.with(async (viewers) => {
    const ours = await medianOf(repeats, () => viewers.flameline(profile, (_, ms) => ms));
    if (!peer) return [duration(ours), "missing", ""];
    const theirs = await viewers.speedscope(peer.path, profile);
    return [duration(ours), duration(theirs), atLeast(theirs / ours, TARGET)];
  });
  return table(["Flameline", peer?.name ?? "speedscope", "sooner (target)"], [row]);
}
