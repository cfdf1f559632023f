"""JSON and JSON Lines: records, columns, or records under their names."""

import json
import re
from collections.abc import Iterator
from itertools import chain, count, islice
from typing import Any

import polars as pl

from results.formats.json_text import decode_at, storable_json
from results.formats.memory_budget import check_irregular
from results.formats.problems import InputError, NoResultsError, Problem, quoted
from results.formats.rows import name_key
from results.formats.sheet import Sheet, check_text, check_width, line_series, new_sheet, text_series
from results.formats.tables.split.json_arrays import by_position, is_grid, mark_positions
from results.formats.tables.split.json_lists import by_item
from results.formats.tables.split.records import Record
from results.formats.text import word_set
from results.formats.values.name_directions import guess_better
from results.formats.values.name_kinds import Kind, is_metric_name, is_unit_name, name_kind
from results.formats.values.names import is_comparison
from results.formats.values.numerals import is_number
from results.formats.values.outcomes import is_outcome
from results.formats.values.stated_directions import ARROWS, direction_in_cell, stated_better

Located = list[tuple[int | None, Any]]  # values, each with its line where that is known

NO_RECORDS = "the file is JSON, but holds no records of results and is no known tool's output"

_START = re.compile(r"(?>(?:\s++|```\w*|(?:#|//).*)*)(?:\{\s*[\"}]|\[\s*(?:[{\[\]]|\"[^\"\n]*\"\s*[,\]]))")
_BETWEEN = re.compile(r"(?:[\s,]++|```\w*|(?:#|//).*)*")
_WRAPPERS = word_set("dims dimensions values metrics params parameters labels tags results result")
_DEEPEST = 8
# Numbers keep their text, so that version 9.10 stays 9.10.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text))


def read_json(
    text: str, warnings: list[Problem], *, has_names: bool = False
) -> tuple[str, Sheet | list[Record]]:
    """Return the format's name and a sheet, or records for arrays of arrays, which name no header."""
    text = storable_json(text)
    located = _values(text, 0, "")
    format_name = "jsonl" if len(located) > 1 else "json"
    if len(located) == 1 and isinstance(document := located[0][1], dict):
        located = _data_frame(document) or _records_in(document, located[0][0], warnings)
    elif len(located) == 1 and isinstance(document, list):
        is_nested = not has_names and is_grid(document)
        located = [(None, {"value": document})] if is_nested else _values(text, _skip(text, 0) + 1, "]")
    if located and all(isinstance(value, list) for _, value in located):
        lines = [line or 0 for line, _ in located]
        rows = [[_text(cell) or "" for cell in value] for _, value in located]
        return format_name, [
            Record(n, "cells", ", ".join(row), row) for n, row in zip(lines, rows, strict=True) if any(row)
        ]
    if not any(isinstance(value, dict) for _, value in located):
        raise NoResultsError(NO_RECORDS)
    return format_name, _sheet(located, warnings)


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _values(text: str, position: int, closer: str) -> Located:
    located: Located = []
    line, counted_to = 1, 0
    while (position := _skip(text, position)) < len(text) and text[position] != closer:
        line, counted_to = line + text.count("\n", counted_to, position), position
        value, position = decode_at(_DECODER, text, position)
        located.append((line, value))
    return located


def _data_frame(document: dict[str, Any]) -> Located:
    """Read the forms of pandas' `to_json`: `split`, `table` and `columns`."""
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(name, str) for name in names):
        if all(isinstance(row, list) and len(row) == len(names) for row in data):
            return [(None, dict(zip(names, row, strict=True))) for row in data]
    elif document.keys() == {"schema", "data"} and isinstance(data, list) and _is_table(data):
        is_numbered = all(row.get("index") == str(number) for number, row in enumerate(data))
        return [(None, {k: v for k, v in row.items() if k != "index" or not is_numbered}) for row in data]
    columns = list(document.values())
    if len(columns) < 2 or not all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
        return []
    if any(isinstance(cell, dict | list) for column in columns for cell in column.values()):
        return []
    rows = {key: {name: column[key] for name, column in document.items()} for key in columns[0]}
    if all(map(str.isdigit, rows)) and not all(
        is_number(_text(c) or "0") for v in columns for c in v.values()
    ):
        return [(None, row) for row in rows.values()]
    if any(map(is_metric_name, document)) and not any(map(is_metric_name, rows)):
        is_numbered = list(rows) == list(map(str, range(len(rows))))
        return [(None, row if is_numbered else {"": key, **row}) for key, row in rows.items()]
    return []


def _records_in(
    document: dict[str, Any], line: int | None, warnings: list[Problem], depth: int = 0
) -> Located:
    if records := _under_names(document):
        return [(None, row) for row in records]
    tables = {key: value for key, value in document.items() if _is_table(value)}
    named_in = [key for key, value in document.items() if _has_named_records(value)]
    named_in = [key for key in named_in if not _only_compares(document[key])] or named_in
    if not tables and len(named_in) == 1 and not _has_own_results(document):
        tables = {key: _under_names(document[key]) or _named(document[key]) for key in named_in}
    lists = [value for value in document.values() if isinstance(value, list)]
    inner = [value for value in document.values() if isinstance(value, dict)]
    if tables:
        others = dict(_flatten({key: value for key, value in document.items() if key not in tables}))
        shared = {key: cell for key, cell in others.items() if _describes_records(key, cell)}
        shared |= {
            key: ARROWS[better].strip()
            for key, cell in others.items()
            if name_kind(key) is Kind.NOTE and (better := stated_better(str(cell)))
        }
        if left_out := [key for key in others if key not in shared]:
            warnings.append(Problem(f"left out what stands beside the records: {quoted(left_out)}"))
        check_width(len(shared), sum(map(len, tables.values())))
        named = len(tables) > 1
        return [
            (None, {**({"": key} if named else {}), **shared, **row})
            for key, rows in tables.items()
            for row in rows
        ]
    if (
        len(lists) == len(document) > 1
        and len(set(map(len, lists))) == 1
        and not all(is_number(_text(v[0]) or "") for v in lists if v)
    ):
        return [(None, dict(zip(document, row, strict=True))) for row in zip(*lists, strict=True)]
    if len(inner) == 1 and depth < _DEEPEST and any(map(_is_table, inner[0].values())):
        return _records_in(
            {key: value for key, value in document.items() if value is not inner[0]} | inner[0],
            line,
            warnings,
            depth + 1,
        )
    if len(inner) == len(document) > 1 and set(inner[0]).intersection(*inner):
        return [(None, row) for row in _named(document)]
    if any(
        is_metric_name(key) or guess_better(key, None) != "none" or is_grid(cell)
        for key, cell in _flatten(document)
        if isinstance(cell, list) or is_number(cell or "")
    ):
        return [(line, document)]
    raise NoResultsError(NO_RECORDS)


def _describes_records(key: str, cell: Any) -> bool:
    is_stated = isinstance(cell, str) and (
        is_unit_name(key) or is_outcome(key, [cell]) or direction_in_cell(key, cell)
    )
    return bool(is_stated) or name_kind(key) in (Kind.LABEL, Kind.COUNT, Kind.STAMP)


def _has_named_records(value: Any) -> bool:
    """Return whether it is like `{"read": {"mean": 1}, "write": {"mean": 2}}`, at any depth."""
    if not _is_level(value):
        return False
    return bool(_under_names(value)) or (len(value) > 1 and _share_a_metric([*value.values()]))


def _only_compares(records: dict[str, Any]) -> bool:
    return all(is_comparison(key) for key, _ in _flatten(records))


def _has_own_results(document: dict[str, Any]) -> bool:
    return any(
        is_grid(cell) or (name_kind(key) is Kind.MEASURE and not isinstance(cell, dict))
        for key, cell in document.items()
    )


def _is_level(value: Any) -> bool:
    """Return whether its keys are names that a user gave, each of an object."""
    if not isinstance(value, dict) or not value or not all(isinstance(each, dict) for each in value.values()):
        return False
    return sum(is_metric_name(key) or key.lower() in _WRAPPERS for key in value) * 2 < len(value)


def _share_a_metric(records: list[dict[str, Any]]) -> bool:
    measured = [
        {key for key, cell in _flatten(record) if is_metric_name(key)} for record in records if record
    ]
    return bool(measured and set.intersection(*measured))


def _named(document: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"": key, **row} for key, row in document.items()]


def _under_names(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the records under two or more levels of names. The innermost names are tests."""
    found: list[tuple[list[str], dict[str, Any]]] = [([], document)]
    depth = 0
    while depth < _DEEPEST and found and all(_is_level(value) for _, value in found):
        found = [([*names, key], each) for names, value in found for key, each in value.items() if each]
        depth += 1
    if depth < 2 or len(found) < 2 or not _share_a_metric([record for _, record in found]):
        return []
    taken = {name_key(key) for _, record in found for key in record}
    free = (name for name in chain(("test", "config"), map("label-{}".format, count(1))) if name not in taken)
    test, *outer = islice(free, depth)
    return [dict(zip([*outer, test], names, strict=True)) | record for names, record in found]


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _text(value: Any) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return value.strip() if isinstance(value, str) else None


def _flatten(record: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            is_wrapper = not prefix and key.lower() in _WRAPPERS and not value.keys() & record.keys()
            yield from _flatten(value, "" if is_wrapper else f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", value if isinstance(value, list) else _text(value)


def _sheet(located: Located, warnings: list[Problem]) -> Sheet:
    headers: dict[str, str] = {}
    keys: dict[str, str] = {}
    rows: list[dict[str, str | None]] = []
    lines: list[int | None] = []
    left_out: dict[str, None] = {}
    own_rows: list[int] = []
    for line, record in located:
        if not isinstance(record, dict):
            raise InputError(Problem("this is not a record, as the others are", line))
        row = {}
        for header, cell in _flatten(record):
            key = keys.get(header) or keys.setdefault(header, name_key(header))
            if key in row:
                raise InputError(Problem(f"the record has two fields named `{header}`", line, header))
            headers.setdefault(key, header)
            row[key] = cell
        if positions := by_position(row, left_out):
            own_rows.append(len(rows))
        for each in positions or by_item(row, left_out):
            rows.append(each)
            lines.append(line)
        check_width(len(headers), len(rows))
        check_irregular(len(rows))
    if left_out:
        warnings.append(Problem(f"left out lists that are not repeats of a number: {quoted(left_out)}"))
    present = dict.fromkeys(key for row in rows for key in row)
    check_text(sum(len(cell) for row in rows for cell in row.values() if cell))
    cells = [text_series([row.get(key) for row in rows]) for key in present]
    sheet = new_sheet([headers.get(key, key) for key in present], cells, line_series(lines), None)
    if own_rows:
        mark_positions(sheet, rows, own_rows)
    elif len(rows) == 1:
        for column in sheet.columns:
            column.written_in = pl.Series([True])
    return sheet
