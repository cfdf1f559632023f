"""A rectangle of text with named columns: what every dialect is read into."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from typing import get_args

import polars as pl

from results.formats.column_hints import Role
from results.formats.limits import limits
from results.formats.memory_budget import reserve
from results.formats.problems import InputError, Problem, TooLargeError
from results.formats.rows import name_key
from results.formats.text import excerpt
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import split_unit, tidy_name, unit_in_name
from results.formats.values.numerals import is_missing, is_number

BYTES_PER_CELL = 4  # of a typical CSV file
LABEL = "test"

_SAMPLED_CELLS = 200
_PANDAS_UNNAMED = re.compile(r"Unnamed: \d+")
_DEFUSED = r"^'('*[=+\-@])"  # how an export keeps a spreadsheet from running text as a formula


@dataclass(eq=False)
class Column:
    header: str  # as written
    name: str
    cells: pl.Series
    lines: pl.Series
    unit: str | None = None
    role: Role | None = None
    is_named: bool = True  # by the file or the user, and not by default
    in_legend: bool = False
    is_marked: bool = False  # the header states the role, as in `date [note]`
    is_chosen: bool = False  # the user gave the role, now or for an earlier upload
    origins: pl.Series | None = None  # for stacked columns, the header that each cell stood under
    written_in: pl.Series | None = None  # for a value that is stated once, the rows that are no copies

    _found: dict[str, tuple[pl.Series, pl.Series]] = field(default_factory=dict, init=False)

    @property
    def keys(self) -> tuple[str, str]:
        return name_key(self.name), name_key(self.header)

    @cached_property
    def kind(self) -> Kind:
        return name_kind(self.header) if self.is_named and not self.in_legend else Kind.UNKNOWN

    @cached_property
    def sample(self) -> list[str]:
        """Return cells from all over the column, without the missing ones."""
        cells = self.cells.drop_nulls()
        step = len(cells) // _SAMPLED_CELLS + 1
        return [
            cell for cell in cells.gather_every(step).to_list() if cell[:1].isdigit() or not is_missing(cell)
        ]

    @cached_property
    def numbers(self) -> int:
        return sum(map(is_number, self.sample))

    @property
    def distinct(self) -> pl.Series:
        return self._once("distinct", lambda: self.cells.unique(maintain_order=True).drop_nulls())

    @property
    def floats(self) -> pl.Series:
        """Return the plain numbers, with null for any other cell."""
        return self._once("floats", lambda: self.cells.cast(pl.Float64, strict=False))

    @property
    def texts(self) -> pl.Series:
        """Return the distinct cells that are no plain, finite numbers."""
        return self._once("texts", self._texts)

    def _texts(self) -> pl.Series:
        if self.floats.null_count() == self.cells.null_count() and isfinite(self.floats.sum()):
            return self.cells.clear()
        return self.cells.filter(~self.floats.is_finite().fill_null(False)).unique().drop_nulls()

    def _once(self, name: str, find: Callable[[], pl.Series]) -> pl.Series:
        """Find something in a long column once, and again when it has been given other cells."""
        if name not in self._found or self._found[name][0] is not self.cells:
            self._found[name] = self.cells, find()
        return self._found[name][1]


@dataclass
class Sheet:
    columns: list[Column]
    lines: pl.Series
    header_line: int | None = None
    captions: list[str] = field(default_factory=list)
    spelled_keys: set[str] = field(default_factory=set)  # of columns that were folded into others
    titles: Column | None = None  # the one of `columns` that holds block titles or worksheet names
    title_line: int | None = None
    has_fields: bool = False  # each row was a record of `key: value` lines
    own_rows: pl.Series | None = None  # those that are there only for metrics that are stated once

    def find(self, name: str | None) -> Column | None:
        return next((column for column in self.columns if name and name_key(name) in column.keys), None)

    def with_role(self, *roles: Role | None) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def free_name(self, *names: str) -> str:
        numbered = (f"{names[0]}-{number}" for number in range(2, len(self.columns) + 3))
        return next(name for name in (*names, *numbered) if not self.find(name))


def check_width(columns: int, rows: int = 1) -> None:
    """Check the limits and reserve memory, before a table of this size is built."""
    most = limits()
    if columns > most.columns:
        raise TooLargeError(f"the table has {columns:,} columns, over the limit of {most.columns:,}")
    if columns * rows > most.file_cells:
        raise TooLargeError(f"the table has {columns * rows:,} cells, over the limit of {most.file_cells:,}")
    reserve(columns * rows * BYTES_PER_CELL)


def check_text(characters: int) -> None:
    """Refuse too much text: a title or a label is copied to many rows."""
    if characters > (most := limits().file_bytes):
        raise TooLargeError(f"written out in full, the table is over the limit of {most:,} characters")


def text_series(cells: Sequence[str | None]) -> pl.Series:
    check_text(sum(map(len, filter(None, cells))))
    return pl.Series([cell or None for cell in cells], dtype=pl.String)


def line_series(lines: Sequence[int | None]) -> pl.Series:
    return pl.Series(lines, dtype=pl.UInt32)


def new_sheet(
    headers: Sequence[str], cells: Sequence[pl.Series], lines: pl.Series, header_line: int | None
) -> Sheet:
    """Return a sheet of named columns. Those with neither a header nor a cell are dropped."""
    check_width(len(headers), len(lines))
    columns = [
        _column(header.strip(), column, lines)
        for header, column in zip(headers, cells, strict=True)
        if header.strip() or column.count()
    ]
    name_columns([column for column in columns if column.is_named], header_line)
    return Sheet(columns, lines, header_line)


def _column(header: str, cells: pl.Series, lines: pl.Series) -> Column:
    for role in get_args(Role):
        if header.endswith(mark := role_mark(role)):
            return Column(_tidy(header.removesuffix(mark)), "", cells, lines, role=role, is_marked=True)
    header = "" if _PANDAS_UNNAMED.fullmatch(header) else header
    return Column(_tidy(header), "", cells, lines, is_named=bool(header))


def role_mark(role: Role) -> str:
    return f" [{role}]"


def name_columns(columns: list[Column], header_line: int | None) -> None:
    # In `qps (min)` beside `qps (max)`, the brackets are part of the name.
    stems = Counter(name_key(re.split(r"[(\[]", split_unit(column.header)[0])[0]) for column in columns)
    for column in columns:
        name, unit = split_unit(column.header)
        if unit and stems[name_key(name)] > 1:
            name, unit = column.header, None if unit == "min" else unit
        column.name, column.unit = tidy_name(name), unit or unit_in_name(name)
    seen: set[str] = set()
    for column in columns:
        if name_key(column.name) in seen:
            message = (
                f"two columns are named {excerpt(column.header)}; rename one, or give names in `columns`"
            )
            raise InputError(Problem(message, header_line, column.name))
        seen.add(name_key(column.name))


def _tidy(text: str) -> str:
    return re.sub(_DEFUSED, r"\1", unicodedata.normalize("NFC", text).replace("\xa0", " "))


def tidy_text(column: Column) -> pl.Series:
    """Return its text in one Unicode form, and without an export's guard against formulas."""
    cells, distinct = column.cells, column.distinct
    spellings = distinct.filter(distinct.str.contains(r"^'|[^\x00-\x7f]")).to_list()
    if not spellings:
        return cells
    return cells.replace({cell: _tidy(cell) for cell in spellings})
