"""`drill`: the rows of another table that explain a cell."""

from dataclasses import replace
from typing import Any

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.errors import BlockError, spelled
from reports.analysis.language.spec import Drill
from reports.analysis.layout import Layout
from reports.analysis.table import DrillLink, Table
from results.formats.problems import quoted
from results.formats.rows import name_key


def matched_dimensions(drill: Drill, here: Layout, there: Layout) -> list[dict[str, str]]:
    """Return ways to match, best first: `on` with the other shared dimensions, and `on` alone."""
    own, other = ([name for name in layout.placed if name != METRIC] for layout in (here, there))
    given = {
        spelled("placed dimension", ours, own, "drill", "on"): spelled(
            f"dimension of `{drill.block}` named", theirs, other, "drill", "on"
        )
        for ours, theirs in (drill.on or {}).items()
    }
    free = {name_key(name): name for name in other if name not in given.values()}
    shared = {name: free[name_key(name)] for name in own if name_key(name) in free}
    if not shared and not given:
        raise BlockError(f"`{drill.block}` shares no dimension with this table; pair them with `on`", "drill")
    return [way for way in (shared | given, given) if way]


def with_drill(table: Table, drill: Drill, other: Table) -> Table:
    ways = matched_dimensions(drill, table.layout, other.layout)
    for on in ways:
        ours, theirs = _keys(table, list(on)), _keys(other, list(on.values()))
        if not ours.join(theirs, on=ours.columns, how="semi", nulls_equal=True).is_empty():
            unmatched = [name for name in ways[0] if name not in on]
            warning = (
                f"`drill`: `{other.id}` has other values of {quoted(unmatched)}, so all of them are shown"
            )
            warnings = [*table.warnings, warning] if unmatched else table.warnings
            return replace(table, drill=DrillLink(other.id, on), warnings=warnings)
    raise BlockError(f"no row of `{drill.block}` matches a row here on {quoted(ways[0])}", "drill")


def explanation(table: Table, cell: dict[str, Any], other: Table) -> Table | None:
    """Return the matching cells of `other`, laid out with its metrics down and what is compared across."""
    assert table.drill is not None
    cells = other.shown_cells.filter(pl.col("kind") != "summary")
    across = other.layout.along
    for ours, theirs in table.drill.on.items():
        axis, their_axis = table.axes[ours], other.axes[theirs]
        is_ratio_axis = ours == table.layout.along and cell["of"] is not None
        codes = [
            code
            for code in ([cell["of"], cell["to"]] if is_ratio_axis else [cell[axis.column]])
            if code is not None
        ]
        if not codes:
            continue  # a summary stands for all the values of what it folds
        wanted = [
            their_axis.levels.index(axis.levels[c]) for c in codes if axis.levels[c] in their_axis.levels
        ]
        matches = pl.col(their_axis.column).is_in(wanted)
        if theirs == other.layout.along:
            has_numerator = axis.levels[codes[0]] in their_axis.levels
            matches = matches | pl.col("of").is_in(wanted[:1] if has_numerator else [])
        cells = cells.filter(matches)
        across = across or (theirs if is_ratio_axis else None)
    if cells.is_empty() or cell["kind"] == "summary":
        return None
    varying = [
        name
        for name in other.layout.placed
        if name not in (across, METRIC) and cells[other.axes[name].column].n_unique() > 1
    ]
    rows = varying if across == METRIC else [*varying, METRIC]
    layout = Layout([], rows, [across] if across else [], other.layout.along)
    return replace(other, cells=cells, layout=layout)


def _keys(table: Table, names: list[str]) -> pl.DataFrame:
    values = table.cells.filter(pl.col("kind") == "value")
    return pl.DataFrame(
        pl.Series(str(index), table.axes[name].levels, pl.String).gather(values[table.axes[name].column])
        for index, name in enumerate(names)
    ).unique()
