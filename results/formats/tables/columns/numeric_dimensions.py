"""Numeric columns that were set rather than measured, where the name does not say so: `pool`, `size`, `m`."""

import re
from itertools import pairwise

import polars as pl

from results.formats.rows import TIME
from results.formats.sheet import Column, Sheet
from results.formats.tables.columns.likeness import have_one_magnitude
from results.formats.text import word_set
from results.formats.values.name_directions import guess_better
from results.formats.values.name_kinds import Kind, is_unit_name
from results.formats.values.names import is_comparison, words
from results.formats.values.numerals import is_number, is_round, parse_numeral
from results.formats.values.units import conversion_factor, unit_kind

_SIZES = word_set("size n length")
_CLOCKS = word_set("time elapsed sec secs second seconds minute minutes hour hours")
_MOST_LEVELS = 12
_LOPSIDED = 50


def distinct_rows(columns: list[Column]) -> int:
    frame = pl.DataFrame({str(index): column.cells for index, column in enumerate(columns)})
    return frame.hash_rows().n_unique() if columns else 1


def find_settings(sheet: Sheet, undecided: list[Column]) -> list[Column]:
    """Return the numeric columns that were set. They stand among the labels, or before the metrics."""
    indexes = {column: index for index, column in enumerate(sheet.columns)}
    known = sheet.with_role("metric")
    measured = known or [column for column in undecided if not _could_be_set(column)][-1:] or undecided[-1:]
    first, last = (indexes[measured[0]], indexes[measured[-1]]) if measured else (0, 0)
    keys = sheet.with_role("dimension", "repeat")
    key_indexes = [indexes[key] for key in keys if not is_unit_name(key.name)]
    # In `test,old,new`, neither name says anything, and the two are more likely alike.
    may_be_wide = bool(keys) and not known and all(column.kind is Kind.UNKNOWN for column in undecided)
    may_be_wide = may_be_wide and have_one_magnitude(undecided[-2:] or keys)
    settings: list[Column] = []
    steady: list[Column] = []  # they tell nothing apart, but are settings if one follows them
    for column in undecided:
        index = indexes[column]
        if column in measured or column.in_legend or is_number(column.header) or not column.sample:
            continue
        if column.name == TIME and index < first and column.cells.null_count():
            is_setting = not column.unit and _is_sample_time(column, keys + settings)
        elif any(index < key < first or last < key < index for key in key_indexes):
            is_result = guess_better(column.name, column.unit) != "none" and all(
                map(_has_many_digits, column.sample)
            )
            is_setting = _could_be_set(column) and not is_comparison(column.header) and not is_result
        else:
            follows_labels = index < first and len(settings) + len(steady) == undecided.index(column)
            leaves_one = may_be_wide and len(undecided) - len(settings) - len(steady) == 2
            is_among_keys = (follows_labels and not leaves_one) or (index > last and index + 1 in key_indexes)
            if not is_among_keys:
                is_setting = (bool(known) or not column.is_named) and _completes_grid(column, keys + settings)
            elif len(settings) > 1 and (
                _has_few_levels(column) or all(map(_holds_sides, [*settings, column]))
            ):
                is_setting = True
            elif not (is_setting := _tells_apart(column, keys + settings)) and _is_steady(column):
                steady.append(column)
        if is_setting:
            settings += [*steady, column]
            steady = []
    return settings


def find_crossed_settings(sheet: Sheet, guessed: list[Column]) -> list[Column]:
    """Return the metrics whose few values recur under every label, where nothing else tells rows apart."""
    keys, rows = sheet.with_role("dimension", "repeat"), len(sheet.lines)
    metrics, settings = sheet.with_role("metric"), list[Column]()
    few = [
        c
        for c in metrics
        if c in guessed and 1 < len(set(c.sample)) <= _MOST_LEVELS and not c.cells.null_count()
    ]
    if len(metrics) < 2 or not few or not 1 < (groups := distinct_rows(keys)) < rows:
        return []
    most = max(column.cells.n_unique() for column in metrics)
    for column in few:
        levels, cells = column.cells.n_unique(), distinct_rows([*keys, *settings, column])
        is_even = cells == groups * levels and column.cells.unique_counts().n_unique() == 1
        if guess_better(column.name, column.unit) != "none" or "cpu" in words(column.name):
            is_setting = is_even and cells == rows and groups > 2 + (column.kind is Kind.MEASURE)
        else:
            is_setting = is_even or (
                cells == rows > groups and groups > 2 and cells >= 0.75 * groups * levels
            )
        if is_setting and levels < most:
            settings.append(column)
            groups = cells
    return settings


def is_axis(sheet: Sheet, column: Column) -> bool:
    """Return whether round numbers rise down the column, in a sheet with no dimension."""
    if sheet.with_role("dimension", "repeat") or len(sheet.with_role("metric")) < 2 or len(column.sample) < 3:
        return False
    return column.role == "metric" and all(map(is_round, column.sample)) and _rises(column)


def _has_many_digits(cell: str) -> bool:
    return "." in cell and len(cell.replace(".", "").strip("0")) > 3


def _is_steady(column: Column) -> bool:
    return column.cells.n_unique() == 1 and guess_better(column.name, column.unit) == "none"


def _has_few_levels(column: Column) -> bool:
    levels = column.cells.n_unique()
    is_few = levels <= _MOST_LEVELS and levels * 10 <= len(column.cells)
    return is_few and guess_better(column.name, column.unit) == "none" and "cpu" not in words(column.name)


def _completes_grid(column: Column, keys: list[Column]) -> bool:
    """Return whether every level of the column occurs once with every key."""
    has_direction = guess_better(column.name, column.unit) != "none"
    if has_direction or "cpu" in words(column.name) or not all(map(is_round, column.sample)):
        return False
    levels, rows = column.cells.n_unique(), len(column.cells)
    return 1 < levels <= rows / 2 and distinct_rows(keys) * levels == rows == distinct_rows([*keys, column])


def _could_be_set(column: Column) -> bool:
    return column.cells.n_unique() * 2 <= len(column.cells) or all(map(is_round, column.sample))


def _is_sample_time(column: Column, keys: list[Column]) -> bool:
    """Return whether it is the time in a tool's exported log, where only samples have one."""
    is_whole = all(map(str.isdigit, column.sample))
    is_key = distinct_rows(keys) < distinct_rows([*keys, column]) == len(column.cells)
    return is_key and (is_whole or _rises(column))


def _tells_apart(column: Column, keys: list[Column]) -> bool:
    rows, values = len(column.cells), column.cells.n_unique()
    recurs, all_round = values * 2 <= rows, all(map(is_round, column.sample))
    is_clock = column.name in _CLOCKS
    has_direction = guess_better(column.name, column.unit) != "none"
    if "cpu" in words(column.name):
        return False  # a utilisation is often round, and often recurs
    if _SIZES.intersection(words(column.name)) and not has_direction and rows > 1:
        if all_round and (values < rows or column.name.endswith("size")):
            return True
        if (
            all(map(str.isdigit, column.sample))
            and distinct_rows(keys) < distinct_rows([*keys, column]) == rows
        ):
            return True
    if rows > 2 and _holds_sides(column) and distinct_rows(keys) < distinct_rows([*keys, column]):
        return True
    if keys and not (recurs or all_round or (is_clock and len(column.sample) > 4 and _rises(column))):
        return False
    distinct = distinct_rows([*keys, column])
    if distinct == distinct_rows(keys):
        return False
    if has_direction and not is_clock:
        return distinct == rows and all_round and unit_kind(column.unit) != "time"
    if recurs:
        counts = column.cells.unique_counts().to_list()
        if not all_round and max(counts) > _LOPSIDED * min(counts):
            return False  # a steady measurement, with a few outliers
        is_grid = len(set(counts)) == 1
        return (
            is_grid
            or _has_few_levels(column)
            or (all_round and not has_direction)
            or (distinct == rows and not has_direction)
        )
    if keys and all_round and not has_direction:
        return distinct == rows and column.is_named
    return distinct == rows and _rises(column)


def _holds_sides(column: Column) -> bool:
    """Return whether its cells are like the sides of matrices: 64, 1000 and 11008."""
    is_plain = not column.unit and guess_better(column.name, None) == "none"
    return is_plain and all(
        cell.isdecimal() and 1 < len(cell) < 7 and (int(cell) % 64 == 0 or is_round(cell))
        for cell in column.sample
    )


def _rises(column: Column) -> bool:
    """Return whether the column rises as an axis does. A few fractions in order may be chance."""
    numerals = [numeral for cell in column.sample if (numeral := parse_numeral(cell))]
    if len(numerals) < max(2, len(column.sample)):
        return False
    unit = numerals[0].unit or ""
    values = [numeral.likeliest * (conversion_factor(numeral.unit or "", unit) or 1) for numeral in numerals]
    if all(a < b for a, b in pairwise(values)):
        enough = 3 if column.kind is Kind.UNKNOWN and column.is_named else 5
        return len(values) >= enough or all(value.is_integer() for value in values)
    if not all(re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", cell) for cell in column.sample):
        return False
    versions = [tuple(map(int, cell.split("."))) for cell in column.sample]
    return len(versions) > 2 and all(a < b for a, b in pairwise(versions))
