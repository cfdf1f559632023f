"""A file of nothing but numbers, one a line or all in one line. They are repeats."""

import re
from pathlib import PurePosixPath

from results.formats.memory_budget import admit_irregular
from results.formats.problems import NoResultsError
from results.formats.sheet import Sheet, line_series, new_sheet, text_series
from results.formats.source import Source
from results.formats.tables.split.aligned import with_units
from results.formats.values import stamps
from results.formats.values.numerals import is_missing, is_number, parse_numeral
from results.formats.values.outcomes import is_outcome
from results.formats.values.units import conversion_factor

_START = re.compile(r"\s*+\[?[-+]?\.?\d")
_MAY_BE_TWO = re.compile(r"\d[ ,]\d[\d ,.]*$")  # `1,500` and `8 120` may be rows
_ONE_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+,\d\d?")
_WITH_COMMA = re.compile(r"\d+,\d+")
_SAMPLED_LINES = 40
_ALIKE = 4  # numbers in one line that are further apart are likelier columns


def read_bare_numbers(source: Source) -> Sheet | None:
    if not _START.match(source.head):
        return None
    head = source.head.strip().split("\n")[:_SAMPLED_LINES]
    # `1,05` and `0,7` are no rows of two numbers.
    has_commas = all(map(_WITH_COMMA.fullmatch, head)) and any(",0" in line[:-1] for line in head)
    has_commas |= all(re.fullmatch(r"0,\d+", line) for line in head)
    is_one_number = is_number if has_commas else _is_one_number
    if len(head) > 1 and not all(map(is_one_number, head[:-1])):
        return None
    admit_irregular(source.text)
    cells = [(number, line.strip()) for number, line in enumerate(source.lines, 1) if line.strip()]
    if len(cells) == 1:
        [(number, line)] = cells
        cells = [(number, cell) for cell in _alike_numbers(line.removeprefix("[").removesuffix("]"))]
    elif not all(is_one_number(cell) for _, cell in cells):
        return None
    if not cells:
        return None
    lines, texts = zip(*cells, strict=True)
    if len(texts) == 1:
        _check_is_measurement(PurePosixPath(source.name), texts[0])
    return new_sheet([""], [text_series(texts)], line_series(lines), None)


def _is_one_number(text: str) -> bool:
    return is_missing(text.strip()) or (is_number(text.strip()) and not _MAY_BE_TWO.search(text))


def _alike_numbers(line: str) -> list[str]:
    """Return the line's cells, if they are numbers of about one size."""
    if _is_one_number(line) or _ONE_NUMBER.fullmatch(line):
        return [line]
    separator = next((mark for mark in (";", "\t", ", ") if mark in line), None if " " in line else ",")
    cells = [
        cell.strip() for cell in (line.split(separator) if separator else with_units(line)) if cell.strip()
    ]
    numerals = [parse_numeral(cell) for cell in cells if not is_missing(cell)]
    unit = numerals[0].unit if numerals and numerals[0] else None
    sizes = sorted(
        each.likeliest * factor
        for each in numerals
        if each and (factor := conversion_factor(each.unit or "", unit or ""))
    )
    # A few slow repeats are no reason to doubt.
    is_alike = len(sizes) == len(numerals) > 0 and sizes[-1 - len(sizes) // 5] <= _ALIKE * sizes[0]
    return cells if is_alike else []


def _check_is_measurement(path: PurePosixPath, cell: str) -> None:
    for name in (path.stem, path.suffix[1:], "time"):
        if stamps.are_epochs(name, None, [cell]):
            raise NoResultsError("the file holds only what looks like a time since 1970")
        if stamps.are_run_ids(name, [cell]) or is_outcome(name, [cell]) or name.lower() == "version":
            raise NoResultsError(f"by its name, the file holds `{name}` and no measurement")
