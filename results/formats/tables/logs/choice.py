"""Decides when a file is read as a log. A plain table comes first, and a damaged one stays an error."""

from dataclasses import dataclass, field, replace

from results.formats.memory_budget import admit_irregular
from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem, TooLargeError
from results.formats.sheet import Sheet
from results.formats.source import HEAD_CHARACTERS, Source
from results.formats.tables.logs.embedded import Embedded, find_tables
from results.formats.tables.logs.fields import TIMED
from results.formats.tables.logs.prefixes import without_prefix
from results.formats.tables.logs.records import is_mostly_fields, read_records
from results.formats.tables.split.aligned import has_gaps
from results.formats.tables.split.dialects import ALIGNED, NO_TABLE
from results.formats.tables.split.pairs import read_pairs
from results.formats.tables.split.records import Dialect, line_kind
from results.formats.tables.structure.blocks import gather_sheets
from results.formats.tables.structure.layout import find_layout
from results.formats.values.name_kinds import Kind
from results.formats.values.numerals import is_number
from results.formats.values.stamps import names_start_or_end

_SAMPLED_LINES = 200


@dataclass
class Found:
    dialect: Dialect
    sheets: list[Sheet]
    warnings: list[Problem] = field(default_factory=list)


def instead_of_table(source: Source, options: ReadOptions) -> Found | None:
    """Read a file that starts mostly with `key: value` lines or a logger's, or that `time` wrote to."""
    head = _written_head(source)
    has_prefix = [without_prefix(line) != line for line in head]
    is_logged = any(has_prefix[:1]) and sum(has_prefix) * 2 > len(head)
    is_timed = any(map(TIMED.search, (source.head, source.text[-HEAD_CHARACTERS:])))
    if not (is_logged or is_timed or is_mostly_fields(head)) or not _admitted(source):
        return None
    if found := _tables(source, options):
        return found
    found = _records(source)
    if found and _names_tests(found.sheets[0]) and read_pairs(source.head, source.text, []):
        return None
    return found


def _written_head(source: Source) -> list[str]:
    return [line for line in source.head.split("\n")[:_SAMPLED_LINES] if line_kind(line)[0] == "cells"]


def _names_tests(sheet: Sheet) -> bool:
    """Return whether the keys may be tests, as in `read: 120 ops/s`."""
    return all(
        column.numbers and column.kind is not Kind.COUNT and not names_start_or_end(column.name)
        for column in sheet.columns
    )


def better_than(found: Found, source: Source, options: ReadOptions) -> Found | None:
    """Return the file's tables of measurements, if other lines were taken for rows."""
    rows = sum(len(sheet.lines) for sheet in found.sheets)
    lines = source.line_count - 1
    is_sound = all(_is_headed(sheet, found.dialect, source) for sheet in found.sheets)
    if (
        (is_sound and rows * 2 >= lines)
        or (len(found.sheets) == 1 and lines - rows < 2)
        or not _admitted(source)
    ):
        return None
    if not (embedded := find_tables(source.lines)):
        return None
    taken = {line for sheet in found.sheets for line in sheet.lines}
    if is_sound and not embedded.lines.isdisjoint(taken):
        return None
    return _gathered(embedded, options)


def _is_headed(sheet: Sheet, dialect: Dialect, source: Source) -> bool:
    if sheet.header_line is None:
        return any(column.in_legend for column in sheet.columns)
    known = sum(column.kind is not Kind.UNKNOWN or is_number(column.header) for column in sheet.columns)
    if dialect != ALIGNED:
        return bool(known) or all(len(column.header.split()) < 3 for column in sheet.columns)
    return known * 2 >= len(sheet.columns) or has_gaps(source.lines[sheet.header_line - 1])


def despite(error: InputError, source: Source, options: ReadOptions) -> Found | None:
    """Read as a log a file that is no table as a whole."""
    if isinstance(error, TooLargeError) or not _admitted(source):
        return None
    has_no_table = isinstance(error, NoResultsError)
    start = find_tables(source.head.split("\n")[:_SAMPLED_LINES])
    if start and start.dialect.is_strict and not has_no_table and _starts_with_header(start):
        return None
    if embedded := find_tables(source.lines):
        is_damaged = not has_no_table and _is_fault_of_table(error.problems[0].line, embedded)
        return None if is_damaged else _gathered(embedded, options)
    if not has_no_table and is_mostly_fields(_written_head(source)) and not _records(source):
        raise NoResultsError(NO_TABLE) from None
    return _records(source) if has_no_table or not _is_mostly_rows(source) else None


def _starts_with_header(embedded: Embedded) -> bool:
    return (
        next(r for r in embedded.records if r.kind == "cells" or not r.text.startswith("#")).kind == "cells"
    )


def _is_fault_of_table(line: int | None, embedded: Embedded) -> bool:
    """Return whether the file is a table with a fault, and not a log whose other lines were misread."""
    header = next(record for record in embedded.records if record.kind == "cells")
    others = {r.line: r.text for r in embedded.records if r.kind == "text" and not r.text.startswith("#")}
    if sum(any(map(str.isdigit, text)) for text in others.values()) > max(len(embedded.lines), 2):
        return False
    text = others.get(line or 0, "")
    is_sentence = ": " in text or (len(text.split()) > len(header.cells) and not has_gaps(text))
    return line is None or (line >= header.line and not is_sentence)


def _is_mostly_rows(source: Source) -> bool:
    """Return whether most lines are little but numbers."""
    lines = [
        line.replace(",", " ").replace(";", " ").replace("|", " ").split()
        for line in source.lines[:_SAMPLED_LINES]
    ]
    rows = [
        cells
        for cells in lines
        if cells and sum(map(is_number, cells)) * 2 >= len(cells) and ":" not in cells[0]
    ]
    return len(rows) * 2 > sum(map(bool, lines))


def _admitted(source: Source) -> bool:
    try:
        admit_irregular(source.text)
    except TooLargeError:
        return False
    return True


def _tables(source: Source, options: ReadOptions) -> Found | None:
    embedded = find_tables(source.lines)
    return _gathered(embedded, options) if embedded else None


def _gathered(embedded: Embedded, options: ReadOptions) -> Found:
    dialect = embedded.dialect
    layout = find_layout(embedded.records, dialect, options)
    labels = [row.cells[0] for block in layout.blocks for row in block.rows]
    if len(set(labels)) == len(labels) and len(layout.blocks) > 1 and not options.title:
        layout.blocks = [replace(block, titles=[]) for block in layout.blocks]  # the labels say enough
    warnings: list[Problem] = []
    return Found(dialect, gather_sheets(layout, dialect, options, warnings), warnings)


def _records(source: Source) -> Found | None:
    warnings: list[Problem] = []
    sheet = read_records(source.lines, warnings)
    return Found(ALIGNED, [sheet], warnings) if sheet else None
