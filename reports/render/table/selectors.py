"""A report's selectors. They know only displayed names and cells, so every reader may have them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.table import Table
from reports.render.table.grid import NO_VALUE
from results.formats.rows import name_key

PREFIX = "only."  # of a selector's name in a query
MOST_LISTED = 500
Picks = tuple[tuple[str, tuple[str, ...]], ...]  # selectors' names, each with the values picked


@dataclass(frozen=True)
class Selector:
    name: str
    values: list[str]
    blocks: frozenset[str]  # those that it narrows


def selectors_of(controls: Sequence[str], tables: Iterable[Table]) -> list[Selector]:
    """Return a selector for each name that the displayed `tables` give a control.

    Joining the names of a dimension that only some blocks rename would tell outsiders what it hides.
    """
    names: dict[str, dict[str, None]] = {name_key(control): {} for control in controls}
    values: dict[str, dict[str, list[str]]] = {}  # by name, then by block
    for table in tables if controls else ():
        for name in table.layout.placed:
            label = table.axes[name].label
            if found := displayed_values(table, name):
                values.setdefault(label, {})[table.id] = list(found.values())
                names.get(name_key(name), {})[label] = None
    return [
        Selector(name, _merged([*values[name].values()]), frozenset(values[name]))
        for name in dict.fromkeys(name for labels in names.values() for name in labels)
    ]


def displayed_values(table: Table, name: str) -> dict[int, str]:
    """Return by its index each value of a dimension that the table displays, a baseline too."""
    if name == METRIC and table.chart and table.chart.type == "scatter":
        return {}  # they are its axes
    axis, cells = table.axes[name], table.shown_cells
    codes = cells.select(value_index(table, name).drop_nulls().unique()).to_series().to_list()
    if name == table.layout.along:
        codes += {pair.to for pair in table.pairs} & set(cells["to"].drop_nulls().unique())
    return {code: axis.label_of(code) or NO_VALUE for code in sorted(set(codes))}


def value_index(table: Table, name: str) -> pl.Expr:
    """Return a cell's index on an axis. A ratio goes by its numerator, and what folds the axis has none."""
    column = table.axes[name].column
    return pl.coalesce(column, "of") if name == table.layout.along else pl.col(column)


def picks_in(query: Mapping[str, Sequence[str]], selectors: Iterable[Selector]) -> Picks:
    """Return what a query picks, less the values that no selector has."""
    asked = ((each, set(query.get(PREFIX + each.name, ()))) for each in selectors)
    picks = ((each.name, tuple(filter(wanted.__contains__, each.values))) for each, wanted in asked if wanted)
    return tuple(pick for pick in picks if pick[1])


def _merged(lists: list[list[str]]) -> list[str]:
    """Join lists of values, in the order of the longest. Those that share nothing with the first go last."""
    first = set(lists[0])
    in_order = sorted(lists, key=lambda each: (first.isdisjoint(each), -len(each)))
    return list(dict.fromkeys(value for each in in_order for value in each))
