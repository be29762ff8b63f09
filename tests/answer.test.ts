/** Every interface gives the same answer about a recording, and about its snapshot. */
import { spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { flamelineBinary } from "../scripts/lib/tools";
import type { ComparisonStatus } from "../vscode-extension/generated/ComparisonStatus";
import type { PricedDiff } from "../vscode-extension/generated/PricedDiff";
import type { ViewResult } from "../vscode-extension/generated/ViewResult";
import { connect } from "./mcp/support";
import { copyDemoSource, putRecording, RECORDINGS } from "./support/demo";
import { serve, workspace } from "./support/workspace";
import { Daemon } from "./viewer/harness/daemon";

interface Cost {
  percent: number;
  verdict: string;
}

/** The parts of the JSON reports and of MCP's data that are compared. */
interface Data {
  headline: string;
  conclusion: string;
  culprits: { name: string; cost: Cost }[];
  hunks: { path: string; cost: Cost }[];
}

/** What one interface says. Each leaves out what it does not show. */
interface Said {
  headline?: string;
  culprits?: string[];
  prices?: string[];
}

const percent = ({ percent }: Cost) => `+${percent.toFixed(1)}%`;
const culpritsOf = ({ culprits }: Data) => culprits.map(({ name }) => name);
const pricesOf = ({ hunks }: Data) =>
  hunks
    .filter(({ cost }) => cost.verdict === "increased")
    .map(({ path, cost }) => `${path} ${percent(cost)}`);
const listed = (diff: PricedDiff | null) =>
  diff?.edits
    .filter(({ tone }) => tone === "more")
    .map(({ path, label }) => `${path} ${label.split(" ")[1] ?? ""}`);
const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, ...parts]) => parts);

function run(root: string, ...args: string[]): string {
  return spawnSync(flamelineBinary(), args, { cwd: root, encoding: "utf8" }).stdout;
}

function askCommands(root: string, side: string): Record<string, Said> {
  const json = (command: string) => JSON.parse(run(root, command, side, "--json")) as Data;
  const text = (...args: string[]): Said => {
    // A workflow command escapes each per cent sign.
    const output = run(root, ...args, side).replaceAll("%25", "%");
    return {
      headline: /\d[\d.]*% slower \(.*(explains it|profiles)\./.exec(output)?.[0],
      prices: matches(output, /^(\S+):\d+, in .* (\+[\d.]+%)/gm)
        .concat(matches(output, /^▲ \*\*(\S+):\d+\*\* This edit likely costs ([\d.]+%)/gm))
        .concat(matches(output, /^::warning file=([^,]+),.*::This edit likely costs ([\d.]+%)/gm))
        .map(([path = "", price = ""]) => `${path} +${price.replace("+", "")}`),
    };
  };
  return {
    "delta --json": { headline: json("delta").headline, culprits: culpritsOf(json("delta")) },
    "check --json": { headline: json("check").headline, culprits: culpritsOf(json("check")) },
    "blame --json": { headline: json("blame").headline, prices: pricesOf(json("blame")) },
    delta: { headline: text("delta").headline },
    diff: { headline: text("diff", "--width", "3000").headline },
    blame: text("blame"),
    check: text("check"),
    "blame's comment": text("blame", "--format", "markdown"),
    "check's comment": text("check", "--format", "markdown"),
    "GitHub's annotations": text("check", "--format", "github"),
  };
}

async function askMcp(root: string, current: string): Promise<Record<string, Said>> {
  const { call } = await connect(root);
  const [compare, blame] = [await call("compare", { current }), await call("blame", { current })];
  const [compared, blamed] = [compare.data as Data, blame.data as Data];
  return {
    "MCP's compare": { headline: compared.conclusion, culprits: culpritsOf(compared) },
    "MCP's blame": { headline: blamed.conclusion, prices: pricesOf(blamed) },
  };
}

async function askEditor(root: string, side: string): Promise<Record<string, Said>> {
  const [daemon, id] = [new Daemon(), pathToFileURL(root).href];
  onTestFinished(() => daemon.stop());
  let status: ComparisonStatus | undefined;
  await daemon.start(root, (news) => (status = news));
  await daemon.request("flameline/setSides", { id, baseline: [], current: [side] });
  await expect.poll(() => status?.current?.sources[0]?.endsWith(side) && status.loading === null).toBe(true);
  const diff = await daemon.request("flameline/blame", { id });
  const { changes } = await daemon.request("flameline/largestChanges", { id });
  const { annotations } = await daemon.request("flameline/annotations", { uri: `${id}/src/labels.js` });
  const hovers = annotations.filter(({ kind, tone }) => kind === "function" && tone === "more");
  return {
    "the status bar": { headline: status?.result?.headline },
    "the list of edits": { headline: diff?.headline, prices: listed(diff) },
    "the list of changes": {
      culprits: changes.filter(({ tone }) => tone === "more").map(({ name }) => name),
    },
    "the hints": { culprits: hovers.map(({ hover }) => /^`(.*?)`/.exec(hover)?.[1] ?? "") },
  };
}

async function askBrowser(root: string, side: string): Promise<Record<string, Said>> {
  const { url } = await serve(root, side);
  const post = async (route: string, body: unknown): Promise<unknown> => {
    const headers = { "content-type": "application/json" };
    return (await fetch(url + route, { method: "POST", headers, body: JSON.stringify(body) })).json();
  };
  const [diff, { response }] = [
    (await post("blame", null)) as PricedDiff,
    (await post("view", { type: "summary" })) as ViewResult,
  ];
  return {
    "the graph": { headline: response.type === "summary" ? (response.value.headline ?? "") : "" },
    "the page of edits": { headline: diff.headline, prices: listed(diff) },
  };
}

describe.each(Object.entries(RECORDINGS))("a recording whose cost is %s", (_, recording) => {
  test("has one headline, one list of culprits and one price for each hunk", async () => {
    const root = await workspace();
    await copyDemoSource(root);
    await putRecording(root, recording);
    run(root, "snapshot", "-o", "saved.flameline");
    const [delta, blame] = ["delta", "blame"].map(
      (command) => JSON.parse(run(root, command, "--json")) as Data,
    );
    if (!delta || !blame) throw new Error("a report is missing");
    const answer = {
      headline: delta.headline.replaceAll("`", ""),
      culprits: culpritsOf(delta),
      prices: pricesOf(blame),
    };
    // The demo's change puts a slow line into that one function.
    expect(answer.headline).toMatch(/% slower .*countStops .*One of 6 edits likely explains it/);
    expect(answer.culprits).toEqual(["countStops"]);
    expect(answer.prices).toEqual([expect.stringMatching(/^src\/labels\.js \+\d\d\.\d%$/)]);

    for (const side of [".flameline/runs", "saved.flameline"]) {
      const all = {
        ...askCommands(root, side),
        ...(await askMcp(root, side)),
        ...(await askEditor(root, side)),
        ...(await askBrowser(root, side)),
      };
      for (const [name, said] of Object.entries(all)) {
        const plain = "headline" in said ? { ...said, headline: said.headline?.replaceAll("`", "") } : said;
        expect(answer, `${name}, of ${side}`).toMatchObject(plain);
      }
    }
  });
});
