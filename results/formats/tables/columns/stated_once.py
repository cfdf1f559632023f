"""Values that a file states once: a lone record's fields, or those beside an array or above records."""

import re

from results.formats.sheet import Column, Sheet
from results.formats.tables.columns.numeric_dimensions import distinct_rows
from results.formats.text import word_set
from results.formats.values.directions import is_stored_size
from results.formats.values.name_directions import guess_better
from results.formats.values.names import words
from results.formats.values.numerals import is_round
from results.formats.values.units import WORK, unit_kind

_SETTINGS = re.compile(r"(?:opts?|options|args|params|parameters|config|cfg|settings)\.|target[ _]")
_SIZES = word_set("size n length len")
_OUTCOMES = re.compile(r"\w{3,}(?<!fix)(?<!request)(?<!expect)(?<!e)ed|sent|written|done|successful|complete")


def find_stated_settings(sheet: Sheet, undecided: list[Column]) -> list[Column]:
    """Return the numbers that were chosen. With no other rows to judge by, names and order count most."""
    settings, has_measured = [], False
    for column in sheet.columns:
        if column in undecided and _is_chosen(column, has_measured) and not _is_one_of_sizes(sheet, column):
            settings.append(column)
        else:
            has_measured |= column in undecided or column.role == "metric"
    if len(settings) == len(undecided) and not any(column.role == "metric" for column in sheet.columns):
        settings = settings[: -all(column.written_in is not None for column in sheet.columns) or None]
    # Records that nothing else tells apart must not be pooled.
    for column in undecided:
        keys = [*sheet.with_role("dimension", "repeat"), *settings]
        if not _is_measured(column) and distinct_rows(keys) < distinct_rows([*keys, column]):
            settings.append(column)
    return settings


def _is_measured(column: Column) -> bool:
    return (
        guess_better(column.name, column.unit) != "none"
        or unit_kind(column.unit) not in (None, "size")
        or any(_OUTCOMES.fullmatch(word) or word == "total" for word in words(column.name))
    )


def _is_one_of_sizes(sheet: Sheet, column: Column) -> bool:
    """Return whether it is a size on disk that is round by chance, since others are not."""
    return is_stored_size(column.name) and any(
        is_stored_size(other.name) and not all(map(is_round, other.sample)) for other in sheet.columns
    )


def _is_chosen(column: Column, follows_measures: bool) -> bool:
    cells, parts = column.sample, words(column.name)
    if _SETTINGS.match(column.name):
        return True
    if not cells or _is_measured(column):
        return False
    if follows_measures and "." in column.name:
        return False  # one of an object of statistics
    is_likely = not follows_measures or not _SIZES.isdisjoint(parts) or all(c.endswith("000") for c in cells)
    if is_likely and all(map(is_round, cells)) and "0" not in cells:
        return True
    is_short = all(re.fullmatch(r"[0-9]{1,3}|[0-9]{2}0+", cell) for cell in cells)
    may_be_measured = is_stored_size(column.name) or not WORK.isdisjoint(parts)
    return is_short and not follows_measures and not may_be_measured


def count_once(sheet: Sheet) -> None:
    """Keep a metric only in the row where it was written: copies would pass for repeats."""
    stated = [column for column in sheet.with_role("metric") if column.written_in is not None]
    for column in stated:
        assert column.written_in is not None
        column.cells = column.cells.set(~column.written_in, None)
        column.lines = column.lines.set(~column.written_in, None)
    if sheet.own_rows is None:
        return
    is_kept = ~sheet.own_rows
    for column in sheet.with_role("metric"):
        is_kept |= column.cells.is_not_null()
    sheet.lines = sheet.lines.filter(is_kept)
    for column in sheet.columns:
        column.cells, column.lines = column.cells.filter(is_kept), column.lines.filter(is_kept)
