"""Tells how a text table's cells are set apart, or that the text is no table."""

import re
from dataclasses import replace

from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError
from results.formats.tables.split.aligned import has_gaps, split_aligned
from results.formats.tables.split.delimited import split_delimited
from results.formats.tables.split.fitness import Fitness, fitness
from results.formats.tables.split.pipes import has_drawn_table, split_pipes
from results.formats.tables.split.records import Dialect, Record, line_kind
from results.formats.text import word_set
from results.formats.values.name_directions import guess_better
from results.formats.values.name_kinds import Kind, is_metric_name, name_kind
from results.formats.values.names import unit_in_name
from results.formats.values.numerals import is_missing, is_number

ALIGNED = Dialect("text", " ")
DRAWN = Dialect("markdown")
ONE_COLUMN = Dialect("csv", "\n")
HEADER_ALONE = "the file has a header but no rows"
NO_TABLE = (
    "the file is text, but holds no table of numbers and is no known tool's output; "
    "for any other log, give a regular expression as `line`"
)

_SEPARATORS = "\t;,|"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_EXCEL_HINT = re.compile(r'\s*"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_PROSE = word_set("the is are was were we it this that and you with for have has not will be")
_SAMPLED_CHARACTERS = 256 * 1024
_SAMPLED_LINES = (40, 2000)


def without_excel_hint(text: str) -> tuple[str, str | None]:
    """Return the text without a first line such as `sep=;`, and the separator that it names."""
    hint = _EXCEL_HINT.match(text)
    return ("\n" * hint[0].count("\n") + text[hint.end() :], hint[1]) if hint else (text, None)


def find_dialect(text: str, options: ReadOptions, hinted: str | None) -> Dialect:
    lines = text[:_SAMPLED_CHARACTERS].lstrip("\n").split("\n")
    if separator := options.separator or hinted:
        separator = _SEPARATOR_NAMES.get(separator.lower(), separator)
        if len(separator) != 1 or separator in '"\n\r':
            raise InputError(f"`separator` takes one character, `tab` or `space`, not `{separator}`")
        return DRAWN if separator == "|" and has_drawn_table(lines) else _delimited(separator)
    if forced := {"tsv": _delimited("\t"), "text": ALIGNED, "markdown": DRAWN}.get(options.format or ""):
        return forced
    if not options.format and has_drawn_table(lines[: _SAMPLED_LINES[-1]]):
        return DRAWN
    if text.startswith("#!"):
        raise NoResultsError("the file is a script, not a table or a benchmark's output")
    if _is_one_column(lines[: _SAMPLED_LINES[0]], options):
        return ONE_COLUMN
    for count in _SAMPLED_LINES:
        if dialect := _fittest(lines[:count], options):
            return dialect
        if len(lines) <= count:
            break
    return _by_header(lines)


def split(text: str, dialect: Dialect) -> list[Record]:
    if dialect.separator is None:
        return split_pipes(text.split("\n"))
    if dialect == ALIGNED:
        return split_aligned(text.split("\n"))
    return split_delimited(text, "\0" if dialect == ONE_COLUMN else dialect.separator)


def _delimited(separator: str) -> Dialect:
    return ALIGNED if separator == " " else Dialect("tsv" if separator == "\t" else "csv", separator)


def _fittest(lines: list[str], options: ReadOptions) -> Dialect | None:
    text = "\n".join(lines)
    separators = [mark for mark in _SEPARATORS if mark in text and mark != options.decimal]
    best, best_score = None, 0.0
    for dialect in map(_delimited, separators if options.format else [*separators, " "]):
        records = split(text, dialect)
        fit = fitness(records)
        if dialect.separator == "\t" and "\t\t" in text:  # they may only line the columns up
            squeezed = [replace(record, cells=record.filled) for record in records]
            fit = max(fit, fitness(squeezed), key=lambda each: each.score)
        if fit.score > best_score and _is_table(records, fit, dialect):
            best, best_score = dialect, fit.score
            if fit.score >= 3 * (fit.lines - 1):
                break  # a header and nothing but good rows
            if dialect.separator == "\t" and _is_tabs_alone(records):
                break
    return best


def _is_tabs_alone(records: list[Record]) -> bool:
    """Return whether tabs set all cells apart, so that spaces are only ever part of a label."""
    rows = [record for record in records if record.kind == "cells" and record.has_number]
    lone = [record for record in records if record.kind == "cells" and len(record.cells) == 1]
    return len(rows) > len(lone) / 2 and not any(
        has_gaps(cell) for row in (*rows, *lone) for cell in row.cells
    )


def _is_table(records: list[Record], fit: Fitness, dialect: Dialect) -> bool:
    share = fit.rows / fit.lines
    rows = [record for record in records if record.kind == "cells" and record.has_number and record.width > 1]
    if _is_description(rows):
        return False
    if dialect != ALIGNED:
        sentences = sum(", " in row.text and row.text.endswith(".") for row in rows)
        enough = share >= 0.5 or (fit.rows >= 3 and share >= 0.25) or (fit.headed_rows > 0 and share >= 0.1)
        return enough and sentences * 2 <= fit.rows
    if sum(bool(_PROSE.intersection(row.text.lower().split())) for row in rows) * 2 > len(rows):
        return False
    named = any(is_metric_name(cell) for r in records if r.width > 1 and not r.has_number for cell in r.cells)
    if sum(has_gaps(row.text) for row in rows) * 2 > len(rows):
        return (fit.headed_rows > 0 and (named or share >= 0.25)) or (fit.rows > 1 and share >= 0.4)
    # With single spaces, almost any log splits into something, so the evidence must be stronger.
    if named and fit.headed_rows > 0 and share >= 0.3:
        return True
    shapes = {tuple(is_number(cell) or is_missing(cell) for cell in row.cells) for row in rows}
    is_wordy = any(len(row.text.split()) > sum(row.numbers) + 4 for row in rows)
    return fit.rows > 1 and share >= 0.5 and len(shapes) <= 1 + len(rows) // 3 and not is_wordy


def _is_description(rows: list[Record]) -> bool:
    """Return whether the rows are settings such as `name = 5`, and do not name speeds."""
    labels = [
        row.cells[0]
        for row in rows
        if (row.cells[0].endswith((":", "=")) or row.cells[1] in ("=", ":"))
        and sum(is_number(cell) and "." in cell for cell in row.cells) < 2
    ]
    speeds = [
        label
        for label in labels
        if name_kind(label) is Kind.MEASURE and guess_better(label, unit_in_name(label)) != "none"
    ]
    return len(labels) * 2 > len(rows) and len(speeds) * 4 < len(labels)


def _is_one_column(lines: list[str], options: ReadOptions) -> bool:
    cells = [text.strip() for kind, text in map(line_kind, lines) if kind == "cells"]
    if len(cells) < 2 or re.search(r"[,;\t|]|\s\s", cells[0]):
        return False
    rest = [cell for cell in cells[1:] if not is_missing(cell)]
    if any("," in cell or " " in cell for cell in rest):
        return (
            (is_metric_name(cells[0]) or bool(options.decimal))
            and len(cells[0].split()) == 1
            and all(map(is_number, rest))
        )
    return sum(map(is_number, rest)) * 2 > len(rest)


def _by_header(lines: list[str]) -> Dialect:
    """Tell the dialect by its header where no row holds a number, to say what is wrong under it."""
    written = [text for kind, text in map(line_kind, lines) if kind == "cells"]
    for text in written[:5]:
        for separator in [*_SEPARATORS, " "]:
            cells = [cell.strip(' "') for cell in text.split(separator) if cell.strip()]
            if len(cells) < 2 or any(len(cell.split()) > 4 for cell in cells):
                continue
            known = sum(name_kind(cell) is not Kind.UNKNOWN for cell in cells) * 2 > len(cells)
            if text is written[-1] and (
                known or (len(written) == 1 and separator != " " and ", " not in text)
            ):
                raise NoResultsError(HEADER_ALONE)
            if known and separator != " " and any(map(is_metric_name, cells)):
                return _delimited(separator)
    raise NoResultsError(NO_TABLE)
