"""A reader's own view of a table. It is made from the cells they were given, so it can reach no others."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property

import polars as pl

from reports.analysis.data import MARKS
from reports.analysis.groups import packed, ranks
from reports.analysis.rebase import baseline_axis, baselines, rebased
from reports.analysis.table import Table
from reports.render.table.grid import COL, ROW, Grid, Key, Panel

MOST_ROWS_TRANSPOSED = 1000
SHOW = ("values", "ratios", "percent")


@dataclass(frozen=True)
class View:
    """A reader's choices, each `BLOCK.NAME` in a query. They hold labels, so that a link outlives a rerun."""

    base: str = ""
    show: str = ""
    filter: str = ""
    changed: str = ""
    transpose: str = ""
    sort: str = ""  # a column's headings, joined
    descending: str = ""

    @classmethod
    def of(cls, block: str, query: Mapping[str, str]) -> "View":
        return cls(**{field.name: query.get(f"{block}.{field.name}", "") for field in fields(cls)})

    def query(self, block: str) -> dict[str, str]:
        return {f"{block}.{name}": value for name, value in vars(self).items() if value}

    def numbers(self, table: Table) -> Table:
        """Return the table with this view's baseline and form of number, and all its rows."""
        axis = baseline_axis(table) if self.base else None
        if axis and (
            chosen := [
                code for code in baselines(table) if self.base in (axis.label_of(code), axis.levels[code])
            ]
        ):
            table = rebased(table, chosen[0])
        if self.show not in show_choices(table):
            return table
        if self.show == "values":
            return replace(table, shown=["value"], is_relative=False, style=replace(table.style, digits=None))
        display = "percent" if self.show == "percent" else "ratio"
        digits = table.style.digits if display == table.style.display else None
        return replace(
            table, shown=["ratio", "summary"], style=replace(table.style, display=display, digits=digits)
        )

    def grid(self, table: Table) -> Grid:
        """Lay out what `numbers` gave. Verdicts and summaries stay those of the whole table."""
        if self.changed and table.pairs:
            table = _rows_with(table, _has_changed(table))
        for word in self.filter.casefold().split()[:10]:
            table = _rows_with(table, _is_labelled(table, word))
        if self.transpose and can_transpose(table):
            table = _transposed(table)
        return _SortedGrid(table, self) if self.sort else Grid(table)


def show_choices(table: Table) -> tuple[str, ...]:
    if not table.pairs:
        return ()
    return SHOW if (table.cells["kind"] == "value").any() else SHOW[1:]


def can_transpose(table: Table) -> bool:
    rows = [table.axes[name].column for name in table.layout.rows]
    indexes = table.cells.select((pl.col(name) + 1).fill_null(0) for name in rows)
    return bool(rows) and ranks(packed(indexes, rows))[1].size <= MOST_ROWS_TRANSPOSED


def column_name(grid: Grid, key: Key) -> str:
    return " | ".join(map(grid.label, grid.layout.cols, key)) or "value"


def _has_changed(table: Table) -> pl.Expr:
    untested = pl.col("verdict").is_in(["single-run", "constant"]).fill_null(True)
    beyond_band = (pl.col("value") - 1).abs() > table.style.band
    moved = (pl.col("verdict") == "changed") | (untested & beyond_band) | pl.col(MARKS).is_not_null()
    return ((pl.col("kind") == "ratio") & moved).fill_null(False)


def _is_labelled(table: Table, word: str) -> pl.Expr:
    tests = [pl.lit(False)]
    for name in (*table.layout.facet, *table.layout.rows):
        axis = table.axes[name]
        codes = [code for code in range(len(axis.levels)) if word in (axis.label_of(code) or "").casefold()]
        index = pl.coalesce(axis.column, "of") if name == table.layout.along else pl.col(axis.column)
        tests.append(index.is_in(codes).fill_null(False))
    return pl.any_horizontal(tests)


def _rows_with(table: Table, test: pl.Expr) -> Table:
    """Keep the rows that pass a test. A ratio's row keeps the values that it was made from."""
    layout = table.layout
    row = [table.axes[name].column for name in (*layout.facet, *layout.rows) if name != layout.along]
    keep = test.any().over(row) if row else test
    cells = table.cells.filter(keep | (pl.col("kind") == "summary"))
    return replace(table, cells=cells if (cells["kind"] != "summary").any() else cells.clear())


def _transposed(table: Table) -> Table:
    layout = replace(table.layout, rows=table.layout.cols, cols=table.layout.rows)
    folded = next((name for name in layout.cols if name in layout.summarised), None)
    if folded is None:
        return replace(table, layout=layout)
    cells = table.cells
    if folded == layout.along:
        return replace(table, layout=layout, cells=cells.filter(pl.col("kind") != "summary"))
    # Each statistic becomes one more value of the dimension that it folds, and so a column.
    axis, stats = table.axes[folded], cells["stat"].drop_nulls().unique(maintain_order=True).to_list()
    indexes = {stat: len(axis.levels) + number for number, stat in enumerate(stats)}
    index = pl.coalesce(
        pl.col("stat").replace_strict(indexes, default=None, return_dtype=pl.UInt32), axis.column
    )
    return replace(
        table,
        layout=replace(layout, summarised=[]),
        axes=table.axes | {folded: replace(axis, levels=[*axis.levels, *stats])},
        cells=cells.with_columns(index.alias(axis.column), pl.lit(None, pl.String).alias("stat")),
    )


class _SortedGrid(Grid):
    def __init__(self, table: Table, view: View) -> None:
        super().__init__(table)
        self._view = view

    @cached_property
    def panels(self) -> list[Panel]:
        return [self._sorted(panel) for panel in Grid(self.table).panels]

    def _sorted(self, panel: Panel) -> Panel:
        names = [column_name(self, key) for key in panel.cols]
        if self._view.sort not in names:
            return panel
        in_column = pl.col(COL) == names.index(self._view.sort)
        is_summary = pl.col("stat").is_not_null()
        rows = panel.cells.group_by(ROW).agg(
            is_summary.any().alias("summary"),
            (pl.col("kind") != "value").all().alias("relative"),
            pl.col("value").filter(in_column & ~is_summary).first(),
        )
        descending = [False, False, bool(self._view.descending), False]
        order = rows.sort("summary", "relative", "value", ROW, descending=descending, nulls_last=True)[ROW]
        cells = panel.cells.with_columns(order.arg_sort().gather(panel.cells[ROW]).alias(ROW))
        return replace(panel, cells=cells.sort(ROW, COL), rows=panel.rows[order])
