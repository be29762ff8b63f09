/** Cancelling a long load, and the memory that closing a profile gives back. */
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { withScratch } from "../../scripts/lib/scratch";
import { time } from "../measure";
import { type Bench, duration, percent, size, table } from "../report";
import { Session } from "../session";

/** The daemon gives memory back a second after it has freed it. */
const SETTLE_MS = 2500;

export function lifetime({ large }: Bench): Promise<string> {
  return withScratch((root) =>
    Session.with(root, async (session) =>
      [await closing(session, large), await cancelling(session, large)].join("\n\n"),
    ),
  );
}

async function closing(session: Session, large: string): Promise<string> {
  const settled = async () => size(await setTimeout(SETTLE_MS).then(() => session.residentBytes()));
  const rows: string[][] = [];
  for (const kind of ["folded", "speedscope.json", "cpuprofile", "pb.gz"]) {
    const before = size(await session.residentBytes());
    await session.open(path.join(large, `after.${kind}`), path.join(large, `before.${kind}`));
    const open = await settled();
    await session.close();
    rows.push([`\`.${kind}\``, before, open, await settled()]);
  }
  return table(["one daemon, both `large` sides as", "before", "open", "closed"], rows);
}

async function cancelling(session: Session, large: string): Promise<string> {
  await session.begin(path.join(large, "huge.folded"));
  const { loading } = await session.until(({ loading }) => (loading?.fraction ?? 0) > 0);
  const ms = await time(async () => {
    await session.daemon.request("flameline/cancel", { id: session.id });
    await session.until(({ cancelled, generation }) => cancelled || generation > 0);
  });
  if (!session.status?.cancelled) throw new Error("The load of huge.folded ended although it was cancelled.");
  return `A load of \`huge.folded\` first reported its progress at ${percent(loading?.fraction ?? 0)}, and was cancelled in ${duration(ms)}.`;
}
