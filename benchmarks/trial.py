"""What a line is given to measure with."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import count
from multiprocessing import get_context
from pathlib import Path

import polars as pl

from benchmarks import data
from benchmarks.runs import MEASURED, YARDSTICK, Runs
from benchmarks.setups import RunningSite

SLOW_REPEATS = 3
_seeds = count(100)


@dataclass(frozen=True)
class Plan:
    repeats: int
    scale: float
    scratch: Path

    @property
    def slow_repeats(self) -> int:
        """For work that takes many seconds to prepare or to do."""
        return min(self.repeats, SLOW_REPEATS)

    def scaled(self, size: int, least: int = 1) -> int:
        return max(least, round(size * self.scale))


@dataclass(frozen=True)
class Trial:
    plan: Plan
    setup: str
    site: RunningSite
    site_on_cores: Callable[[int], AbstractContextManager[RunningSite]]
    runs: Runs = field(default_factory=Runs)

    def measured(self, figure: str, value: float) -> None:
        self.runs.add(figure, self.setup, MEASURED, value)

    def yardstick(self, figure: str, value: float) -> None:
        self.runs.add(figure, self.setup, YARDSTICK, value)

    def timed_upload(self, project: str, rows: pl.DataFrame, name: str) -> float:
        body, start = data.csv(rows), time.perf_counter()
        self.site.upload(project, body, name)
        return time.perf_counter() - start


def fresh_seed() -> int:
    """No two uploads are alike, since the site does not repeat work that it has done."""
    return next(_seeds)


@contextmanager
def floor_process() -> Iterator[ProcessPoolExecutor]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        yield process


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
