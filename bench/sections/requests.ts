/** What the viewer's and the editor's requests cost on the large comparison, against the usual one. */
import path from "node:path";
import type { TableQuery } from "../../vscode-extension/generated/TableQuery";
import type { View } from "../../vscode-extension/generated/View";
import { hintedDocument } from "../inputs";
import { medianOf, time } from "../measure";
import { atMost, type Bench, duration, size, table } from "../report";
import { Session } from "../session";

const MOST_GROWTH = 2;

/** A request takes about a millisecond, so its median needs many. */
const SAMPLES = 101;

type Request = (session: Session, turn: number, uri: string) => Promise<unknown>;

const QUERY: TableQuery = {
  sort: "rank",
  ascending: false,
  search: "",
  filter: "all",
  onlyMyCode: false,
  span: null,
  basis: null,
};

/** Pans by a little at each turn. */
function viewport(view: View): Request {
  return (session, turn) => session.viewport(view, turn / SAMPLES / 10);
}

const REQUESTS: Record<string, Request> = {
  "Diff viewport": viewport("diff"),
  "Aggregated viewport": viewport("aggregated"),
  "Timeline viewport": viewport("timeline"),
  "table page of 100 rows": (session, turn) =>
    session.view({ type: "table", query: QUERY, page: { offset: 40 * turn, count: 100, find: null } }),
  "a file's hints": (session, _, uri) => session.daemon.request("flameline/annotations", { uri }),
};

interface Cost {
  ms: number;
  bytes: number;
}

export async function requests({ usual, large }: Bench): Promise<string> {
  const [small, big] = [await costs(usual), await costs(large)];
  const cell = ({ ms, bytes }: Cost) => `${duration(ms)}, ${size(bytes)}`;
  const rows = [...small.idle].map(([name, before]) => {
    const after = big.idle.get(name) ?? before;
    // A longer answer may take longer in proportion.
    const growth = after.ms / before.ms / Math.max(1, after.bytes / before.bytes);
    return [name, cell(before), cell(after), atMost(growth, MOST_GROWTH)];
  });
  const { loadMs, answered, slowestMs } = big.loading;
  return [
    table(["request", "`usual`", "`large`", "growth at one size of answer (at most)"], rows),
    `While both \`large\` sides were read again, which took ${duration(loadMs)}, the daemon answered ` +
      `${answered} of these requests, the slowest in ${duration(slowestMs)}.`,
  ].join("\n\n");
}

async function costs(folder: string) {
  const uri = await hintedDocument(folder);
  return Session.with(path.join(folder, "checkout"), async (session) => {
    await session.open(
      path.join(folder, "after.speedscope.json"),
      path.join(folder, "before.speedscope.json"),
    );
    const idle = new Map<string, Cost>();
    for (const [name, request] of Object.entries(REQUESTS)) {
      const bytes = JSON.stringify(await request(session, 0, uri)).length;
      idle.set(name, {
        bytes,
        ms: await medianOf(SAMPLES, (turn) => time(() => request(session, turn, uri))),
      });
    }
    return { idle, loading: await whileLoading(session, uri) };
  });
}

async function whileLoading(session: Session, uri: string) {
  const generation = session.status?.generation;
  const waits: number[] = [];
  const loadMs = await time(async () => {
    await session.daemon.request("flameline/reload", { id: session.id });
    for (;;) {
      for (const request of Object.values(REQUESTS)) {
        const wait = await time(() => request(session, 0, uri));
        // The first request of a new result builds its tree, and no longer runs beside the load.
        if (session.status?.generation !== generation) return;
        waits.push(wait);
      }
    }
  });
  return { loadMs, answered: waits.length, slowestMs: Math.max(...waits) };
}
