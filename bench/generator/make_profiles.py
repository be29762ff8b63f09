#!/usr/bin/env python3
"""Write one seeded before/after CPU workload in every benchmarked format, with its true answer."""

import argparse
import json
import random
from collections import Counter
from itertools import accumulate
from pathlib import Path

import crowds
import writers
from workload import Run, make_function, make_stacks, make_varied_function, make_varied_stacks

SCALES = {"usual": 1, "large": 10, "varied": 10}

# `perf script` and traces spell out every frame of every sample, so they hold only the first samples.
PERF_SAMPLES = 10_000
TRACE_SAMPLES = 2_500

# How often the samples of `large` repeat in a file of about 1 GB.
HUGE_FOLDED = 4
HUGE_SPEEDSCOPE = 6


def make_runs(scale: int) -> tuple[Run, Run, list[str]]:
    """The two sides, and the functions that were made slower."""
    rng = random.Random(1)
    functions = [make_function(rng, index) for index in range(5_000 * scale)]
    stacks = make_stacks(rng, len(functions), 20_000 * scale)
    zipf = list(accumulate(1 / (rank + 10) for rank in range(len(stacks))))
    planted = rng.sample(range(20, 2_000), 20)
    before, after = (rng.choices(range(len(stacks)), cum_weights=zipf, k=100_000 * scale) for _ in range(2))
    for place, index in enumerate(planted):
        after += [index] * ((200 + 30 * place) * scale)
    rng.shuffle(after)
    names = sorted({functions[stacks[index][-1]].name for index in planted})
    return Run(functions, stacks, before, Counter(before)), Run(functions, stacks, after, Counter(after)), names


def make_varied_runs() -> tuple[Run, Run, list[str]]:
    """Most stacks are sampled once or twice, so the two sides have different ones."""
    rng = random.Random(1)
    functions = [make_varied_function(rng, index) for index in range(100_000)]
    stacks = make_varied_stacks(rng, len(functions), 100_000)
    before, after = (rng.choices(range(len(stacks)), k=100_000) for _ in range(2))
    return Run(functions, stacks, before, Counter(before)), Run(functions, stacks, after, Counter(after)), []


def self_weights(run: Run) -> Counter[str]:
    return Counter(run.functions[run.stacks[index][-1]].name for index in run.samples)


def summary(run: Run) -> dict[str, object]:
    weights = self_weights(run)
    return {"total": weights.total(), "top_self": dict(weights.most_common(20))}


def write_variants(after: Run, planted: list[str], scale: int, out: Path) -> dict[str, object]:
    """The current side once more: edited in another checkout, with sources, and in the longer formats."""
    moved = [f._replace(file=f"/home/dev/acme/{f.file}", line=f.line + 7) for f in after.functions]
    writers.write_pprof(after._replace(functions=moved), out / "after.shifted.pb.gz")
    writers.write_sources(after.functions, out / "checkout", planted)
    writers.write_sources(after.functions, out / "old-checkout", [])
    perf = after._replace(samples=after.samples[: PERF_SAMPLES * scale])
    writers.write_perf_script(perf, out / "after.perf.txt")
    trace = after._replace(samples=after.samples[: TRACE_SAMPLES * scale])
    writers.write_trace(trace, out / "after.trace.json")
    return {"after.perf.txt": summary(perf), "after.trace.json": summary(trace)}


def write_huge(after: Run, out: Path) -> dict[str, object]:
    text = (out / "after.folded").read_bytes()
    with (out / "huge.folded").open("wb") as huge:
        huge.writelines([text] * HUGE_FOLDED)
    folded, speedscope = (after._replace(samples=after.samples * n) for n in (HUGE_FOLDED, HUGE_SPEEDSCOPE))
    writers.write_speedscope(speedscope, out / "huge.speedscope.json")
    return {"huge.folded": summary(folded), "huge.speedscope.json": summary(speedscope)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SCALES, required=True)
    parser.add_argument("out_dir", type=Path, metavar="OUT_DIR")
    args = parser.parse_args()
    scale, out = SCALES[args.size], args.out_dir
    out.mkdir(parents=True, exist_ok=True)

    baseline, current, planted = make_varied_runs() if args.size == "varied" else make_runs(scale)
    for side, run in (("before", baseline), ("after", current)):
        writers.write_folded(run, out / f"{side}.folded")
        writers.write_speedscope(run, out / f"{side}.speedscope.json")
        writers.write_cpuprofile(run, out / f"{side}.cpuprofile")
        writers.write_pprof(run, out / f"{side}.pb.gz")
    if args.size == "varied":
        writers.write_perf_script(current, out / "after.perf.txt")
        return
    files = write_variants(current, planted, scale, out) | (write_huge(current, out) if args.size == "large" else {})
    crowds.write_all(scale, out)

    before, after = self_weights(baseline), self_weights(current)
    top = sorted(before | after, key=lambda name: (-abs(after[name] - before[name]), name))[:20]
    truth = {
        "unit": "milliseconds",
        "totals": {"before": before.total(), "after": after.total()},
        "planted": planted,
        "top_self_deltas": [
            {"name": n, "before": before[n], "after": after[n], "delta": after[n] - before[n]} for n in top
        ],
        "files": files,
    }
    # Written last, so that its presence means that the set is whole.
    (out / "truth.json").write_text(json.dumps(truth, indent=2) + "\n")


if __name__ == "__main__":
    main()
