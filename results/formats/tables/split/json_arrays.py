"""JSON arrays of arrays of numbers, such as queries by tries. Each level's position is a dimension."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import polars as pl

from results.formats.memory_budget import check_irregular
from results.formats.rows import name_key
from results.formats.sheet import Sheet, check_width
from results.formats.values.directions import TRY
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.numerals import is_missing, is_number

POSITION = "position"

_DEEPEST = 4
_MOST_TRIES = 10

Row = dict[str, str | None]


class _Position(str):
    """A cell that numbers an array's item, and was not in the file."""


def is_grid(value: Any) -> bool:
    """Return whether it holds arrays of numbers, mostly of one length, that are not points of a curve."""
    if not isinstance(value, list) or not (arrays := [each for each in value if each]):
        return False
    if not all(isinstance(each, list) for each in arrays):
        return False
    items = list(_items(value))
    if len({len(path) for path, cell in items if cell is not None}) > 1 or not all(
        cell is None or (isinstance(cell, str) and (is_number(cell) or is_missing(cell))) for _, cell in items
    ):
        return False
    firsts = [each[0] for each in arrays]
    is_axis = len(firsts) > 1 and all(
        isinstance(cell, str) and cell.isdecimal() and len(cell) < 20 for cell in firsts
    )
    if is_axis and all(int(a) < int(b) for a, b in pairwise(firsts)) and not _are_alike(arrays):
        return False
    return max(Counter(map(len, arrays)).values()) * 2 >= len(arrays)


def _are_alike(arrays: list[list[Any]]) -> bool:
    """Return whether the numbers of each array are near one another, as tries are."""
    numbers = [[int(cell) for cell in each if str(cell).isdecimal() and len(cell) < 20] for each in arrays]
    return all(len(each) > 2 and max(each) <= 10 * min(each) for each in numbers)


def _items(array: list[Any], path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    for position, item in enumerate(array, 1):
        if isinstance(item, list) and len(path) + 1 < _DEEPEST:
            yield from _items(item, (*path, position))
        else:
            yield (*path, position), item


def by_position(record: dict[str, Any], left_out: dict[str, None]) -> list[Row]:
    """Return a row for what stands beside the record's grids, then one for each position. Or none."""
    grids = {key: cell for key, cell in record.items() if isinstance(cell, list) and is_grid(cell)}
    if not grids:
        return []
    left_out.update(
        (key, None) for key, cell in record.items() if isinstance(cell, list) and cell and key not in grids
    )
    beside = {key: cell for key, cell in record.items() if not isinstance(cell, list)}
    outer = POSITION
    if len(grids) == 1 and (singular := _singular(*grids)) and not record.keys() & {singular, "value"}:
        outer, grids = singular, dict(zip(["value"], grids.values(), strict=True))
    cells: dict[tuple[int, ...], Row] = {}
    for key, grid in grids.items():
        for path, cell in _items(grid):
            if len(path) > 1:
                cells.setdefault(path, {})[key] = cell
    check_irregular(len(cells))
    check_width(len(record) + _DEEPEST, len(cells))
    names = [outer, *(f"{POSITION}_{level}" for level in range(2, _DEEPEST + 1))]
    if all(len(path) == 2 and path[1] <= _MOST_TRIES for path in cells):
        names[1] = TRY
    names = [f"array_{name}" if name in record else name for name in names]
    return [beside] + [
        {**beside, **dict(zip(names, map(_Position, path), strict=False)), **row}
        for path, row in cells.items()
    ]


def _singular(key: str) -> str | None:
    """Return `query` for `queries`, and None for a key that names no dimension."""
    word = key[:-3] + "y" if key.endswith("ies") else key.removesuffix("s")
    return word if word != key and name_kind(word) in (Kind.LABEL, Kind.COUNT, Kind.REPEAT) else None


def mark_positions(sheet: Sheet, rows: list[Row], own_rows: list[int]) -> None:
    """Say which columns are positions, which are the grids' numbers, and which were stated once."""
    beside = {key for index in own_rows for key in rows[index]}
    positions = {key for row in rows for key, cell in row.items() if isinstance(cell, _Position)}
    is_item = pl.Series([not positions.isdisjoint(row) for row in rows])
    sheet.own_rows = pl.zeros(len(rows), pl.Boolean, eager=True).scatter(own_rows, True)
    for column in sheet.columns:
        key = name_key(column.header)
        if key in positions:
            column.role = "dimension"
        elif key in beside:
            column.written_in = ~is_item
        elif any(key in row for row, item in zip(rows, is_item, strict=True) if item):
            column.role, column.lines = "metric", column.lines.set(~is_item, None)
