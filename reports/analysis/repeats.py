"""Which rows are repeats of one another, and so may be averaged."""

import polars as pl

from reports.analysis.data import METRIC, Data
from reports.analysis.errors import BlockError
from reports.analysis.layout import Layout, key_columns
from results.formats.problems import quoted
from results.formats.rows import dim_column

_ONE_CELL = "one cell"


def refuse_unlike_rows(data: Data, layout: Layout) -> Data:
    """Rows of one cell may differ only in being repeats."""
    frame = data.frame.with_columns(pl.lit(0).alias(_ONE_CELL))
    cell = [_ONE_CELL, *key_columns(layout, without=METRIC)]
    along = dim_column(layout.along) if layout.along and layout.along != METRIC else None
    for name in data.dimensions:
        column = dim_column(name)
        if name in layout.keys or frame[column].n_unique() == 1:
            continue
        values = _values_in_one_group(frame, cell, column)
        if not values and along:
            values = _values_in_one_group(frame, [each for each in cell if each != along], column)
            if values and not _values_in_one_group(frame, [along], column):
                data = data.warned(f"`{name}` changes with `{layout.along}`: {quoted(values)}")
                continue
        if values:
            raise BlockError(
                f"rows of one cell differ in `{name}` ({quoted(values)}), so they are not repeats; "
                f"place `{name}`, pick a value with `where`, or fold it with `reduce`"
            )
    return data


def _values_in_one_group(frame: pl.DataFrame, keys: list[str], column: str) -> list[str | None]:
    groups = frame.group_by(keys, maintain_order=True).agg(pl.col(column).unique(maintain_order=True))
    mixed = groups[column].filter(groups[column].list.len() > 1)
    return mixed[0].to_list() if mixed.len() else []
