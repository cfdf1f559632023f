"""Seeded results, and the reports that are written over them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

THREADS = (1, 2, 4, 8)
CONFIGS = ("A", "B", "C", "D", "E")
RUNS = (1, 2, 3, 4, 5)
ROWS_PER_TEST = len(THREADS) * len(CONFIGS) * len(RUNS)
TYPICAL = {"qps": 10_000, "p99_ms": 5, "cpu": 50}
NOISE = 0.02
CHANGED_SHARE, CHANGE = 0.1, 1.1


def name_of_test(number: int) -> str:
    return f"test-{number:05}"


def results(tests: int, seed: int, *, first: int = 0, configs: Sequence[str] = CONFIGS) -> pl.DataFrame:
    """Each test has a level of its own, and a tenth of the cells really differ from it."""
    frame = pl.DataFrame({"test": [name_of_test(first + number) for number in range(tests)]})
    for name, values in {"threads": THREADS, "config": configs, "run": RUNS}.items():
        frame = frame.join(pl.DataFrame({name: values}), how="cross", maintain_order="left_right")
    random = np.random.default_rng(seed)
    for metric, typical in TYPICAL.items():
        level = random.uniform(0.5, 2, tests).repeat(frame.height // tests)
        is_changed = random.random(frame.height // len(RUNS)).repeat(len(RUNS)) < CHANGED_SHARE
        taken = typical * level * np.where(is_changed, CHANGE, 1) * random.lognormal(0, NOISE, frame.height)
        frame = frame.with_columns(pl.Series(metric, taken.round(3)))
    return frame


def samples(tests: int, points: int, seed: int) -> pl.DataFrame:
    """A time series for each test."""
    names = pl.DataFrame({"test": [name_of_test(number) for number in range(tests)]})
    frame = names.join(pl.DataFrame({"time": range(1, points + 1)}), how="cross", maintain_order="left_right")
    qps = TYPICAL["qps"] * np.random.default_rng(seed).lognormal(0, NOISE, frame.height)
    return frame.with_columns(qps=qps.round(1))


def csv(frame: pl.DataFrame) -> bytes:
    return frame.write_csv().encode()


def block(kind: str, *keys: str, name: str = "main") -> str:
    return "\n".join([f"```{kind}", f"id: {name}", "from: runs", *keys, "```", ""])


COMPARED = "compare: {along: config, base: A}"
RATIOS_REPORT = "# Ratios\n\n" + block("table", COMPARED, "show: [ratios]", "cols: [metric, config]")
COMPARISON_REPORT = "# Comparison\n\n" + block("table", COMPARED, "cols: [metric, config]")
