"""Makes pyperf's runner follow the recorder's plan, in this one process, and report each benchmark."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from flameline_cases import Reporter, in_samples

FIRST_SECONDS = 0.05


def watch(runner: Any) -> None:
    reporter, usual = Reporter(Path(os.environ["FLAMELINE_CASES"])), runner._main

    def main(self: Any, task: Any) -> Any:
        options = self.parse_args()
        if options.worker:
            return usual(self, task)
        if task.name in reporter.left_out:
            return None
        # The user's file of results is no place for so short a run.
        options.output = options.append = None
        case = {"name": task.name, "group": task.name, "kind": "benchmark", "passed": False, "definition": definition()}
        try:
            options.values, task.loops = in_samples(reporter.rounds.get(task.name) or first_rounds(task))
            options.warmups = max(1, options.values // 10)
            start = reporter.now()
            result = self._worker(task)
            wall, alone = reporter.since(start)
            case.update(passed=True, ms=1e3 * result.mean() * (task.inner_loops or 1) * alone / wall)
            return result
        finally:
            reporter.report(case)

    runner._main = main


def first_rounds(task: Any) -> int:
    rounds = 1
    while task.task_func(task, rounds) < FIRST_SECONDS and rounds < 1 << 30:
        rounds *= 2
    return rounds


def definition() -> dict[str, Any] | None:
    """The function that was given to the runner, if the script that gave it also defines it."""
    in_runner = sys._getframe(2)
    given = in_runner.f_locals.get("time_func") or in_runner.f_locals.get("func")
    code = getattr(getattr(given, "func", given), "__code__", None)
    if code is None or code.co_filename != in_runner.f_back.f_code.co_filename:
        return None
    return {"file": os.path.abspath(code.co_filename), "line": code.co_firstlineno}
