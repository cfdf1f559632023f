"""A tool's own CSV: a known header, perhaps after a preamble, perhaps repeated."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from results.formats.problems import InputError, Problem
from results.formats.source import Source
from results.formats.tools._last_line import MAY_BE_CUT
from results.formats.tools._skips import Skips
from results.formats.values.numerals import MISSING

DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"{DECIMAL}|[-+]?(?:inf|infinity)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?[\d.]{0,40},\d{1,40}(?:[eE][-+]?\d{1,3})?%?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3}){1,9}(?:,\d{1,40})?")
_OPEN_NUMBER = re.compile(r"[-+]?[\d.,]{1,40}(?:[eE][-+]?\d{0,3})?")
_HAS_CELLS = r"(?=[^,;\t|\n]*+.)"  # rules most lines out at once


@dataclass(frozen=True)
class Record:
    line: int
    header: list[str]
    fields: list[str]
    separator: str

    @cached_property
    def cells(self) -> dict[str, str]:
        return dict(zip(self.header, self.fields, strict=True))

    def text(self, column: str) -> str:
        text = self.cells[column]
        return with_point(text, self.fields) if self.separator == ";" else text

    def added(self, own: str) -> dict[str, str | None]:
        """Return the cells of the columns whose names do not match `own`: someone added them."""
        return {
            name: text or None for name, text in self.cells.items() if not re.fullmatch(f"(?i){own}|", name)
        }

    def number(self, column: str) -> float | None:
        return cell_number(self.text(column), self.line, column)


def with_point(cell: str, row: list[str]) -> str:
    """Respell a number that stands between semicolons. In a row with decimal commas, `1.500` is 1500."""
    if _GROUPED.fullmatch(cell) and any(map(_DECIMAL_COMMA.fullmatch, row)):
        cell = cell.replace(".", "")
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell


def header_with(*cells: str) -> re.Pattern[str]:
    """Match a header that has each of these cells, in any order and among others."""
    each = "".join(
        rf'(?=(?:.{{0,2000}}?[,;\t|])?[ "]{{0,9}}(?:{cell})[ "]{{0,9}}(?:[,;\t|]|$))' for cell in cells
    )
    return re.compile(rf"^{_HAS_CELLS}{each}[^,;\t|\n]*([,;\t|]).*", re.MULTILINE | re.IGNORECASE)


def own_header(*cells: str) -> re.Pattern[str]:
    """Match a CSV's header with these cells. With a column put in front, it is someone's own table."""
    widened = rf'.{{0,2000}}?[,;\t][ "]{{0,9}}{cells[0]}[ ",;\t]{{1,9}}(?:{cells[1]})\b'
    return re.compile(
        rf"^{_HAS_CELLS}(?![\[{{]|.*\||{widened}){header_with(*cells).pattern}", re.MULTILINE | re.IGNORECASE
    )


def records(
    source: Source,
    header_line: re.Pattern[str],
    skips: Skips,
    may_be_short: Callable[[list[str]], bool] | None = None,
    spellings: Iterable[str] = (),
    *,
    drops_cut_number: bool = True,
) -> Iterator[Record]:
    """Yield the rows under each header. The pattern's first group is the separator."""
    above = ""
    spelled = {name.lower(): name for name in spellings}
    starts = [
        (index, found[1]) for index, line in enumerate(source.lines) if (found := header_line.match(line))
    ]
    ends = [index for index, _ in starts[1:]] + [len(source.lines)]
    for (start, separator), end in zip(starts, ends, strict=False):
        lines = (f"{line}\n" for line in source.lines[start:end])
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        line = start + 1
        try:
            header = [spelled.get(name.strip().lower(), name.strip()) for name in next(rows)]
            line = start + rows.line_num + 1
            for fields in rows:
                fields = (
                    [field.strip() for field in fields] if any(field.strip(" -") for field in fields) else []
                )
                if may_be_short and may_be_short(fields):
                    fields += [""] * (len(header) - len(fields))
                if len(fields) == len(header):
                    if (
                        drops_cut_number
                        and line == len(source.lines)
                        and _may_be_cut(source, fields[-1], above)
                    ):
                        skips.add(MAY_BE_CUT, line)
                        fields[-1] = ""
                    above = fields[-1]
                    yield Record(line, header, fields, separator)
                elif start + rows.line_num > line and start + rows.line_num < len(source.lines):
                    raise InputError(Problem("a quotation mark is not closed on this line", line))
                elif "".join(fields).strip():
                    skips.add(f"skipped a line that does not have the header's {len(header)} fields", line)
                line = start + rows.line_num + 1
        except csv.Error as error:
            raise InputError(Problem(f"the CSV is broken: {error}", line)) from error


def _may_be_cut(source: Source, cell: str, above: str) -> bool:
    """Return whether the file stops in a number that does not have the decimals of the one above."""
    own, usual = (len(text.replace(",", ".").partition(".")[2]) for text in (cell, above))
    return source.lines[-1].endswith(cell) and bool(_OPEN_NUMBER.fullmatch(cell)) and not 0 < own == usual


def cell_number(text: str, line: int, column: str) -> float | None:
    text = text.strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():  # as most are
        return float(text)
    if not text or text.lower() in MISSING:
        return None
    if not _NUMBER.fullmatch(text):
        raise InputError(Problem(f"`{text[:40]}` is not a number", line, column))
    return float(text)
