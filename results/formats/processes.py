"""Tells which values shared a process, and how far a process's iterations lay apart.

Iterations share their process's compiled code, heap and moment, so they say little of what the next process
will measure. `reports.analysis.processes` weighs them accordingly.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np
import polars as pl

from results.formats.column_hints import ColumnHints
from results.formats.options import ReadOptions
from results.formats.rows import PROCESS, Rows, dim_column, name_key
from results.formats.text import word_set
from results.formats.values.name_kinds import Kind, is_seed, name_kind
from results.formats.values.names import words

BATCHES = 10  # more iterations than this are averaged into as many stretches, to show their drift
MOST_RUNS = 100  # more values of one cell in one file, with no run number, are a log of one process
_RUNS = word_set("run repeat repetition rep trial attempt replicate seed fork process pid launch invocation")
_REQUESTS = word_set("transaction txn request")
_ITERATIONS = _REQUESTS | word_set("iteration iter sample interval second")
_NUMBER = word_set("n num number no nr id index idx")
_ONE_PROCESS_A_FILE = ("go", "gbench", "hyperfine")


def numbers_runs(name: str) -> bool:
    return _subject(name) in _RUNS or is_seed(name)


def numbers_iterations(name: str) -> bool:
    return _subject(name) in _ITERATIONS


def numbers_requests(name: str, cells: pl.Series) -> bool:
    """Return whether each row is one request of a log. A few such numbers are as likely kinds of request."""
    return _subject(name) in _REQUESTS and cells.n_unique() > MOST_RUNS


def _subject(name: str) -> str:
    return " ".join(word for word in words(name) if word not in _NUMBER)


def with_nested_repeats(rows: Rows, options: ReadOptions, hints: ColumnHints) -> Rows:
    """Let a column such as `fork` and one such as `iteration` number the repeats together."""
    kept_apart = {name_key(name) for name in options.dims}
    kept_apart |= {
        key for key, each in hints.columns.items() if each.role == "dimension" and not each.is_guess
    }
    for name in rows.dimensions if rows.repeat else []:
        pair = name, rows.repeat or ""
        is_nested = any(map(numbers_runs, pair)) and any(map(numbers_iterations, pair))
        is_seeded = any(map(is_seed, pair)) and all(name_kind(each) is Kind.REPEAT for each in pair)
        if name == rows.repeat or name_key(name) in kept_apart or not (is_nested or is_seeded):
            continue
        cells = rows.frame[dim_column(name)]
        if cells.cast(pl.Int64, strict=False).count() == cells.count():
            return replace(rows, nested_repeat=name)
    return rows


def spread(iterations: Sequence[float]) -> float | None:
    """Return the variance of the logarithms of one process's iterations; None where that cannot be had."""
    if len(iterations) < 2:
        return None
    with np.errstate(all="ignore"):
        batches = np.array_split(np.array(iterations, np.float64), min(len(iterations), BATCHES))
        variance = float(np.log([batch.mean() for batch in batches]).var(ddof=1))
    return variance if isfinite(variance) else None


def stated_spread(mean: float | None, deviation: float | None) -> float | None:
    """Return what `spread` would, from a tool's summary of the iterations."""
    if not mean or deviation is None:
        return None
    variance = (deviation / mean) * (deviation / mean)
    return variance if isfinite(variance) else None


def with_known_processes(frame: pl.DataFrame, format_name: str) -> pl.DataFrame:
    """Add the process that release 0.1.0 did not store for these tools' repeats."""
    if format_name in _ONE_PROCESS_A_FILE and PROCESS not in frame.columns:
        return frame.with_columns(pl.lit(0, pl.UInt32).alias(PROCESS))
    return frame
