"""Records of `key: value` lines, with other lines around them, as one sheet."""

import re
from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from results.formats.limits import limits
from results.formats.problems import Problem, quoted
from results.formats.sheet import LABEL, Column, Sheet, check_width, line_series, new_sheet, text_series
from results.formats.tables.logs.evidence import holds_results, is_speed
from results.formats.tables.logs.fields import EXIT, Field, named_values
from results.formats.tables.logs.prefixes import without_prefix
from results.formats.tables.split.records import is_rule, line_kind
from results.formats.tables.structure.titles import bare_title
from results.formats.text import counted, excerpt, first_lines
from results.formats.values.name_kinds import Kind, is_repeat_header
from results.formats.values.numerals import parse_numeral
from results.formats.values.units import unit_kind

_EXPANDED_RECORD = re.compile(r"-\[ RECORD \d+ \][-+]*")
_DECORATED = re.compile(r"[-=#*>$+\[].*|.*:")
_TIMING = re.compile(r"\d\.\d+ ?[mun]?s(?:ec(?:ond)?s?)?\b|\d:\d\d:\d\d|^\d+inputs\+")
_SAMPLED_LINES = 200
_MOST_TITLE_LINES = 3


@dataclass
class _Record:
    fields: dict[str, Field] = field(default_factory=dict)  # by key, in the file's order
    inherited: dict[str, Field] = field(default_factory=dict)

    @property
    def first(self) -> Field:
        return next(iter(self.fields.values()))


def is_mostly_fields(lines: list[str]) -> bool:
    """Return whether most lines state one value each."""
    stated = Counter(each.line for each in _scan(lines)[0])
    return sum(count == 1 for count in stated.values()) * 2 > len(lines)


def read_records(lines: list[str], warnings: list[Problem]) -> Sheet | None:
    """Return a row for each record, or None if the fields are no results."""
    fields, others = _scan(lines)
    if len({each.key for each in fields}) > limits().columns:
        return None
    fields, ambiguous = _without_strays(fields)
    counts = Counter(each.key for each in fields)
    recurring = [index for index, each in enumerate(fields) if counts[each.key] > 1]
    shared, body = _shared_and_body(fields, recurring)
    records = _split(body, counts)
    if not holds_results(fields, len(records)):
        return None
    _inherit(records, counts)
    titles = _titles(records)
    sheet = _sheet(shared, records)
    if len(set(titles)) > 1:
        _add_titles(sheet, [None, *titles] if shared else titles)
    if ambiguous:
        names = quoted(dict.fromkeys(each.name for each in ambiguous))
        message = f"left out fields that one record has several times: {names}"
        warnings.append(Problem(message, ambiguous[0].line))
    used = {part for title in titles if title for part in title.split(" / ")}
    if skipped := [
        (n, text) for n, text in others if bare_title(text) not in used and re.search(r"\d", text)
    ]:
        count, where = counted(len(skipped), "line"), first_lines([number for number, _ in skipped])
        message = (
            f"skipped {count} with numbers outside the records, such as {excerpt(skipped[0][1])}: {where}"
        )
        warnings.append(Problem(message, skipped[0][0]))
    return sheet


def _scan(lines: list[str]) -> tuple[list[Field], list[tuple[int, str]]]:
    """Return the fields, and the other lines."""
    fields: list[Field] = []
    others: list[tuple[int, str]] = []
    above: list[str] = []
    exits: list[Field] = []  # `time` prints one above the record that it is of
    is_expanded = False
    for number, line in enumerate(lines, 1):
        text = without_prefix(line).strip()
        kind, _ = line_kind(text)
        starts_record = bool(_EXPANDED_RECORD.fullmatch(text))
        is_expanded |= starts_record
        if kind == "blank" or starts_record or is_rule(text):
            above.append("")
        elif failure := EXIT.fullmatch(text):
            exits = [Field(number, "exit_code", failure[1], [])]
        elif kind == "cells" and (pairs := named_values(text, is_expanded=is_expanded)):
            for name, value in pairs:
                fields.append(Field(number, name, value, above))
                fields += exits
                above, exits = [], []
        else:
            above.append(text)
            if kind == "cells":
                others.append((number, text))
    return fields, others


def _without_strays(fields: list[Field]) -> tuple[list[Field], list[Field]]:
    """Take out the few keys that come again within one record. They would pass for repeats."""
    counts = Counter(each.key for each in fields)
    again = [each for each in fields if counts[each.key] > 1]
    numbers = [each for each in again if each.is_number]
    speeds = sum(counts[each.key] == 1 and is_speed(each) for each in fields)
    is_titled = sum(any(each.above) for each in numbers) > 1
    if numbers and (is_titled or len(numbers) > speeds):
        return fields, []
    values = {(each.key, each.value): each for each in reversed(again)}
    spellings = Counter(key for key, _ in values)
    agreed = {id(each) for each in values.values() if spellings[each.key] == 1}
    kept = [each for each in fields if counts[each.key] == 1 or id(each) in agreed]
    return kept, [each for each in again if spellings[each.key] > 1]


def _shared_and_body(fields: list[Field], recurring: list[int]) -> tuple[list[Field], list[Field]]:
    """Set apart the fields above the first record and below the last, which speak of them all."""
    if not recurring:
        return [], fields
    start, end = recurring[0], recurring[-1] + 1
    is_spaced = any(each.above for each in fields[start + 1 : end] if each.key == fields[start].key)
    while is_spaced and start and not fields[start].above:
        start -= 1
    while end < len(fields) and not fields[end].above and not (fields[end].is_number and not is_spaced):
        end += 1
    return fields[:start] + fields[end:], fields[start:end]


def _split(fields: list[Field], counts: Counter[str]) -> list[_Record]:
    """Start a record where a key comes again, or where one comes that heads several records."""
    ranks = {key: rank for rank, key in enumerate(counts)}
    records = [_Record()]
    for each in fields:
        current = records[-1].fields
        first = records[-1].first.key if current else each.key
        if each.key in current or (ranks[each.key] < ranks[first] and counts[each.key] < counts[first]):
            records.append(_Record(_take_last_paragraph(current, each)))
        records[-1].fields[each.key] = each
    return records


def _take_last_paragraph(fields: dict[str, Field], following: Field) -> dict[str, Field]:
    """Remove the fields that already belong to the next record, since a break stands above them."""
    if following.above:
        return {}
    keys: list[str] = []
    for key in reversed(fields):
        if key == following.key or len(keys) + 1 == len(fields):
            break
        keys.append(key)
        if "" in fields[key].above:
            return {key: fields.pop(key) for key in reversed(keys)}
    return {}


def _inherit(records: list[_Record], counts: Counter[str]) -> None:
    """Copy down a field that heads several records, as `threads: 8` may above each of its tests."""
    ranks = {key: rank for rank, key in enumerate(counts)}
    outer: dict[str, Field] = {}
    for record in records:
        first = record.first.key
        record.inherited = {
            key: each
            for key, each in outer.items()
            if key not in record.fields and ranks[key] < ranks[first] and 1 < counts[key] < counts[first]
        }
        outer = record.inherited | {key: each for key, each in record.fields.items() if not is_speed(each)}


def _titles(records: list[_Record]) -> list[str | None]:
    """Return what the lines above each record say of it. A title holds until another takes its place."""
    above = [
        [text for text in record.first.above if bare_title(text) and not _TIMING.search(text)]
        for record in records
    ]
    common = set(above[0]).intersection(*above)
    own = [[text for text in texts if text not in common] for texts in above]
    if any(_DECORATED.fullmatch(text) for texts in own[1:] for text in texts):
        own = [list(filter(_DECORATED.fullmatch, texts)) for texts in own]
    depth = min(max(map(len, own[1:]), default=0), _MOST_TITLE_LINES)
    titles: list[str | None] = []
    held: list[str] = []
    for texts in own if depth else ():
        held = [*held[: max(len(held) - len(texts), 0)], *map(bare_title, texts[-depth:])]
        titles.append(" / ".join(held) or None)
    return titles


def _add_titles(sheet: Sheet, titles: list[str | None]) -> None:
    are_runs = all(is_repeat_header(title) for title in titles if title) and not sheet.find("run")
    name = "run" if are_runs else sheet.free_name(LABEL, "title")
    cells = text_series(titles)
    column = Column(name, name, cells.str.extract(r"(\d+)") if are_runs else cells, sheet.lines)
    if not are_runs:
        column.kind = Kind.STAMP  # a dimension only if nothing else tells the records apart
        sheet.titles = column
    sheet.columns.insert(0, column)


def _sheet(shared: list[Field], records: list[_Record]) -> Sheet:
    common = {each.key: each for each in shared}
    written = ([common] if shared else []) + [record.fields for record in records]
    rows = ([common] if shared else []) + [common | record.inherited | record.fields for record in records]
    names = {
        each.key: each.name
        for each in sorted((e for row in written for e in row.values()), key=lambda e: e.line)
    }
    check_width(len(names), len(rows))
    lines = line_series([next(iter(row.values())).line for row in written])
    cells = [text_series([row[key].value if key in row else None for row in rows]) for key in names]
    sheet = new_sheet(list(names.values()), cells, lines, None)
    sheet.has_fields = True
    if shared:
        sheet.own_rows = pl.Series([row is common for row in rows])
    follows_speed = False
    for key, column in zip(names, sheet.columns, strict=True):
        column.lines = line_series([row[key].line if key in row else None for row in rows])
        is_written = pl.Series([key in row for row in written])
        if len(rows) == 1 or is_written.sum() < column.cells.count():
            column.written_in = is_written
        first = next(row[key] for row in rows if key in row)
        is_afterword = follows_speed and (key in common or column.cells.count() * 3 < len(records))
        follows_speed |= key not in common and is_speed(first)
        if is_afterword and not column.numbers and column.kind is Kind.UNKNOWN:
            column.kind = Kind.NOTE  # a message under the records, or under a few of them
        elif _has_measured_units(column):
            column.kind = Kind.MEASURE  # as in `Build: 12 s`
    return sheet


def _has_measured_units(column: Column) -> bool:
    units = [numeral and numeral.unit for numeral in map(parse_numeral, column.sample)]
    is_timed = any(unit and "time" in (unit_kind(unit) or "") for unit in units)
    return is_timed and column.kind in (Kind.LABEL, Kind.COUNT, Kind.REPEAT, Kind.STAMP)
