"""A computed table against another baseline, from nothing but the cells that it has."""

from dataclasses import replace

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.language.spec import Compare, NamedBase, Thresholds
from reports.analysis.layout import Layout
from reports.analysis.pipeline import as_cells
from reports.analysis.stages import compare
from reports.analysis.stages.fold import LOG_MEAN, LOG_VARIANCE, with_one_center
from reports.analysis.stages.summary import crossed, summaries
from reports.analysis.stats import differences, statistics
from reports.analysis.table import ARITHMETIC, NEUTRAL, RATIO, Axis, Kind, Table

FIRST_NEW_ID = 2**31  # above any stored cell's, so that no thread is taken to be on a new cell


def baseline_axis(table: Table) -> Axis | None:
    """Return the compared dimension; in a table that compares nothing, the one that goes across."""
    name = table.layout.along or next(iter(table.layout.cols), None)
    lacks_cells = table.chart or table.shown == ["summary"]
    if lacks_cells or table.style.display == "share" or name in (None, METRIC, *table.layout.summarised):
        return None
    return table.axes[name] if name and (_has_values(table) or _common_base(table) is not None) else None


def baselines(table: Table) -> list[int]:
    if (axis := baseline_axis(table)) is None:
        return []
    cells = table.kept_cells
    codes = {*cells[axis.column].unique(), *cells["of"].unique(), _common_base(table)}
    named = sorted(code for code in codes if code is not None and axis.levels[code] is not None)
    return named if len(named) > 1 else []


def rebased(table: Table, base: int) -> Table:
    axis = baseline_axis(table)
    assert axis is not None
    if table.is_relative and _common_base(table) == base:
        return table
    along = next(name for name, each in table.axes.items() if each is axis)
    layout = replace(table.layout, along=along)
    values = _values(table, layout) if _has_values(table) else _ratios_as_values(table, axis)
    wanted = Compare(along=along, base=NamedBase(value=axis.levels[base] or ""))
    with_base = any(pair.of == pair.to for pair in table.pairs)
    ratios, pairs = compare.ratios(values, wanted, layout, axis, table.metrics, with_base=with_base)
    thresholds = Thresholds(**table.thresholds)
    band, display = thresholds.band or table.style.band, table.style.display
    ratios = statistics.with_verdicts(ratios, thresholds, band)
    if display == "difference":
        ratios = differences.from_ratios(ratios, values, thresholds, band)
    if display == "difference" and not _has_values(table):
        of, to = (pl.lit(values[RATIO]).gather(f"{side}_cell") for side in ("of", "to"))
        ratios = ratios.with_columns((of / to).fill_nan(None).alias(RATIO))
    if not _has_values(table):
        untested = pl.col("value").is_not_null() & pl.col("verdict").is_null() & pl.col(MARKS).is_null()
        note = pl.when(untested).then(pl.lit("not tested: the repeats are not shown")).otherwise("note")
        ratios = ratios.with_columns(note.alias("note")).drop("of_cell", "to_cell")
    parts = [statistics.within_stated_ranges(ratios)]
    if stats := _stats(table):
        beside = crossed(values, (each.name for each in table.rankings if each.order), layout)
        totalled = values if _has_values(table) else None
        parts.append(summaries(ratios, stats, layout, display, beside=beside, values=totalled))
    new = as_cells(parts, table.axes)
    new = new.with_columns(pl.col("id") + pl.lit(FIRST_NEW_ID, pl.UInt32))
    shown: list[Kind] = ["value", "ratio", "summary"] if "value" in table.shown else ["ratio", "summary"]
    return replace(
        table,
        layout=layout,
        pairs=pairs,
        shown=shown,
        is_relative=True,
        base="",
        rankings=[replace(each, is_of_other_ratios=each.name != along) for each in table.rankings],
        style=table.style if table.is_relative else replace(table.style, digits=None, color="band"),
        cells=pl.concat([values.select(table.cells.columns).filter(kind="value"), new], how="diagonal"),
    )


def _stats(table: Table) -> list[str]:
    """Return the table's summaries, less those that cannot be made again from its cells."""
    stats = table.cells["stat"].drop_nulls().unique(maintain_order=True)
    cuts_rows = any(each.cuts and each.name in table.layout.summarised for each in table.rankings)
    if cuts_rows and table.kept_cells.height == table.cells.height:
        return []  # an outsider lacks some of the rows that they covered
    if table.style.display == "difference":
        return [stat for stat in stats if stat != "geomean"]
    return [stat for stat in stats if stat != "sum" or _has_values(table)]


def _has_values(table: Table) -> bool:
    return (table.cells["kind"] == "value").any()


def _common_base(table: Table) -> int | None:
    bases = {pair.to for pair in table.pairs}
    return bases.pop() if len(bases) == 1 else None


def _values(table: Table, layout: Layout) -> pl.DataFrame:
    values = statistics.from_value_intervals(table.cells.filter(kind="value"))
    if table.style.center != "geomean" or values[ARITHMETIC].any():
        return values
    # Release 0.1.0 stored geometric means beside arithmetic ones.
    repeats = pl.col("repeats").list
    return with_one_center(
        values, layout, repeats.mean(), (repeats.min() <= 0) & (repeats.min() < repeats.max())
    )


def _ratios_as_values(table: Table, axis: Axis) -> pl.DataFrame:
    """Stand ratios in for hidden values, as C/A is (C/B) / (A/B), and differences likewise.

    Without repeats, none is tested.
    """
    ratios = table.cells.filter(pl.col("of") != pl.col("to"), pl.col("value").is_not_null(), kind="ratio")
    row = pl.struct(each.column for each in table.axes.values() if each is not axis)
    ones = ratios.with_columns(
        pl.col("to").alias("of"),
        pl.lit(NEUTRAL[table.style.display], pl.Float64).alias("value"),
        pl.lit(1.0).alias(RATIO),
        # The old base can have failed only if every ratio to it is marked.
        pl.when(pl.col(MARKS).is_not_null().all().over(row)).then(MARKS).alias(MARKS),
    ).filter(row.is_first_distinct())
    unknown = pl.lit(None, pl.Float64)
    return (
        pl.concat([ratios, ones])
        .drop("id")
        .with_row_index("id")
        .select(table.cells.columns)
        .with_columns(pl.col("of").alias(axis.column), unknown.alias(LOG_MEAN), unknown.alias(LOG_VARIANCE))
    )
