"""Bounds on a computed table. Each is checked before what it bounds is built."""

from math import prod

import polars as pl

from reports.analysis.data import dim_columns
from reports.analysis.errors import BlockError
from reports.analysis.layout import Layout
from reports.analysis.table import Axis
from results.formats.limits import limits


def refuse_too_many(cells: int) -> None:
    if cells > (most := limits().table_cells):
        raise BlockError(
            f"this is {cells:,} cells or more, over the limit of {most:,}; narrow it with `where`"
        )


def joined_height(left: pl.DataFrame, right: pl.DataFrame, on: str | list[str]) -> int:
    """Count the rows that a join would give, without making them."""
    sizes = left.group_by(on).len().join(right.group_by(on).len(), on=on)
    return int((sizes["len"].cast(pl.Int64) * sizes["len_right"]).sum())


def refuse_too_many_values(frame: pl.DataFrame, cell: str, metrics: list[str]) -> None:
    """Refuse too many value cells. `frame` is sorted by its column `cell`."""
    if frame.height * len(metrics) <= limits().table_cells:
        return
    keys = frame[cell]
    complete = keys.rle_id()[-1] + 1
    if complete * len(metrics) > limits().table_cells:
        columns = frame.select(metrics).get_columns()
        refuse_too_many(
            sum(
                keys.filter(each.is_not_null()).n_unique() if each.has_nulls() else complete
                for each in columns
            )
        )


def refuse_too_wide(metrics: int, rows: int, key: str) -> None:
    """Refuse too much of what a key adds to every row."""
    most = limits()
    if metrics > most.columns:
        raise BlockError(f"`{key}` makes {metrics:,} columns, over the limit of {most.columns:,}", key)
    if metrics * rows > most.file_cells:
        message = f"`{key}` makes {metrics * rows:,} numbers, over the limit of {most.file_cells:,}"
        raise BlockError(f"{message}; narrow it with `where`", key)


def refuse_too_sparse(values: pl.DataFrame, layout: Layout, axes: dict[str, Axis]) -> None:
    """Refuse too many cells with the empty ones, which are drawn too and can be the values squared."""
    most = limits().table_cells
    if not (layout.rows and layout.cols) or prod(len(axes[name].levels) for name in layout.placed) <= most:
        return
    rows, cols = (pl.struct(dim_columns(names)).n_unique() for names in (layout.rows, layout.cols))
    panels = values.group_by(*dim_columns(layout.facet), pl.lit(0)).agg(size=rows.cast(pl.Int64) * cols)
    if (size := int(panels["size"].sum())) > most:
        raise BlockError(
            f"with its empty cells this is {size:,} cells, over the limit of {most:,}; "
            "move a dimension from `cols` to `rows`, or narrow it with `where`"
        )


def refuse_too_many_in_report(cells: int) -> None:
    if cells > (most := limits().report_cells):
        raise BlockError(f"the report's tables are over the limit of {most:,} cells in all; split it")
