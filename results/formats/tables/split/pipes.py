"""Markdown tables, `+---+` tables and their box-drawn kin."""

import html
import re
from itertools import groupby

from results.formats.tables.split.records import Record, is_fence, is_rule, line_kind

_BARS = "|│┃║┆"
_BAR = re.compile(rf"(?<!\\)[{_BARS}]")
_TABLE_RULE = re.compile(r"[|+\u2502-\u254f\u2551-\u257f]")
_HEADING = re.compile(r"#{1,6} ")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_WRAPPED = re.compile(r'(\*\*|[`*]|"(?=[^"]+"$))([^*`]+)\1')
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# DuckDB and polars print these under the names.
_DATA_TYPE = re.compile(
    r"[iuf](?:8|16|32|64|128)|u?int\d{1,3}|str|cat|enum|bool(?:ean)?|varchar|double|float|date"
    r"|(?:decimal|datetime|duration|timestamp).{0,20}"
)
_ENTITY = re.compile(r"&#?\w{1,8};")


def has_drawn_table(lines: list[str]) -> bool:
    """Return whether there is a row between bars, or one with bars next to a rule that has joints."""
    if not any(map("".join(lines).__contains__, _BARS)):
        return False
    for index, line in enumerate(lines):
        if _BAR.search(line) and not is_rule(line):
            neighbours = lines[max(index - 1, 0) : index] + lines[index + 1 : index + 2]
            if any(_is_table_rule(other) or (_is_framed(line) and _is_framed(other)) for other in neighbours):
                return True
    return False


def has_bar(line: str) -> bool:
    return bool(_BAR.search(line))


def split_drawn_row(line: str) -> list[str]:
    cells = [_plain(cell) for cell in _BAR.split(line.strip())]
    return cells[1:-1] if _is_framed(line) else cells


def page_without_fences(text: str) -> str | None:
    """Return the text outside code fences, if there are fences and that text has a table of numbers."""
    if "```" not in text and "~~~" not in text:
        return None
    lines = text.split("\n")
    fenced = _fenced_remarks(lines)
    outside = [line for number, line in enumerate(lines, 1) if number not in fenced]
    if not fenced or not has_drawn_table(outside):
        return None
    return "\n".join(outside) if sum(record.has_number for record in split_pipes(outside)) > 1 else None


def split_pipes(lines: list[str]) -> list[Record]:
    records: list[Record] = []
    fenced = _fenced_remarks(lines)
    numbered = [(number, "" if number in fenced else line) for number, line in enumerate(lines, 1)]
    for in_table, group in groupby(
        numbered, lambda item: bool(_BAR.search(item[1])) or _is_table_rule(item[1])
    ):
        run = list(group)
        if in_table and (len(run) > 1 or _is_framed(run[0][1])):
            records += _table(run)
        else:
            records += [_outside(number, line) for number, line in run]
    return records


def _is_table_rule(line: str) -> bool:
    return is_rule(line) and bool(_TABLE_RULE.search(line)) and not _is_row_of_dashes(line)


def _is_row_of_dashes(line: str) -> bool:
    return " - " in line and "--" not in line


def _is_framed(line: str) -> bool:
    line = line.strip()
    return len(line) > 2 and bool(_BAR.match(line) and _BAR.match(line, len(line) - 1))


def _fenced_remarks(lines: list[str]) -> set[int]:
    """Return the lines of code fences that hold no table."""
    fences = [index for index, line in enumerate(lines) if is_fence(line)]
    spans = zip(fences[::2], fences[1::2], strict=False)
    return {
        n for start, end in spans if not has_drawn_table(lines[start:end]) for n in range(start + 1, end + 2)
    }


def _outside(number: int, line: str) -> Record:
    if _HEADING.match(line):
        return Record(number, "heading", line.strip())
    kind, text = line_kind(line)
    return Record(number, "blank") if kind in ("blank", "rule") else Record(number, "text", _plain(text))


def _table(run: list[tuple[int, str]]) -> list[Record]:
    rows = [(number, line.strip()) for number, line in run if not is_rule(line)]
    framed = any(_BAR.match(line) for _, line in rows[:1]) and all(_BAR.match(line) for _, line in rows[:3])
    rules = {number for number, line in run if is_rule(line)}
    records: list[Record] = []
    for number, line in rows:
        cells = _BAR.split(line)
        cells = [_plain(cell) for cell in (cells[1:] if framed and not cells[0] else cells)]
        if _is_framed(line) and framed:
            cells.pop()
        if len(records) == 1 and all(map(_DATA_TYPE.fullmatch, cells)):
            records[0].is_header = True
        elif any(cells):
            records.append(Record(number, "cells", line, cells))
    if len(records) > 1 and len(records[0].cells) == 1 < len(records[1].cells):
        records[0] = Record(records[0].line, "text", records[0].cells[0])  # a title inside the frame
    first = next((record for record in records if record.kind == "cells"), None)
    if first and first.line + 1 in rules and (len(records) > 1 or len(rules) == 1):
        first.is_header = True
    return records


def _plain(cell: str) -> str:
    cell = _LINK.sub(r"\1", cell.strip())
    while wrapped := _WRAPPED.fullmatch(cell):
        cell = wrapped[2]
    cell = _ENTITY.sub(lambda entity: html.unescape(entity[0]), re.sub(r"<br ?/?>", " ", cell))
    return _ESCAPE.sub(r"\1", cell).strip()
