"""Cells named by their dimension values, never by position: for comment anchors, and for prose."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.errors import MOST_VALUES_SEARCHED
from reports.analysis.table import Axis, Table
from results.formats.problems import no_such
from results.formats.rows import name_key


class AddressError(Exception):
    pass


@dataclass(frozen=True)
class Selection:
    """Cell columns, and what each must hold. It means the same in a table and in its `for_readers` view."""

    wanted: dict[str, int | str] = field(default_factory=dict)

    def cells(self, table: Table) -> pl.DataFrame:
        """Return the cells of the one kind that is meant; of every kind, where a whole row is."""
        if not set(self.wanted) <= set(table.cells.columns):
            return table.cells.clear()
        cells = table.cells.filter(True, *(pl.col(column) == code for column, code in self.wanted.items()))
        if "kind" in self.wanted or "stat" in self.wanted:
            return cells
        cells = cells.filter(pl.col("kind") != "summary")
        # A share has the dimensions of the value it was made from; the one displayed first is meant.
        if "value" in table.shown or table.style.display != "share":
            return cells.filter(pl.col("kind") != "share")
        return cells.filter(pl.col("kind") == "share")

    def address(self, table: Table) -> dict[str, Any]:
        named = {
            axis.name: axis.levels[code]
            for axis in table.axes.values()
            if isinstance(code := self.wanted.get(axis.column), int)
        }
        address: dict[str, Any] = {"dims": {name: level for name, level in named.items() if name != METRIC}}
        if METRIC in named:
            address[METRIC] = named[METRIC]
        for side in ("of", "to"):
            if table.along and isinstance(code := self.wanted.get(side), int):
                address[side] = table.along.levels[code]
        return address | {key: self.wanted[key] for key in ("stat", "kind") if key in self.wanted}


def selection_of(table: Table, cell: dict[str, Any]) -> Selection:
    columns = [*(axis.column for axis in table.axes.values()), "of", "to", "stat"]
    wanted = {column: cell[column] for column in columns if cell[column] is not None}
    if table.style.display == "share" and cell["kind"] != "summary":
        wanted["kind"] = cell["kind"]
    return Selection(wanted)


def select(table: Table, address: dict[str, Any]) -> Selection:
    """Select the cells that an address names, by `dims`, `metric`, `of`, `to`, `pair`, `stat` and `kind`."""
    axes = {name_key(axis.label): axis for axis in table.axes.values()}
    axes |= {name_key(axis.name): axis for axis in table.axes.values()}
    wanted: dict[str, int | str] = {}
    for name, value in address.get("dims", {}).items():
        if axis := axes.get(name_key(name)):
            wanted[axis.column] = _code(axis, value)
        elif value is not None:
            raise AddressError(no_such("dimension", name, (axis.name for axis in table.axes.values())))
    if address.get(METRIC) is not None:
        wanted[table.axes[METRIC].column] = _code(table.axes[METRIC], address[METRIC])
    for key in ("of", "to", "pair"):
        if address.get(key) is not None:
            if table.along is None:
                raise AddressError(f"`{table.id}` compares nothing, so it has no `{key}`")
            wanted |= _pair(table, address[key]) if key == "pair" else {key: _code(table.along, address[key])}
    wanted |= {key: address[key] for key in ("stat", "kind") if address.get(key)}
    return Selection(wanted | ({"kind": "ratio"} if wanted.get("kind") == "difference" else {}))


def _code(axis: Axis, value: str | None) -> int:
    original = next((old for old, new in axis.renamed.items() if new == value), value)
    for candidate in (value, original):
        if candidate in axis.levels:
            return axis.levels.index(candidate)
    known = [level for level in axis.levels[:MOST_VALUES_SEARCHED] if level]
    raise AddressError(no_such(f"`{axis.name}` value", value or "null", known))


def _pair(table: Table, name: str) -> dict[str, int]:
    names = {
        table.pair_name(index, displayed=displayed): pair
        for displayed in (True, False)
        for index, pair in enumerate(table.pairs)
    }
    if name not in names:
        raise AddressError(no_such("pair", name, names))
    pair = names[name]
    return {"of": pair.of} if pair.to is None else {"of": pair.of, "to": pair.to}
