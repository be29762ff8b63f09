"""Inputs in which very many things are alike, which is where work grows faster than its input."""

import random
from collections import Counter
from pathlib import Path

import writers
from workload import Function, Run

# Not where the sources are, so that each file has to be searched for.
RECORDED_ROOT = "file:///srv/ci/build"

RUN_FUNCTIONS = 4_000


def flat_run(functions: list[Function], samples: list[int]) -> Run:
    return Run(functions, [(index,) for index in range(len(functions))], samples, Counter(samples))


def write_project(folder: Path, sources: dict[str, str], functions: list[Function]) -> None:
    """The sources, and a profile in which every function is sampled and the first is heavy."""
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    samples = [*range(len(functions)), *[0] * len(functions)]
    writers.write_cpuprofile(flat_run(functions, samples), folder / "app.cpuprofile")


def write_same_name_files(count: int, folder: Path) -> None:
    names = [f"packages/p{index}/index.js" for index in range(count)]
    functions = [Function("run", f"{RECORDED_ROOT}/{name}", 1, len("function run") + 1) for name in names]
    write_project(folder, dict.fromkeys(names, "function run() { work(); }\n"), functions)


def write_same_named(count: int, folder: Path, name: str, line: str) -> None:
    """One file, with a function on each line. `line` has `{}` for a number, and `()` for the parameters."""
    lines = [line.replace("{}", str(index)) for index in range(count)]
    file = f"{RECORDED_ROOT}/app.js"
    functions = [Function(name, file, row, text.index("()") + 1) for row, text in enumerate(lines, 1)]
    write_project(folder, {"app.js": "\n".join(lines) + "\n"}, functions)


def write_runs(count: int, folder: Path) -> None:
    """Half of each run's functions are in no other run."""
    rng = random.Random(2)
    for side in ("baseline", "current"):
        (folder / side).mkdir(parents=True, exist_ok=True)
        for run in range(count):
            names = (f"shared{at}" if at % 2 else f"{side}{run}only{at}" for at in range(RUN_FUNCTIONS))
            lines = (f"main;{name} {rng.randint(5, 15)}\n" for name in names)
            (folder / side / f"run-{run}.folded").write_text("".join(lines))


def write_all(scale: int, out: Path) -> None:
    write_same_name_files(2_000 * scale, out / "index-files")
    write_same_named(1_000 * scale, out / "methods", "run", "class Job{} { run() { work({}); } }")
    write_same_named(1_000 * scale, out / "closures", "", "on({}, () => { work({}); });")
    write_runs(10 * scale, out / "runs")
