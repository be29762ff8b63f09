"""What the plug-ins for pytest and pyperf share: the recorder's plan, a clock and the report. See cases/report.rs."""

from __future__ import annotations

import json
import math
import os
from pathlib import Path
from time import perf_counter
from typing import Any

SAMPLES = 100


class Reporter:
    """It holds all that it needs from the start, since a test may replace the file system or the clock."""

    def __init__(self, folder: Path) -> None:
        plan = json.loads((folder / "plan.json").read_text("utf-8"))
        self.left_out, self.left_out_files = set(plan["left_out"]), set(plan["left_out_groups"])
        self.rounds, self.root = plan["rounds"], os.getcwd()
        self.out = os.open(folder / f"{os.getpid()}.jsonl", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.write, self.read, self.clocks = os.write, getattr(os, "pread", None), (perf_counter,)
        has_delays = os.path.exists("/proc/thread-self/schedstat")
        self.delays = os.open("/proc/thread-self/schedstat", os.O_RDONLY) if has_delays else None

    def now(self) -> tuple[float, float]:
        """The time, and the same without the time for which this thread has waited for a core."""
        delay = 0 if self.delays is None else int(self.read(self.delays, 99, 0).split()[1]) / 1e9
        now = self.clocks[0]()
        return now, now - delay

    def since(self, start: tuple[float, float]) -> tuple[float, float]:
        now = self.now()
        return now[0] - start[0], now[1] - start[1]

    def report(self, case: dict[str, Any]) -> None:
        self.write(self.out, json.dumps(case).encode() + b"\n")


def in_samples(rounds: int) -> tuple[int, int]:
    """The number of samples that make so many rounds, and the rounds in each."""
    size = math.ceil(rounds / SAMPLES)
    return math.ceil(rounds / size), size
