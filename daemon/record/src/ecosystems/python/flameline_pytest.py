"""A pytest plug-in that reports each test and benchmark, and follows the recorder's plan. See cases/report.rs."""

from __future__ import annotations

import gc
import inspect
import math
import os
from pathlib import Path
from typing import Any, Generator

import pytest
from flameline_cases import Reporter, in_samples


def pytest_configure(config: Any) -> None:
    folder = os.environ.get("FLAMELINE_CASES")
    # A test may start a pytest of its own.
    if folder and "PYTEST_CURRENT_TEST" not in os.environ:
        config.pluginmanager.register(Cases(Path(folder)))


class Cases(Reporter):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.case: dict[str, Any] = {}
        self.collecting = 0.0
        gc.callbacks.append(self.note_collection)

    def note_collection(self, phase: str, about: dict[str, int]) -> None:
        """A full collection is for all that ran before it, and falls into another test after any edit."""
        if about["generation"] == 2:
            self.collecting += self.now()[1] * (1 if phase == "stop" else -1)

    def name(self, item: Any) -> str:
        """A parameter may be a path, which starts with another folder on each side."""
        return item.nodeid.replace(self.root, ".")

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path: Path, config: Any) -> bool | None:
            name = Path(os.path.relpath(collection_path, config.rootpath)).as_posix()
            return name in self.left_out_files or None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if self.name(item) not in self.left_out]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self.case = {"name": self.name(item), "group": item.nodeid.split("::")[0], "kind": "test", "passed": True}
        code = getattr(inspect.unwrap(getattr(item, "function", None)), "__code__", None)
        self.case["definition"] = code and {"file": code.co_filename, "line": code.co_firstlineno}
        yield
        if not self.case.pop("skipped", False):
            self.report(self.case)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.name(report) == self.case.get("name"):
            self.case["passed"] &= not report.failed
            self.case["skipped"] = self.case.get("skipped") or (report.skipped and not hasattr(report, "wasxfail"))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: Any) -> Generator[None, Any, None]:
        benchmark = getattr(item, "funcargs", {}).get("benchmark")
        if hasattr(benchmark, "_calibrate_timer") and self.name(item) in self.rounds:
            fix_rounds(benchmark, self.rounds[self.name(item)])
        start, collected = self.now(), self.collecting
        yield
        wall, alone = self.since(start)
        stats = getattr(getattr(benchmark, "stats", None), "stats", None)
        if getattr(stats, "data", None):
            self.case.update(kind="benchmark", ms=1e3 * stats.mean * alone / wall)
        else:
            self.case["ms"] = 1e3 * (alone - (self.collecting - collected))


def fix_rounds(benchmark: Any, rounds: int) -> None:
    """pytest-benchmark makes its fewest samples if it finds that one takes for ever."""
    samples, size = in_samples(rounds)
    benchmark._calibrate_timer = lambda runner: (math.inf, size, range(size))
    benchmark._min_rounds, benchmark._precision = samples, None
