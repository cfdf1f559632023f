"""What is kept beside an upload's rows, so that a block can select uploads without loading them."""

from collections.abc import Sequence
from typing import TypedDict

import polars as pl

from results.formats.rows import RUN_DIMENSIONS, SAMPLE, dim_column, name_key

MOST_RUNS = 20_000  # of one upload; with more, its dataset is loaded whole


class DimensionValues(TypedDict):
    runs: list[list[str | None]] | None  # the distinct values of RUN_DIMENSIONS, as they first come
    constant: dict[str, str | None]  # other dimensions with one value, by name_key
    varying: list[str]  # and the rest
    is_sample: list[bool]  # the distinct values of that column


def dimension_values(frame: pl.DataFrame, dimensions: Sequence[str]) -> DimensionValues:
    columns = {name_key(name): frame[dim_column(name)] for name in dimensions}
    nulls = pl.Series(dtype=pl.String).clear(frame.height)
    runs = pl.DataFrame({key: columns.pop(key, nulls) for key in RUN_DIMENSIONS}).unique(maintain_order=True)
    constant = {key: each[0] for key, each in columns.items() if len(each) and each.eq_missing(each[0]).all()}
    return {
        "runs": [list(run) for run in runs.iter_rows()] if runs.height <= MOST_RUNS else None,
        "constant": constant,
        "varying": [key for key in columns if key not in constant],
        "is_sample": frame[SAMPLE].unique().to_list(),
    }
