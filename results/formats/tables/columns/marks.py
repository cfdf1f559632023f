"""Columns that mark a row: dates, commits, starts and ends, ids. Few of them need be dimensions."""

import re
from enum import Enum, auto

from results.formats.column_hints import ColumnHints
from results.formats.sheet import Column, Sheet
from results.formats.tables.columns.numeric_dimensions import distinct_rows
from results.formats.values import stamps
from results.formats.values.name_kinds import Kind
from results.formats.values.names import words
from results.formats.values.numerals import is_number

_LONGEST_LABEL = 60
_COMMITS_OF_A_HISTORY = 10
_LONGEST_NAME = 4  # words
_SEVERAL_NUMBERS = re.compile(r"[\d,]{1,15}\.\d{1,15} ?[^\s\d.]{0,6} ?[/(\[] ?[+-]?\d")


class Mark(Enum):
    DATE = auto()  # or a commit: what a history runs along
    RUN = auto()  # differs between repeats: a start, a pid
    OTHER = auto()  # `stats_reset`, an oid


def mark_of(sheet: Sheet, column: Column) -> Mark | None:
    name, cells = column.name, column.sample
    if stamps.are_run_ids(name, cells):
        return Mark.RUN
    if column.kind in (Kind.LABEL, Kind.COUNT, Kind.REPEAT, Kind.NOTE) or column.in_legend:
        return None
    if sheet.has_fields and (column is sheet.titles or _is_remark(column)):
        return Mark.RUN if column.kind in (Kind.MEASURE, Kind.EITHER) else Mark.OTHER
    is_epoch = stamps.are_epochs(name, column.unit, cells, is_likely=True) and stamps.are_epochs(
        name, column.unit, cells, is_likely=_stands_as_clock(sheet, column)
    )
    if is_epoch or (column.is_named and column is not sheet.titles and stamps.are_instants(name, cells)):
        if stamps.names_start_or_end(name) or (sheet.has_fields and not stamps.names_clock(name)):
            return Mark.RUN if sheet.has_fields or stamps.are_of_one_day(cells) else Mark.OTHER
        is_date = stamps.names_clock(name) and (column.kind is Kind.STAMP or not is_epoch)
        return Mark.DATE if is_date else Mark.OTHER
    if column.is_named and (stamps.are_other_ids(name, cells) or name in ("rank", "ranking")):
        return Mark.OTHER
    if _holds_several_numbers(sheet, column):
        return Mark.OTHER
    if stamps.names_timestamp(name) and column.numbers:
        return Mark.DATE if column.kind is Kind.STAMP else Mark.OTHER
    # A test may be named `commit`, and `xact_commit` counts them.
    are_timings = bool(cells) and all(re.fullmatch(r"\d{1,4}\.\d+", cell) for cell in cells)
    are_counts = name.endswith("_commit") and all(cell.isdecimal() and len(cell) != 7 for cell in cells)
    return Mark.DATE if column.kind is Kind.STAMP and not (are_timings or are_counts) else None


def _holds_several_numbers(sheet: Sheet, column: Column) -> bool:
    """Return whether it follows the metrics, with cells such as `69.1 / 139.2 MB` or `5.2 (1.3x)`."""
    found = sum(bool(_SEVERAL_NUMBERS.match(cell)) and not is_number(cell) for cell in column.sample)
    if found * 2 <= len(column.sample) or column.kind is Kind.MEASURE:
        return False
    return any(other.numbers for other in sheet.columns[1 : sheet.columns.index(column)])


def _is_remark(column: Column) -> bool:
    """Return whether it is prose and no label, or holds measurements that could not be read."""
    if (column.numbers * 2 > len(column.sample) and column.kind is not Kind.UNKNOWN) or stamps.are_instants(
        column.name, column.sample
    ):
        return False
    texts = [cell for cell in column.sample if not is_number(cell)]
    if texts and (len(words(column.name)) > _LONGEST_NAME or "warning" in words(column.name)):
        return True
    return any(len(text) > _LONGEST_LABEL or re.match(r"\d[\d.,]*\w?[ :/]", text) for text in texts)


def _stands_as_clock(sheet: Sheet, column: Column) -> bool:
    """Return whether it is a `time` before the metrics, or lies within days of a start or an end."""
    if column is sheet.columns[0] and stamps.names_clock(column.name):
        return any(other.numbers for other in sheet.columns[1:])
    return any(
        stamps.names_start_or_end(other.name) and other.sample and other.sample[0][:4] == column.sample[0][:4]
        for other in sheet.columns
    )


def give_marks_roles(sheet: Sheet, marks: dict[Column, Mark], hints: ColumnHints) -> None:
    """Make a mark a dimension if the other dimensions need it to tell rows apart, and otherwise a note."""
    keys = sheet.with_role("dimension", "repeat")
    is_needed = bool(marks) and (not keys or distinct_rows(keys) < len(sheet.lines))
    # A build's number tells a history's rows apart too, but its commits and dates make it one.
    is_history = any(
        each.keys[0] == "commit" and each.cells.n_unique() >= _COMMITS_OF_A_HISTORY for each in marks
    )
    for column, mark in marks.items():
        # One that is the same all through may be what tells this upload from the next.
        is_label = column.cells.n_unique() == 1 and column.keys[0] not in hints.columns
        column.role = "dimension" if mark is Mark.DATE and (is_needed or is_label or is_history) else "note"
    for column, mark in marks.items() if is_needed else ():
        keys = sheet.with_role("dimension", "repeat")
        may_be_key = mark is Mark.OTHER or (mark is Mark.RUN and not keys and not sheet.has_fields)
        if may_be_key and distinct_rows(keys) < distinct_rows([*keys, column]):
            column.role = "dimension"
