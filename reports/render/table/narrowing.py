"""Leaving rows and columns out of a table. The cells that stay keep their numbers and verdicts."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.table import Table
from reports.render.table.colors import TONE, with_tones
from reports.render.table.grid import FOLDED, Grid, qualified
from reports.render.table.selectors import displayed_values, value_index

_IS_SUMMARY = pl.col("stat").is_not_null()


def picked(table: Table, label: str, values: Collection[str]) -> Table:
    """Keep the cells that have one of a selector's values."""
    for name in table.layout.placed:
        if table.axes[name].label == label and (displayed := displayed_values(table, name)):
            index = value_index(table, name)
            codes = [code for code, value in displayed.items() if value in values]
            return _kept(table, index.is_in(codes), summaries=index.is_null())
    return table


def changed(table: Table) -> Table:
    """Keep the rows with a ratio that is coloured or rests on a failed run, and those of its operands."""
    by_band = replace(table, is_relative=True, style=replace(table.style, color="band"))
    is_marked = pl.col(TONE).is_not_null() | pl.col(MARKS).is_not_null()
    ratios = with_tones(by_band, table.kept_cells).filter(is_marked, kind="ratio")
    ids = pl.concat([ratios["id"], ratios["of_cell"], ratios["to_cell"]]).drop_nulls()
    row = _slots(by_band, [*table.layout.facet, *table.layout.rows])
    is_named = pl.col("id").is_in(ids.implode())
    return _kept(table, (is_named.any().over(row) if row else is_named.any()) & ~_IS_SUMMARY)


def labelled(table: Table, word: str) -> Table:
    """Keep the rows and panels whose labels hold a word; failing those, the columns."""
    layout = table.layout
    rows = _is_labelled(table, [*layout.facet, *layout.rows], word)
    stats = [stat for stat in table.cells["stat"].drop_nulls().unique() if word in stat]
    rows |= pl.col("stat").is_in(stats).fill_null(False)
    for test in (rows, _is_labelled(table, layout.cols, word)):
        if table.shown_cells.with_columns(test.alias("found"))["found"].any():
            return _kept(table, test, summaries=_IS_SUMMARY if test is rows else pl.lit(False))
    # The table's own headings stand over every row.
    headings = [table.title, *(table.axes[name].label for name in layout.placed)]
    headings += [] if METRIC in layout.placed else [Grid(table).label(METRIC, 0)]
    return table if word in " ".join(headings).casefold() else replace(table, cells=table.cells.clear())


def with_marked_summaries(narrowed: Table, whole: Table) -> Table:
    """Label summaries "geomean of all" where some of the rows that they fold are left out."""
    folded = _slots(whole, (name for name in narrowed.layout.summarised if name in whole.layout.placed))
    if not folded or narrowed.cells.height == whole.cells.height:
        return narrowed
    left, all_rows = (table.shown_cells.select(folded).n_unique() for table in (narrowed, whole))
    stat = pl.col("stat") + " of all"
    return replace(narrowed, cells=narrowed.cells.with_columns(stat)) if left < all_rows else narrowed


def _is_labelled(table: Table, names: Iterable[str], word: str) -> pl.Expr:
    grid, tests = Grid(table), [pl.lit(False)]

    def text(name: str, slot: int) -> str:
        axis_label = table.axes[name].label
        if name not in table.layout.facet:
            return f"{grid.label(name, slot)} {grid.lone_label(name, slot)}"
        if slot == FOLDED:
            return f"every {axis_label}"
        return f"{grid.label(name, slot)} {qualified(axis_label, grid.lone_label(name, slot))}"

    for name in names:
        slots = table.shown_cells.select(grid.slot(name).unique()).to_series()
        tests.append(grid.slot(name).is_in([slot for slot in slots if word in text(name, slot).casefold()]))
    return pl.any_horizontal(tests)


def _kept(table: Table, test: pl.Expr, summaries: pl.Expr = _IS_SUMMARY) -> Table:
    """Keep the cells that pass a test, and those of the `summaries` that still have a row to stand under."""
    layout, test = table.layout, test.fill_null(False)
    if table.cells.select(test.all()).item():
        return table
    group = _slots(table, (name for name in (*layout.facet, *layout.rows) if name not in layout.summarised))
    is_row = test & pl.col("id").is_in(table.shown_cells["id"].implode()) & ~summaries
    has_rows = is_row.any().over(group) if group else is_row.any()
    return replace(table, cells=table.cells.filter(test | (summaries & has_rows)))


def _slots(table: Table, names: Iterable[str]) -> list[pl.Expr]:
    return [Grid(table).slot(name).alias(f"slot {name}") for name in names]
