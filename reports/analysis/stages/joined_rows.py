"""A joined row that stands for several repeats. It was measured once, so those repeats count as one run."""

from collections.abc import Iterable

import polars as pl

from reports.analysis.data import METRIC, Data, dim_columns
from reports.analysis.language.spec import Block
from results.formats.rows import metric_column, name_key

RUNS, VARIANCE = "joined runs", "joined variance"


def joined_row_column(metric: str) -> str:
    """Name the column whose number says which joined row a metric, or an input of it, came from."""
    return f"j:{name_key(metric)}"


def with_joined_rows(
    joined: pl.DataFrame, data: Data, spec: Block, keys: list[str], metrics: Iterable[str]
) -> pl.DataFrame:
    """Number the joined rows that repeats share. One that all sides of a ratio share adds no noise."""
    along = name_key(spec.compare.along) if spec.compare else METRIC
    row = dim_columns(name for name in data.dimensions if along not in (METRIC, name_key(name)))
    number = pl.struct(keys).hash()
    is_shared = pl.len().over(*dict.fromkeys([*keys, *dim_columns(data.dimensions)])) > 1

    def joined_row(metric: str) -> pl.Expr:
        value, column = pl.col(metric_column(metric)), joined_row_column(metric)
        differs = value.min() != value.max()
        own = pl.when(is_shared & value.is_not_null() & differs.over(keys[0], *row)).then(number)
        return pl.coalesce(own, *([column] if column in joined.columns else [])).alias(column)

    return joined.with_columns(map(joined_row, metrics))


def with_inherited_joined_row(frame: pl.DataFrame, metric: str, inputs: Iterable[str]) -> pl.DataFrame:
    """Give a derived metric the joined row of the input that was measured least often."""
    known = sorted({joined_row_column(name) for name in inputs}.intersection(frame.columns))
    if not known:
        return frame.drop(joined_row_column(metric), strict=False)
    known.sort(key=lambda column: frame[column].n_unique())
    return frame.with_columns(pl.coalesce(known).alias(joined_row_column(metric)))


def joined_runs(frame: pl.DataFrame, cell: str, metric: str) -> pl.DataFrame:
    """Return for each cell how many RUNS its repeats count as, and the VARIANCE of their logarithms."""
    run = pl.coalesce(joined_row_column(metric), pl.int_range(pl.len(), dtype=pl.UInt64))
    runs = frame.group_by(cell, run, maintain_order=True).agg(log=pl.col(metric_column(metric)).log().mean())
    return runs.group_by(cell, maintain_order=True).agg(
        pl.len().alias(RUNS), pl.col("log").var().fill_nan(None).alias(VARIANCE)
    )
