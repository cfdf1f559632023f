"""`last`: keeps the newest runs, or the last values of an ordered dimension."""

from collections import defaultdict

import polars as pl

from reports.analysis.data import Data
from reports.analysis.errors import BlockError
from reports.analysis.language.spec import Last
from reports.analysis.ordering import has_own_order, ordered
from reports.analysis.run_axes import run_ranks
from reports.analysis.runs import (
    RUN_DIMENSIONS,
    RunKey,
    by_arrival,
    in_order,
    run_columns,
)
from results.formats.combine import Dataset
from results.formats.rows import dim_column, name_key

_OTHERWISE = "label the uploads with one, or name an ordered dimension, as in `last: {over: version, n: 3}`"


def keep_last(data: Data, last: Last | None, dataset: Dataset) -> Data:
    """Apply `last` to the rows that `where` has left of `dataset`."""
    if last is None:
        return data
    if last.over is not None:
        return _last_values(data, data.dimension(last.over, "last", "over"), last.n, dataset)
    if not dataset.shape.is_history:
        raise BlockError(f"there are no runs without a `commit` or a `date`; {_OTHERWISE}", "last")
    if data.frame.is_empty():
        return data
    if (kept := newest_runs(data.frame, dataset, last.n)).is_empty():
        raise BlockError(f"none of these rows has a `commit` or a `date`; {_OTHERWISE}", "last")
    return data.with_frame(kept)


def newest_runs(frame: pl.DataFrame, dataset: Dataset, count: int) -> pl.DataFrame:
    """Return the rows of each testbed's newest runs. `frame` holds rows of `dataset`."""
    by_testbed: dict[str | None, list[RunKey]] = defaultdict(list)
    for run in in_order(by_arrival(frame, dataset.shape, dataset.arrival)):
        if run.is_a_run:
            by_testbed[run.testbed].append(run)
    kept = pl.DataFrame(
        [run for runs in by_testbed.values() for run in runs[-count:]],
        schema=dict.fromkeys(RUN_DIMENSIONS, pl.String),
        orient="row",
    )
    runs = frame.select(run_columns(dataset.shape)).with_row_index()
    rows = runs.join(kept, on=RUN_DIMENSIONS, how="semi", nulls_equal=True, maintain_order="left")
    return frame[rows["index"]]


def _last_values(data: Data, name: str, count: int, dataset: Dataset) -> Data:
    if data.frame.is_empty():
        return data
    column = data.frame[dim_column(name)]
    distinct = column.drop_nulls().unique(maintain_order=True)
    if distinct.is_empty():
        raise BlockError(f"none of these rows has a `{name}`", "last", "over")
    in_run_order = run_ranks(data.frame, dataset, [name_key(name)]).get(name)
    if not (in_run_order or len(distinct) == 1 or has_own_order(name, distinct)):
        message = f"`{name}` has no last values, since they are not commits, dates, versions or numbers"
        raise BlockError(f"{message}; choose them with `where`", "last", "over")
    levels = list(in_run_order or ordered(name, distinct, None))
    return data.with_frame(data.frame.filter(column.is_in(levels[-count:])))
