"""Finds the tables of measurements among a log's other lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from results.formats.tables.logs.fields import LONGEST_LINE, is_name
from results.formats.tables.logs.prefixes import without_prefix
from results.formats.tables.split.aligned import around_numbers, at_gaps, has_gaps, with_units
from results.formats.tables.split.delimited import split_delimited
from results.formats.tables.split.dialects import ALIGNED, DRAWN
from results.formats.tables.split.headers import is_known_name, is_units_row, known_names
from results.formats.tables.split.pipes import has_bar, split_drawn_row
from results.formats.tables.split.records import Dialect, Record, is_rule
from results.formats.values.name_kinds import Kind, is_metric_name, name_kind
from results.formats.values.names import split_unit, unit_in_name
from results.formats.values.numerals import is_missing, is_number, parse_numeral
from results.formats.values.units import unit_kind

Splitter = Callable[[str], list[str]]

_NUMBER = re.compile(r"(?<![^\s,;|│])[-+]?\d[\d.,]*(?![^\s,;|│])")
_NEAR = 5  # lines
_LONGEST_NAME = 5  # words


@dataclass
class _Table:
    dialect: Dialect
    split: Splitter
    header: Record
    is_prefixed: bool
    rows: list[Record] = field(default_factory=list)
    units: Record | None = None

    @property
    def model(self) -> Record:
        """Return a row to judge others by. The very first may be damaged."""
        return max(self.rows[:3], key=lambda row: sum(row.numbers))

    def row(self, number: int, line: str) -> Record:
        text = without_prefix(line) if self.is_prefixed else line
        return Record(number, "cells", text.strip(), self.split(text))


@dataclass
class Embedded:
    dialect: Dialect  # the last table's
    records: list[Record]  # the log's lines; only those of tables in that dialect have cells
    lines: set[int]  # of all its tables


def find_tables(lines: list[str]) -> Embedded | None:
    tables: list[_Table] = []
    others: dict[int, Record] = {}
    index = 0
    while index < len(lines):
        line, number = lines[index], index + 1
        if table := _table_at(lines, index):
            tables.append(table)
            index = table.rows[0].line
            continue
        index += 1
        if not (text := without_prefix(line).strip()) or is_rule(text):
            continue
        if (
            tables
            and len(line) <= LONGEST_LINE
            and _continues(tables[-1], row := tables[-1].row(number, line), lines)
        ):
            tables[-1].rows.append(row)
        else:
            others[number] = Record(number, "text", text)
    tables = [table for table in tables if _is_of_measurements(table)]
    if not tables:
        return None
    dialect = tables[-1].dialect
    for table in tables:
        for record in filter(None, (table.header, table.units, *table.rows)):
            others[record.line] = (
                record if table.dialect == dialect else Record(record.line, "text", record.text)
            )
    in_tables = {row.line for table in tables for row in table.rows}
    return Embedded(dialect, [others[number] for number in sorted(others)], in_tables)


def _table_at(lines: list[str], index: int) -> _Table | None:
    """Return the table that this line heads, with its first row."""
    line = lines[index]
    text = without_prefix(line)
    if len(line) > LONGEST_LINE or _NUMBER.search(text) or not re.search(r"[^\W\d].*[\s,;|│].*\w", text):
        return None
    below = [
        (n, each)
        for n, each in enumerate(lines[index + 1 : index + 4], index + 2)
        if not is_rule(without_prefix(each))
    ]
    below = [(number, each) for number, each in below if len(each) <= LONGEST_LINE]
    if not any(re.search(r"\d", without_prefix(each)) for _, each in below[:2]):
        return None
    for dialect, splits, split in _dialects(text):
        for names in (each(text.lstrip("# ") if text.startswith("# ") else text) for each in splits):
            if not _are_names(names) or (len(names) == 2 and _follows_pair(lines, index, split)):
                continue
            header = Record(index + 1, "cells", text.strip(), names, is_header=True)
            table = _Table(dialect, split, header, text != line)
            rows = [table.row(*each) for each in below[:2]]
            if len(rows) > 1 and is_units_row(rows[0]):
                table.units = rows.pop(0)
            if rows[0].has_number and len(rows[0].cells) == len(names) and _is_plausible(table, rows[0]):
                table.rows.append(rows[0])
                return table
    return None


def _are_names(cells: list[str]) -> bool:
    names = [cell for cell in cells if cell not in ("", "#", "%")]
    return len(names) > 1 and all(
        len(name.split()) <= _LONGEST_NAME
        and is_name(name)
        and not is_number(name)
        and not re.search(":( |$)", name)
        for name in names
    )


def _follows_pair(lines: list[str], index: int, split: Splitter) -> bool:
    """Return whether the line is one more of a list of names and values."""
    above = lines[index - 1][:LONGEST_LINE] if index else ""
    return len(split(above)) == 2 and (has_gaps(above) or has_bar(above) or " " not in above)


def _dialects(header: str) -> list[tuple[Dialect, list[Splitter], Splitter]]:
    """Return the ways to try, each with how to split the header and how to split a row."""
    if has_bar(header):
        return [(DRAWN, [split_drawn_row], split_drawn_row)]
    ways: list[tuple[Dialect, list[Splitter], Splitter]] = []
    for separator in "\t;,":
        if separator in header:

            def split(text: str, separator: str = separator) -> list[str]:
                return [cell for record in split_delimited(text, separator) for cell in record.cells]

            ways.append((Dialect("tsv" if separator == "\t" else "csv", separator), [split], split))
    for aligned in (at_gaps, around_numbers, with_units):
        ways.append((ALIGNED, [at_gaps, with_units], _without_colons(aligned)))
    return ways


def _without_colons(split: Splitter) -> Splitter:
    return lambda text: [cell.removesuffix(":").strip() for cell in split(text) if cell != ":"]


def _is_plausible(table: _Table, row: Record) -> bool:
    """Return whether the header is no sentence that happens to have as many words as the next line."""
    header = table.header
    if table.dialect == ALIGNED:
        is_worded = known_names(header) * 2 > len(header.cells) and not header.text.endswith(".")
        return is_worded or (has_gaps(header.text) and has_gaps(row.text))
    return ", " not in header.text or (is_known_name(header.cells[-1]) and not header.text.endswith("."))


def _continues(table: _Table, row: Record, lines: list[str]) -> bool:
    """Return whether a line is a row. Further from the last one, it must be more like it."""
    model, last = table.model, table.rows[-1]
    if row.line == last.line + 1:
        return _fits(row, model) or _is_damaged_row(table, row)
    has_lost_gaps = table.dialect == ALIGNED and has_gaps(model.text) and not has_gaps(row.text)
    if not _fits(row, model) or has_lost_gaps or (":" in row.text) != (":" in model.text):
        return False
    is_near = all(
        not each.strip() or is_rule(each) for each in lines[last.line : min(row.line - 1, last.line + _NEAR)]
    )
    return is_near or table.dialect == DRAWN or sum(model.numbers) > 1 or _units(row) == _units(model) != []


def _is_damaged_row(table: _Table, row: Record) -> bool:
    """Return whether a line right under a row is one too, whose fault must be told."""
    model = table.model
    is_as_wide = len(row.cells) == len(model.cells)
    is_brief = len(row.cells) > 1 and len(row.text.split()) <= len(model.text.split()) + 2
    if table.dialect == DRAWN:
        return has_bar(row.text)
    if table.dialect != ALIGNED:
        return is_as_wide or (is_brief and ", " not in row.text and without_prefix(row.text) == row.text)
    if has_gaps(model.text):
        return has_gaps(row.text) and (is_as_wide or is_brief) and (":" in model.text or ": " not in row.text)
    return is_brief and row.numbers[1] and abs(len(row.cells) - len(model.cells)) < 2


def _fits(row: Record, first: Record) -> bool:
    """Return whether the row has its numbers where the first has."""
    return (
        len(row.cells) == len(first.cells)
        and row.has_number
        and all(
            is_number(cell) == is_number(above) or is_missing(cell) or is_missing(above)
            for cell, above in zip(row.cells[1:], first.cells[1:], strict=True)
        )
        and (row.numbers[0] or not first.numbers[0])
    )


def _units(row: Record) -> list[str | None]:
    return [unit_kind(each.unit) for each in map(parse_numeral, row.cells) if each and each.unit]


def _is_of_measurements(table: _Table) -> bool:
    model, header = table.model, table.header
    named = [name for name, number in zip(header.cells, model.numbers, strict=False) if number]
    fitting = sum(_fits(row, model) for row in table.rows)
    if len(table.rows) > 2 and fitting * 2 <= len(table.rows):
        return False
    has_units = bool(_units(model) or table.units) or any(split_unit(n)[1] or unit_in_name(n) for n in named)
    if fitting == 1:  # `Step  Time` above one row tells of progress
        is_set_apart = table.dialect != ALIGNED or has_gaps(header.text)
        return is_set_apart and (has_units or Kind.MEASURE in map(name_kind, named))
    compares = len(named) > 1 and name_kind(header.cells[0]) in (Kind.LABEL, Kind.COUNT)
    return has_units or compares or any(map(is_metric_name, named))
