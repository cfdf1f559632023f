"""Transposing a table, and sorting its rows."""

from dataclasses import replace

import numpy as np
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
    places = np.empty(table.shown_cells.height, np.uint32)
    for panel, each in zip(grid.panels, names, strict=True):
        places[panel.order] = _places(panel, each.index(column) if column in each else -1, descending)
    return replace(table, cells=table.shown_cells.with_columns(pl.Series(PLACE, places)))


def _places(panel: Panel, column: int, descending: bool) -> pl.Series:
    """Return for each of the panel's cells the place of its row."""
    cells, starts = panel.columns(ROW, COL, "kind", "value"), panel.row_starts[:-1]
    rows = pl.DataFrame(
        {
            "summary": panel.rows["stat"].is_not_null(),
            "relative": np.logical_and.reduceat((cells["kind"] != "value").to_numpy(), starts),
        }
    ).with_row_index(ROW)
    values = cells.filter(pl.col(COL) == column).select(ROW, "value")
    rows = rows.join(values, on=ROW, how="left").with_columns(pl.when(~pl.col("summary")).then("value"))
    by = ["summary", "relative", "value", ROW] if column >= 0 else [ROW]
    order = rows.sort(by, descending=[descending and name == "value" for name in by], nulls_last=True)[ROW]
    return order.arg_sort().gather(cells[ROW])
