"""Text whose columns are set apart by spaces. Labels may hold spaces too, so several splits are tried."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from results.formats.tables.split.fitness import fitness, paragraphs, usual_width
from results.formats.tables.split.headers import known_names
from results.formats.tables.split.records import Record, line_kind, record_of
from results.formats.values.numerals import is_missing, is_number
from results.formats.values.units import canonical_unit

Splitter = Callable[[str], list[str]]
Method = Callable[[list[Record]], Splitter]

_GAP = re.compile(r"\s{2,}|\t")
_GROUPED = re.compile(r"(?<![\w.,])\d{1,3}(?:[\xa0\u202f]\d{3})+(?!\d)\S*|\"[^\"]*\"(?!\S)|\S+")
_RULED_COLUMNS = re.compile(r" *[-=]+(?: +[-=]+)+")
_UNSPLIT = re.compile(r"\s\s|\t|\d \d")
_BRIDGED = re.compile(r"\d {2,}\d")
_SAMPLED_LINES = 200
_WIDEST_ALIGNED_LINE = 2000


def split_aligned(lines: list[str]) -> list[Record]:
    unsplit = [Record(number, *line_kind(line.rstrip())) for number, line in enumerate(lines, 1)]
    sample = unsplit[:_SAMPLED_LINES]
    return _split(unsplit, max(_METHODS, key=lambda method: fitness(_split(sample, method)).score))


def has_gaps(text: str) -> bool:
    return bool(_GAP.search(text.strip()))


def _split(unsplit: list[Record], method: Method) -> list[Record]:
    records: list[Record] = []
    widths: set[int] = set()
    uses_gaps = False
    for paragraph in paragraphs(unsplit):
        split = _at_rule(paragraph) or method(paragraph)
        rows = [
            r if r.kind == "rule" else record_of(r.line, r.kind, r.text, split(r.text)) for r in paragraph
        ]
        width = usual_width(rows)
        if sum(len(row.cells) == width for row in rows) > 1 or any(has_gaps(row.text) for row in rows):
            widths.add(width)
        gapped = next((row for row in rows if row.has_number and has_gaps(row.text)), None)
        uses_gaps |= gapped is not None
        started = False
        for row in rows:
            is_footnote = len(rows) == 1 and uses_gaps and not has_gaps(row.text)
            fits = len(row.cells) == width and width in widths and not is_footnote
            if row.kind != "rule" and not fits and not row.has_number:
                row = _as_header(row, width or max(widths, default=0))
            if gapped and not row.has_number and _is_sentence(row, gapped):
                row = replace(row, cells=[row.text.strip()])
            elif (
                row.kind == "cells"
                and row.has_number
                and not (fits or started or has_gaps(row.text) or row.numbers[0])
            ):
                row = replace(row, cells=[row.text])  # a title such as `Run 2`
            started |= fits
            records.append(row)
        records.append(Record(paragraph[-1].line + 1, "blank"))
    return records


def _is_sentence(record: Record, row: Record) -> bool:
    """Return whether the words neither line up with a row's columns nor are known names."""
    if len(record.cells) < 2 or has_gaps(record.text) or known_names(record) * 2 >= len(record.cells):
        return False
    return len(record.text.strip()) * 4 < len(row.text.strip()) * 3


def _as_header(record: Record, width: int) -> Record:
    """Split a line of words in whichever way gives the rows' width, or one cell less."""
    for wanted in (width, width - 1):
        for cells in (at_gaps(record.text), _at_spaces(record.text), with_units(record.text)):
            if len(cells) == wanted:
                return replace(record, cells=cells)
    return replace(record, cells=at_gaps(record.text))


def at_gaps(text: str) -> list[str]:
    return _GAP.split(text.strip())


def _at_spaces(text: str) -> list[str]:
    return [
        cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
        for cell in _GROUPED.findall(text)
    ]


def with_units(text: str) -> list[str]:
    """Split at every space, except within `12 ms`, `12 ± 1` and `time (ms)`."""
    cells: list[str] = []
    for word in _at_spaces(text):
        follows_number = bool(cells) and is_number(cells[-1])
        is_unit = canonical_unit(word.strip("()[]")) and (follows_number or word[0] in "([")
        if cells and (is_unit or (follows_number and word.startswith("±")) or cells[-1].endswith("±")):
            cells[-1] += f" {word}"
        else:
            cells.append(word)
    return cells


def around_numbers(text: str) -> list[str]:
    """Split so that each number is a cell, and the words between are one."""
    cells: list[str] = []
    for part in at_gaps(text):
        in_label = False
        for word in with_units(part):
            is_word = not (is_number(word) or is_missing(word))
            if in_label and is_word:
                cells[-1] += f" {word}"
            else:
                cells.append(word)
            in_label = is_word
    return cells


def _at_gutters(paragraph: list[Record]) -> Splitter:
    """Split where every line has two spaces. This alone can tell which cell is empty."""
    lines = [r.text for r in paragraph if r.kind == "cells" and has_gaps(r.text)]
    widest = max(map(len, lines), default=0)
    if len(lines) < 2 or widest > _WIDEST_ALIGNED_LINE or any("\t" in line for line in lines):
        return at_gaps
    ink = bytearray(b" " * widest)
    for line in lines:
        for word in re.finditer(r"\S+", line):
            ink[word.start() : word.end()] = b"x" * len(word[0])
    edges = [0, *(gutter.end() for gutter in re.finditer(rb"(?<=x)  +", ink)), widest]
    if any(_BRIDGED.search(lines[-1][start:end]) for start, end in pairwise(edges)):
        return at_gaps  # a group's name stands over a gutter
    return lambda text: (
        [text[start:end].strip() for start, end in pairwise(edges)] if has_gaps(text) else [text.strip()]
    )


def _at_rule(paragraph: list[Record]) -> Splitter | None:
    """Split where the rule under the header has gaps, if every row has them too."""
    rule = next((r for r in paragraph[1:] if r.kind == "rule" and _RULED_COLUMNS.fullmatch(r.text)), None)
    if not rule or len(rule.text) > _WIDEST_ALIGNED_LINE:
        return None
    edges = [0, *(gap.end() - 1 for gap in re.finditer(r"(?<=\S) +", rule.text))]

    def ruled(text: str) -> list[str] | None:
        cells = [text[start:end].strip() for start, end in pairwise([*edges, len(text)])]
        is_split = not any(text[edge : edge + 1].strip() for edge in edges[1:])
        return cells if is_split and not any(map(_UNSPLIT.search, cells)) else None

    if not all(ruled(r.text) for r in paragraph if r.kind == "cells" and r.line >= rule.line - 1):
        return None
    return lambda text: ruled(text) or at_gaps(text)


_METHODS: tuple[Method, ...] = (
    lambda _: at_gaps,
    _at_gutters,
    lambda _: around_numbers,
    lambda _: with_units,
    lambda _: _at_spaces,
)
