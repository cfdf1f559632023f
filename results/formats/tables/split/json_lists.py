"""A JSON record's lists of numbers: repeats, or the points of a curve."""

from itertools import pairwise
from typing import Any

from results.formats.memory_budget import check_irregular
from results.formats.sheet import check_width, role_mark
from results.formats.tables.split.json_arrays import POSITION, Row
from results.formats.values.directions import is_stored_size
from results.formats.values.name_directions import guess_better
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import unit_in_name
from results.formats.values.numerals import is_number, is_round, parse_numeral
from results.formats.values.outcomes import is_failure_cell

_LEAST_RISE = 1.5  # from one end of a curve to the other


def by_item(row: dict[str, Any], left_out: dict[str, None]) -> list[Row]:
    """Make a row of each item in lists of numbers. Copying other metrics to each would fake n."""
    lists = {key: cell for key, cell in row.items() if isinstance(cell, list)}
    if not lists:
        return [row]
    single = {key: cell for key, cell in row.items() if key not in lists}
    numeric = {
        key: cells
        for key, cells in lists.items()
        if _are_numbers(cells) and "warmup" not in key.lower().replace("_", "")
    }
    measured = {key: cells for key, cells in numeric.items() if not _is_setting(key, cells)}
    lengths = set(map(len, measured.values()))
    height = max(lengths) if len(lengths) == 1 and "run" not in row else 0
    numeric = {key: cells for key, cells in numeric.items() if len(cells) == height}
    left_out.update((key, None) for key in lists if key not in numeric)
    labels = {key: cell for key, cell in single.items() if not _is_measured(key, cell)}
    check_width(len(row), height)
    check_irregular(height)
    # A list of settings names the items by itself.
    counter = (
        None
        if len(numeric) > len(measured)
        else POSITION + role_mark("dimension")
        if _is_curve(numeric)
        else "run"
    )
    items = [
        (labels if index else single)
        | ({counter: str(index + 1)} if counter else {})
        | {key: cells[index] for key, cells in numeric.items()}
        for index in range(height)
    ]
    return items or [single]


def _are_numbers(cells: list[Any]) -> bool:
    others = [cell for cell in cells if cell is not None and not is_number(str(cell).strip())]
    return len(others) < len(cells) and all(
        isinstance(each, str) and is_failure_cell(each) for each in others
    )


def _is_setting(key: str, cells: list[Any]) -> bool:
    """Return whether it is like `threads`, or a list of sizes that were chosen."""
    if name_kind(key) in (Kind.LABEL, Kind.COUNT, Kind.REPEAT):
        return True
    is_chosen = all(is_round(cell or "") for cell in cells) and _is_monotonic(cells) and len(cells) > 2
    is_spaced = is_chosen and max(values := _values(cells)) - min(values) >= len(cells)  # unlike 1, 2, 3
    return is_spaced and not _is_measured(key, cells[0])


def _is_curve(lists: dict[str, list[Any]]) -> bool:
    """Return whether one gets better at each step while another gets worse, and one of them by far."""
    steady = {key: _values(cells) for key, cells in lists.items() if len(cells) > 2 and _is_monotonic(cells)}
    gains = {
        (better == "higher") == (values[0] < values[1])
        for key, values in steady.items()
        if (better := guess_better(key, unit_in_name(key))) != "none"
    }
    is_long = len(steady) > 1 and all(len(values) > 4 for values in steady.values())
    is_wide = any(max(values) > _LEAST_RISE * min(values) for values in steady.values())
    return is_wide and (len(gains) == 2 or is_long)


def _values(cells: list[Any]) -> list[float]:
    return [numeral.likeliest for cell in cells if (numeral := parse_numeral(cell or ""))]


def _is_monotonic(cells: list[Any]) -> bool:
    steps = ((a < b) - (a > b) for a, b in pairwise(_values(cells)))
    return None not in cells and set(steps) in ({1}, {-1})


def _is_measured(key: str, cell: str | None) -> bool:
    if name_kind(key) is Kind.MEASURE or not is_number(cell or ""):
        return name_kind(key) is Kind.MEASURE
    return guess_better(key, unit_in_name(key)) != "none" or (
        is_stored_size(key) and not is_round(cell or "")
    )
