"""Each run's values: one for each series, as the median of its repeats."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reports.analysis.data import dim_columns, is_result
from reports.analysis.repeats.file_names import ANY, patterns
from reports.analysis.runs import (
    COMMIT,
    DATE,
    LONGEST_KEY,
    RUN_DIMENSIONS,
    RunKey,
    by_arrival,
    is_main_line,
    run_columns,
    run_dimensions,
)
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import FAILED, Metric, metric_column, name_key
from results.formats.shape import Shape
from results.formats.values.name_directions import is_difference
from results.formats.values.names import is_spread

MOST_RUNS = 20_000  # of one file
MOST_SERIES, MOST_SERIES_OF_A_RUN = 500_000, 50_000  # likewise
MOST_FAILURES = 100  # listed for a run
NEW_SHARE = 0.8  # of commits have a value of their own, in a dimension that describes runs
Constants = dict[str, str | None]  # by dimension; None where it has several values
VALUES = np.dtype([("series", "<i8"), ("file", "<i4"), ("sign", "i1"), ("value", "<f8")])
_RUN, _DIMS, _FILE = "run", "dims", "file"
_HASH = re.compile(r"[0-9a-f]{7,40}")


def hashed(text: str) -> int:
    """Return 53 bits, which JSON keeps whole."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 11


class Series(NamedTuple):
    dims: dict[str, str]
    metric: str

    @property
    def key(self) -> int:
        """Return a number that stands for it in every run. Findings store it, so it must never change."""
        dims = sorted((name_key(name), value) for name, value in self.dims.items())
        return hashed(ascii([name_key(self.metric), *dims]))

    @property
    def label(self) -> str:
        """Return its dimensions in a line. A number alone would not say what it counts."""
        return " · ".join(
            value if any(map(str.isalpha, value)) else f"{name}={value}"
            for name, value in self.dims.items()
            if value
        )

    @property
    def name(self) -> str:
        return f"{self.label} {self.metric}".lstrip()


@dataclass
class Run:
    key: RunKey
    values: NDArray[np.void]  # VALUES, in order. Files that may not be repeats each have their own.
    files: list[str]  # their names, less what changes from run to run
    failed: list[dict[str, Any]] = field(default_factory=list)
    constants: Constants = field(default_factory=dict)
    uploads: list[int] = field(default_factory=list)  # indexes in Dataset.files

    @cached_property
    def series(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(self.values["series"])

    @cached_property
    def by_file(self) -> NDArray[np.int64]:
        """Return a key for each value that stands for its series in its file."""
        keys: NDArray[np.int64] = np.array([*map(hashed, self.files)], np.int64)[self.values["file"]]
        return keys ^ self.series

    @cached_property
    def shared(self) -> NDArray[np.intp]:
        """Return the indexes of the values whose series is in several files."""
        same = np.flatnonzero(self.series[1:] == self.series[:-1])
        return np.union1d(same, same + 1)


@dataclass
class Measured:
    runs: list[Run]  # as they arrived
    series: dict[int, Series]
    refused: dict[int, str]  # why a file is in no run, by its index


def sign_of(metric: Metric) -> int:
    """Return which way is better. A deviation only qualifies another metric, and is not judged."""
    return 0 if is_spread(metric.name) or is_difference(metric.name) else metric.sign


def constants(rows: pl.DataFrame, shape: Shape) -> dict[RunKey, Constants]:
    """Return each run's other dimensions, with the value of those that have only one."""
    names, size = _series_dimensions(shape), len(RUN_DIMENSIONS)
    values = rows.group_by(run_columns(shape)).agg(pl.col(dim_columns(names)).unique().head(2))
    return {
        RunKey._make(row[:size]): {
            name: own[0] if len(own) == 1 else None
            for name, own in zip(names, row[size:], strict=True)
            if own != [None]
        }
        for row in values.iter_rows()
    }


def describing(runs: Sequence[tuple[RunKey, Constants]], main_branch: str = "") -> list[str]:
    """Return the dimensions that describe a run: those that are new with each commit, or only on branches.

    In a series, a build's number or a pull request's would make it a new one, and nothing would be judged.
    """
    by_commit = defaultdict[str, dict[str | None, str | None]](dict)
    for key, own in runs:
        for name, value in own.items():
            by_commit[name].setdefault(key.commit, value)
    main_line = [own for key, own in runs if is_main_line(key.branch, main_branch)]
    return sorted(
        name
        for name, values in by_commit.items()
        if len({*values.values()} - {None}) >= max(3, NEW_SHARE * len(values))
        or (main_line and not any(name in own for own in main_line))
    )


def measure(dataset: Dataset, described_by: Collection[str] = ()) -> Measured:
    """Return the dataset's runs. Where a run has one value of `described_by`, its series leave that out."""
    shape, names = dataset.shape, _series_dimensions(dataset.shape)
    dims = dim_columns(names)
    rows = dataset.frame.filter(is_result(dataset)).with_columns(run_columns(shape))
    rows = rows.filter(pl.any_horizontal(pl.col(COMMIT, DATE).is_not_null()))
    kept = [
        pl.when(pl.col(column).n_unique().over(RUN_DIMENSIONS) > 1).then(column)
        if name in described_by
        else pl.col(column)
        for name, column in zip(names, dims, strict=True)
    ]
    rows = rows.with_columns(pl.struct(pl.lit(0).alias(_DIMS), *kept).rank("dense").alias(_DIMS))
    refused = _too_large(rows, shape)
    rows = rows.filter(~pl.col(UPLOAD).is_in(list(refused)))
    keys = by_arrival(rows, shape, dataset.arrival)
    numbered = pl.DataFrame(keys, dict.fromkeys(RUN_DIMENSIONS, pl.String), orient="row").with_row_index(_RUN)
    rows = rows.join(numbered, on=RUN_DIMENSIONS, nulls_equal=True, maintain_order="left")
    runs = [Run(key, np.empty(0, VALUES), []) for key in keys]
    found = constants(rows, shape)
    for run in runs:
        run.constants = found[run.key]
    rows = _with_files(rows.with_columns(kept), runs, dataset.files)
    for number, reason, *values in (
        rows.drop_nulls(FAILED).select(_RUN, FAILED, *dims).unique(maintain_order=True).iter_rows()
    ):
        if len(failed := runs[number].failed) < MOST_FAILURES:
            failed.append({"dims": _present(names, values), "reason": reason})
    return Measured(runs, _fill_in(runs, rows.filter(pl.col(FAILED).is_null()), shape), refused)


def _fill_in(runs: list[Run], rows: pl.DataFrame, shape: Shape) -> dict[int, Series]:
    """Give the runs their values. Return the series, in the order of the rows."""
    names, found, frames = _series_dimensions(shape), dict[int, Series](), []
    for metric in shape.metrics:
        value = pl.col(metric_column(metric.name)).alias("value")
        measured = rows.filter(value.is_not_null())
        distinct = measured.select(_DIMS, *dim_columns(names)).unique(_DIMS, maintain_order=True)
        series = [Series(_present(names, row[1:]), metric.name) for row in distinct.iter_rows()]
        keys = [each.key for each in series]
        found |= dict(zip(keys, series, strict=True))
        key = pl.col(_DIMS).replace_strict(distinct[_DIMS], keys, return_dtype=pl.Int64).alias("series")
        medians = measured.group_by(_RUN, key, _FILE).agg(value.median())
        frames += [medians.with_columns(sign=sign_of(metric))] if series else []
    if frames:
        frame = pl.concat(frames).sort(_RUN, "series", _FILE)
        values = frame.select(VALUES.names).to_numpy(structured=True).astype(VALUES)
        starts = np.searchsorted(frame[_RUN].to_numpy(), np.arange(1, len(runs)))
        for run, own in zip(runs, np.split(values, starts), strict=True):
            run.values = own
    return found


def _with_files(rows: pl.DataFrame, runs: list[Run], names: list[str]) -> pl.DataFrame:
    """Give the runs their files, and each row its file's index among those."""
    places = []
    for number, uploads in rows.group_by(_RUN).agg(pl.col(UPLOAD).unique().sort()).iter_rows():
        run = runs[number]
        own = [_without_commit(names[index], run.key.commit or "") for index in uploads]
        pattern = patterns(own)
        run.uploads, run.files = uploads, sorted(set(pattern.values()))
        indexes = {name: index for index, name in enumerate(run.files)}
        places += [(number, index, indexes[pattern[name]]) for index, name in zip(uploads, own, strict=True)]
    files = pl.DataFrame(places, dict.fromkeys((_RUN, UPLOAD, _FILE), pl.UInt32), orient="row")
    return rows.join(files, on=[_RUN, UPLOAD], maintain_order="left")


def _without_commit(name: str, commit: str) -> str:
    return _HASH.sub(lambda found: ANY if commit[:7] == found[0][:7] else found[0], name)


def _too_large(rows: pl.DataFrame, shape: Shape) -> dict[int, str]:
    has_value = (pl.col(metric_column(metric.name)).is_not_null() for metric in shape.metrics)
    series = pl.sum_horizontal(0, *(pl.col(_DIMS).filter(each).n_unique() for each in has_value))
    counts = rows.group_by(UPLOAD).agg(
        runs=pl.struct(RUN_DIMENSIONS).n_unique(),
        characters=pl.max_horizontal(pl.col(RUN_DIMENSIONS).str.len_chars().max()),
        series=series,
    )
    many = rows.join(counts.filter(pl.col("series") > MOST_SERIES_OF_A_RUN), UPLOAD, "semi")
    of_runs = many.group_by(UPLOAD, *RUN_DIMENSIONS).agg(series_of_a_run=series)
    counts = counts.join(of_runs.group_by(UPLOAD).agg(pl.max("series_of_a_run")), UPLOAD, "left").fill_null(0)
    limits = {
        "series": (MOST_SERIES, "series"),
        "series_of_a_run": (MOST_SERIES_OF_A_RUN, "series in a run"),
        "runs": (MOST_RUNS, "runs"),
        "characters": (LONGEST_KEY, "characters in a commit, branch, date or testbed"),
    }
    return {
        row[UPLOAD]: f"it has {row[count]:,} {what}, over the limit of {most:,} for a history"
        for row in counts.iter_rows(named=True)
        for count, (most, what) in limits.items()
        if row[count] > most
    }


def _series_dimensions(shape: Shape) -> list[str]:
    return [name for name in shape.key_dimensions.values() if name not in run_dimensions(shape).values()]


def _present(names: list[str], values: Iterable[str | None]) -> dict[str, str]:
    return {name: value for name, value in zip(names, values, strict=True) if value is not None}
