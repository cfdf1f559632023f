"""Transposing a table, and sorting its rows."""

from dataclasses import replace

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.groups import packed, ranks
from reports.analysis.table import Table
from reports.render.table.grid import COL, PLACE, ROW, Grid, Key, Panel

MOST_ROWS_TRANSPOSED = 1000


def can_transpose(table: Table) -> bool:
    rows = [table.axes[name].column for name in table.layout.rows]
    indexes = table.kept_cells.select((pl.col(name) + 1).fill_null(0) for name in rows)
    return bool(rows) and ranks(packed(indexes, rows))[1].size <= MOST_ROWS_TRANSPOSED


def column_name(grid: Grid, key: Key) -> str:
    return " | ".join(map(grid.label, grid.layout.cols, key)) or "value"


def transposed(table: Table) -> Table:
    layout = replace(table.layout, rows=table.layout.cols, cols=table.layout.rows)
    folded = next((name for name in layout.cols if name in layout.summarised), None)
    if folded is None:
        return replace(table, layout=layout)
    cells = table.kept_cells
    if folded == layout.along:
        return replace(table, layout=layout, cells=cells.filter(pl.col("kind") != "summary"))
    # Each statistic becomes one more value of the dimension that it folds, and so a column.
    axis, stats = table.axes[folded], cells["stat"].drop_nulls().unique(maintain_order=True).to_list()
    indexes = {stat: len(axis.levels) + number for number, stat in enumerate(stats)}
    index = pl.coalesce(
        pl.col("stat").replace_strict(indexes, default=None, return_dtype=pl.UInt32), axis.column
    )
    totals = [replace(table.metrics[0], name=stat) for stat in stats if folded == METRIC]
    return replace(
        table,
        metrics=[*table.metrics, *totals],
        layout=replace(layout, summarised=[]),
        axes=table.axes | {folded: replace(axis, levels=[*axis.levels, *stats])},
        cells=cells.with_columns(index.alias(axis.column), pl.lit(None, pl.String).alias("stat")),
    )


def sorted_by(table: Table, column: str, *, descending: bool) -> Table | None:
    """Return the table with each panel's rows in a column's order, or None if no panel has that column."""
    grid = Grid(table)
    names = [[column_name(grid, key) for key in panel.cols] for panel in grid.panels]
    if not any(column in each for each in names):
        return None
    places = pl.concat(
        _places(panel, each.index(column) if column in each else -1, descending)
        for panel, each in zip(grid.panels, names, strict=True)
    )
    cells = table.cells.join(places, on="id", how="left", maintain_order="left")
    return replace(table, cells=cells.sort(PLACE, nulls_last=True, maintain_order=True))


def _places(panel: Panel, column: int, descending: bool) -> pl.DataFrame:
    is_summary = pl.col("stat").is_not_null()
    rows = panel.cells.group_by(ROW).agg(
        is_summary.any().alias("summary"),
        (pl.col("kind") != "value").all().alias("relative"),
        pl.col("value").filter((pl.col(COL) == column) & ~is_summary).first(),
    )
    by = ["summary", "relative", "value", ROW] if column >= 0 else [ROW]
    order = rows.sort(by, descending=[descending and name == "value" for name in by], nulls_last=True)[ROW]
    return panel.cells.select("id", order.arg_sort().gather(panel.cells[ROW]).alias(PLACE))
