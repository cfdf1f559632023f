"""Tells a header from a row, a title and a row of units."""

import re
from collections.abc import Sequence
from itertools import pairwise

from results.formats.tables.split.records import Dialect, Record
from results.formats.text import word_set
from results.formats.values.name_kinds import Kind, is_metric_name, name_kind
from results.formats.values.names import split_unit, words
from results.formats.values.numerals import is_missing, parse_numeral
from results.formats.values.units import canonical_unit

VERSION = re.compile(r"v?\d+(\.\d+){2,}\S*|v\d+(\.\d+)*")

_ALSO_TEST_NAMES = word_set("query build step batch pipeline run")


def is_known_name(cell: str) -> bool:
    return len(cell.split()) < 5 and name_kind(cell) is not Kind.UNKNOWN


def known_names(record: Record) -> int:
    return sum(map(is_known_name, record.filled))


def same_header(record: Record, header: Record) -> bool:
    return [cell.casefold() for cell in record.filled] == [cell.casefold() for cell in header.filled]


def retitles(record: Record, header: Record) -> bool:
    """Return whether it is the header again, with another name over the labels at one end."""
    own, known = record.cells, header.cells
    is_same = own[1:] == known[1:] or own[:-1] == known[:-1]
    return len(own) == len(known) > 2 and is_same and not record.has_number


def is_header(record: Record, below: Sequence[Record], dialect: Dialect) -> bool:
    """Return whether the record names the columns of `below`, the records that follow it."""
    row = next((each for each in below if each.has_number), None)
    if record.has_number:
        return row is below[0] and _is_numeric_header(record, below) if row else False
    if len(record.filled) < 2 and len(record.cells) > 1 and record.cells[0]:
        return False  # a title, padded by a spreadsheet
    if row is None:
        return known_names(record) * 2 >= len(record.filled) > 1
    rivals = below[: below.index(row)]
    for above, rival in pairwise([record, *rivals]):
        if is_units_row(rival):
            continue
        apart = rival.line > above.line + 1 and not known_names(record)
        if _fits(rival, row) and (_rank(rival, row) > _rank(record, row) or apart):
            return False
    if _fits(record, row):
        return (
            len(record.cells) < len(row.cells)
            or any(
                number and not is_missing(cell)
                for cell, number in zip(record.cells, row.numbers, strict=False)
            )
            or known_names(record) > 1
        )
    # Of the wrong width. Taking it for a title would hide the fault.
    adjacent = below[0].line == record.line + 1 and dialect.separator != " " and ", " not in record.text
    return len(record.filled) > 1 and (adjacent or known_names(record) * 3 >= len(record.filled) * 2)


def _fits(record: Record, row: Record) -> bool:
    if len(record.filled) < min(2, len(row.filled) - 1) or len(record.cells) == 1 < len(row.cells):
        return False
    return row.width - 1 <= record.width <= len(row.cells) or len(row.filled) - len(record.filled) in (0, 1)


def _rank(record: Record, row: Record) -> tuple[bool, bool, int]:
    names = set(record.filled)
    complete = len(names) >= len(row.filled)
    plain_row = any(
        number and is_missing(cell) for cell, number in zip(record.cells, row.numbers, strict=False)
    )
    return _fits(record, row), complete and not plain_row, known_names(record)


def _is_numeric_header(record: Record, below: Sequence[Record]) -> bool:
    """Return whether it is a header that looks like a row, such as `test,1,2,4`."""
    row = below[0]
    numbers = [cell for cell, number in zip(record.cells, record.numbers, strict=True) if number]
    if len(set(numbers)) < len(numbers) or abs(record.width - row.width) > 1:
        return False
    pairs = list(zip(record.cells, record.numbers, row.cells, row.numbers, strict=False))
    over_numbers = [
        cell for cell, is_number, _, under in pairs if under and not is_number and not is_missing(cell)
    ]
    if len(over_numbers) > len(numbers):
        return True
    if any(VERSION.fullmatch(cell) or name_kind(cell) is not Kind.UNKNOWN for cell in over_numbers):
        return True
    if len(numbers) < 2:
        return False
    labels = [
        cell
        for cell, is_number, text, under in pairs
        if text and not under and not is_number and not is_missing(text)
    ]
    if labels and all(map(_names_labels, labels)):
        return True
    numerals = [numeral for cell in numbers if (numeral := parse_numeral(cell))]
    values = [numeral.likeliest for numeral in numerals]
    if all(numeral.unit for numeral in numerals):
        return not any(
            numeral and numeral.unit for each in below for numeral in map(parse_numeral, each.cells)
        )
    rising = all(a < b for a, b in pairwise(values)) and all(cell.isdigit() for cell in numbers)
    unlabelled = all(record.numbers) and not all(row.numbers) and len(row.cells) == len(record.cells) + 1
    doubling = len(values) > 2 and all(int(value).bit_count() == 1 for value in values if value < 2**53)
    return rising and (unlabelled or (doubling and values[0] <= 16))


def _names_labels(cell: str) -> bool:
    if not cell:
        return True
    is_word = 0 < len(words(cell)) <= 2 and not _ALSO_TEST_NAMES.intersection(words(cell))
    known = all(name_kind(word) in (Kind.LABEL, Kind.COUNT) for word in words(cell))
    return is_word and (known or cell.lower() == "metric")


def is_units_row(record: Record) -> bool:
    units = [cell.strip("()[]") for cell in record.filled if cell not in ("-", "unit", "units")]
    known = sum(bool(canonical_unit(unit)) for unit in units)
    return (
        (not record.has_number or known == len(units))  # `1/s` is a number too
        and known > 0
        and (known == len(units) or (not record.cells[0] and known * 2 >= len(units)))
    )


def with_units(header: Record, units: Record) -> list[str]:
    cells = [*[""] * (len(header.cells) - len(units.cells)), *units.cells] if units.cells[0] else units.cells
    stated = dict(enumerate(cell.strip("()[]") for cell in cells))
    return [
        f"{name} ({stated[i]})" if canonical_unit(stated.get(i, "")) and not split_unit(name)[1] else name
        for i, name in enumerate(header.cells)
    ]


def is_preamble(record: Record, below: Sequence[Record], dialect: Dialect) -> bool:
    """Return whether it is a detail such as `Host,db1`, above a table of its own."""
    if len(record.filled) > 2 and not record.has_number:
        return False
    if not record.has_number and is_metric_name(record.filled[-1]):
        return False
    for index, later in enumerate(below):
        if later.is_header:
            return False
        if not later.has_number and known_names(later) and is_header(later, below[index + 1 :], dialect):
            above = [record, *below[:index]]
            widest = max(len(each.filled) for each in above)
            is_brief = later.line > above[-1].line + 1 or len(above) < 3
            if widest < len(later.filled) or (is_brief and known_names(later) == len(later.filled) == widest):
                return True
    return False
