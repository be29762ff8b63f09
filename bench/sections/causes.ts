/** How soon `record --against` names the slow benchmark and proves the slow edit, beside doing that by hand. */
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { withScratch } from "../../scripts/lib/scratch";
import { output, time } from "../measure";
import { atLeast, type Bench, duration, table } from "../report";
import { commitAll } from "../repository";

interface Blame {
  hunks: { line: number; proof: unknown }[];
}

const TARGET = 2;
/** benchstat gives no interval for fewer. */
const BENCHSTAT_RUNS = 6;
/** Each setting has this many lines to itself, so that its edit is a hunk of its own. */
const LINES_EACH = 8;

export async function causes({ flameline }: Bench): Promise<string> {
  const rows: string[][] = [];
  for (const count of [3, 15]) rows.push(await withScratch((root) => slowBenchmark(flameline, root, count)));
  for (const count of [8, 50]) rows.push(await withScratch((root) => slowEdit(flameline, root, count)));
  return table(["to find", "Flameline", "peer", "sooner (target)"], rows);
}

async function slowBenchmark(flameline: string, root: string, count: number): Promise<string[]> {
  const slow = Math.floor(count * 0.7);
  const write = (size: number) => {
    const settings = each(count, (at) => `var size${at} = ${at === slow ? size : 10_000}`);
    return writeFile(path.join(root, "sizes.go"), `package shop\n${settings}`);
  };
  const benchmark = (at: number) =>
    `func BenchmarkB${at}(b *testing.B) { for i := 0; i < b.N; i++ { spin(size${at}) } }`;
  const spin = "var sum int\nfunc spin(n int) { for i := 0; i < n; i++ { sum = sum*31 + i } }";
  await writeFile(path.join(root, "go.mod"), "module shop\n\ngo 1.21\n");
  await writeFile(
    path.join(root, "shop_test.go"),
    `package shop\nimport "testing"\n${spin}\n${each(count, benchmark)}`,
  );
  await write(10_000);
  await commitAll(root);

  const command = ["go", "test", "-bench", "."];
  const byHand = () => time(() => output([...command, "-count", String(BENCHSTAT_RUNS)], root));
  await output(["go", "test"], root);
  let peer = await byHand();
  await write(13_000);
  peer += await byHand();
  const own = await timeProof(flameline, root, command, 2 + slow * LINES_EACH);
  return row(`one of ${count} Go benchmarks, and its edit`, own, "`go test` for benchstat", peer);
}

async function slowEdit(flameline: string, root: string, count: number): Promise<string[]> {
  const slow = Math.floor(count * 0.7);
  /** The program with its first `edits` edits made. */
  const write = (edits: number) => {
    const settings = each(count, (at) => `my $size${at} = ${at < edits ? 13 : 10};`);
    const work = `my $sum = 0; $sum += $_ for 1 .. $size${slow} * 1e6;\n`;
    return writeFile(path.join(root, "app.pl"), settings + work);
  };
  const seconds = async (edits: number) => {
    await write(edits);
    const file = path.join(root, ".git", "hyperfine.json");
    await output(["hyperfine", "-N", "--export-json", file, "perl app.pl"], root);
    return (JSON.parse(await readFile(file, "utf8")) as { results: [{ mean: number }] }).results[0].mean;
  };
  await write(0);
  await commitAll(root);

  let [good, bad] = [0, count];
  const peer = await time(async () => {
    const middle = ((await seconds(good)) + (await seconds(bad))) / 2;
    while (bad - good > 1) {
      const half = Math.floor((good + bad) / 2);
      [good, bad] = (await seconds(half)) > middle ? [good, half] : [half, bad];
    }
  });
  await write(count);
  const own = await timeProof(flameline, root, ["perl", "app.pl"], 1 + slow * LINES_EACH);
  const name = good === slow ? "hyperfine, halving" : "hyperfine, halving to a wrong edit";
  return row(`one of ${count} edits in Perl, with no profiler`, own, name, peer);
}

/** The time of a recording with default options, which must prove the hunk on this line. */
async function timeProof(flameline: string, root: string, command: string[], line: number): Promise<number> {
  const ms = await time(() => output([flameline, "record", "--against", "HEAD", "--", ...command], root));
  const [first] = (JSON.parse(await output([flameline, "blame", "--json"], root)) as Blame).hunks;
  if (first?.line !== line || !first.proof)
    throw new Error(`Line ${line} should be proven, but the first hunk is ${JSON.stringify(first)}.`);
  return ms;
}

function each(count: number, line: (at: number) => string): string {
  return Array.from({ length: count }, (_, at) => line(at) + "\n".repeat(LINES_EACH)).join("");
}

function row(work: string, own: number, peerName: string, peer: number): string[] {
  return [work, duration(own), `${peerName}: ${duration(peer)}`, atLeast(peer / own, TARGET)];
}
