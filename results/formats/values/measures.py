"""Columns of text as columns of numbers, each in one unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from math import inf

import polars as pl

from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.text import excerpt
from results.formats.values.name_directions import is_time
from results.formats.values.numerals import INFINITE, MISSING, Numeral, parse_clock_duration, parse_numeral
from results.formats.values.outcomes import is_failure_cell
from results.formats.values.units import exact_factor, unit_kind
from results.formats.values.unusable import taken_as_missing

_PLAIN_COMMA = r"^[+-]?[0-9]+,[0-9]+$"
_MAYBE_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_MARK_NAMES = {".": "a decimal point", ",": "a decimal comma"}


@dataclass
class Cells:
    """One metric's cells. A null line means that the file has no such cell, so nothing is missing."""

    name: str
    text: pl.Series
    lines: pl.Series
    unit: str | None = None
    origins: pl.Series | None = None  # the column that each cell stood in, if not in one of this name
    floats: pl.Series | None = None  # `text` cast to numbers, if that has been done


@dataclass
class Measure:
    values: pl.Series  # may be infinite, until the metric's meaning is known
    unit: str | None


@dataclass
class _Parsed:
    """Plain numbers are cast by polars; only the other cells are looked at one by one."""

    cells: Cells
    plain: pl.Series  # null where the cell is not a plain number
    odd: dict[str, Numeral] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)  # a decimal mark, and a cell that proves it
    unsure: str | None = None  # a cell that reads differently under the two marks

    def problem(self, message: str, cell: str) -> Problem:
        row = (self.cells.text == cell).arg_max() or 0
        origin = self.cells.name if self.cells.origins is None else self.cells.origins[row]
        return Problem(message, self.cells.lines[row], origin)


def read_measures(
    columns: Sequence[Cells], options: ReadOptions, separator: str | None, warnings: list[Problem]
) -> list[Measure]:
    """Read each column's numbers. The separator hints at the mark: with `,` it is a point."""
    parsed = [_parse(cells, options) for cells in columns]
    marks = {mark for column in parsed for mark in column.marks}
    measures = []
    for column in parsed:
        mark = _decimal_mark(column, marks, options, separator, warnings)
        measures.append(_measure(column, mark, options))
        _warn_of_sums(column, warnings)
    _warn_of_missing(columns, measures, warnings)
    return measures


def scaled(values: pl.Series, factor: Fraction) -> pl.Series:
    """Multiply, and round to 15 digits, so that 1.08 s is exactly 1080 ms."""
    return values if factor == 1 else (values * float(factor)).round_sig_figs(15)


def _parse(cells: Cells, options: ReadOptions) -> _Parsed:
    text, floats = cells.text, cells.floats
    if options.missing:
        text, floats = text.set(text.is_in(options.missing).fill_null(False), None), None
    column = _Parsed(cells, text.cast(pl.Float64, strict=False) if floats is None else floats.clone())
    if column.plain.null_count() == text.null_count():
        _note_marks(column, text, ".")
        return column
    column.plain = column.plain.set(text.str.contains(INFINITE).fill_null(False), inf)
    _note_marks(column, text.filter(column.plain.is_not_null()), ".")
    with_comma = text.str.contains(_PLAIN_COMMA).fill_null(False)
    if with_comma.any():
        _note_marks(column, text.filter(with_comma), ",")
        column.plain = (
            text.str.replace(",", ".", literal=True)
            .cast(pl.Float64, strict=False)
            .zip_with(with_comma, column.plain)
        )
    for cell in text.filter(column.plain.is_null()).drop_nulls().unique(maintain_order=True):
        if cell.lower() in MISSING or is_failure_cell(cell):
            continue
        if not (numeral := parse_numeral(cell) or parse_clock_duration(cell)):
            message = (
                f"{excerpt(cell)} is not a number, as `{cells.name}` needs; if it stands for no value, "
                "list it in `missing`, and if the column is no metric, name it in `dims` or `notes`"
            )
            raise InputError(column.problem(message, cell))
        column.odd[cell] = numeral
        if len(numeral.readings) == 1:
            column.marks.setdefault(next(iter(numeral.readings)), cell)
        elif numeral.is_ambiguous and "," not in (column.unsure or ""):
            column.unsure = cell
    return column


def _note_marks(column: _Parsed, plain: pl.Series, mark: str) -> None:
    marked = [cell for cell in plain.head(50).to_list() if cell and mark in cell]
    proof = next((cell for cell in marked if not re.search(_MAYBE_THOUSANDS, cell)), None)
    if proof is None:  # the first few nearly always settle it
        every = plain.filter(plain.str.contains(mark, literal=True))
        marked = every.head(1).to_list()
        proof = next(iter(every.filter(~every.str.contains(_MAYBE_THOUSANDS)).head(1)), None)
    if marked:
        column.unsure = marked[0]
    if proof:
        column.marks[mark] = proof


def _decimal_mark(
    column: _Parsed, in_file: set[str], options: ReadOptions, separator: str | None, warnings: list[Problem]
) -> str:
    if options.decimal:
        for mark, cell in column.marks.items():
            if mark != options.decimal:
                message = (
                    f"{excerpt(cell)} is not a number with {_MARK_NAMES[options.decimal]}, as `decimal` asks"
                )
                raise InputError(column.problem(message, cell))
        return options.decimal
    if len(column.marks) > 1:
        point, comma = column.marks["."], column.marks[","]
        message = f"{excerpt(point)} has a decimal point, but {excerpt(comma)} has a decimal comma"
        raise InputError(
            max(column.problem(message, point), column.problem(message, comma), key=lambda p: p.line or 0)
        )
    if column.marks or len(in_file) == 1:
        return next(iter(column.marks or in_file))
    _check_doubt(column, separator, warnings, has_both_marks=bool(in_file))
    return "."


def _check_doubt(
    column: _Parsed, separator: str | None, warnings: list[Problem], *, has_both_marks: bool
) -> None:
    """Refuse a column whose decimal mark nothing settles, unless a point is far the likelier."""
    cell = column.unsure or ""
    if not (numeral := parse_numeral(cell)) or not numeral.is_ambiguous:
        return
    point, comma = (f"{numeral.readings[mark].normalize():f}" for mark in ".,")
    both = f"{excerpt(cell)} is {point} with a decimal point and {comma} with a decimal comma"
    if "," in cell:  # only a time is as often written to three decimals as in thousands
        unit = numeral.unit or column.cells.unit
        is_coarse = is_time(column.cells.name, unit) and unit not in ("ns", "us", "ns/op")
        is_doubtful = is_coarse and not _looks_grouped(column, comma)
    else:
        is_doubtful = _looks_grouped(column, point)
    if separator == ";" or (is_doubtful and separator != ",") or (has_both_marks and "," in cell):
        raise InputError(column.problem(f"{both}; say which with `decimal=.` or `decimal=,`", cell))
    if "," in cell:
        warnings.append(column.problem(f"{both}; it was read as {point}, and `decimal=,` changes that", cell))


def _looks_grouped(column: _Parsed, number: str) -> bool:
    """Return whether it groups thousands, as `1.200` does beside `340`, but not `2` or `3400`."""
    digits = column.cells.text.str.extract(r"^([0-9]+)(?: ?[^0-9.,]+)?$")
    largest = digits.cast(pl.Float64).max()
    return isinstance(largest, float) and float(number) * 1000**0.5 < largest < 1000


def _measure(column: _Parsed, mark: str, options: ReadOptions) -> Measure:
    text, values = column.cells.text, column.plain
    thousands = "," if mark == "." else "."
    if column.unsure and (thousands == "." or "," in column.unsure):  # a comma, if any cell has one
        grouped = text.str.contains(thousands, literal=True) & values.is_not_null()
        if grouped.any():
            whole = text.str.replace(thousands, "", literal=True).cast(pl.Float64, strict=False)
            values = whole.zip_with(grouped, values)
    if not column.odd:
        return Measure(values.fill_nan(None), column.cells.unit)
    unit = _column_unit(column, options)
    converted = {cell: _in_unit(column, cell, mark, unit) for cell in column.odd}
    values = values.fill_null(text.replace_strict(converted, default=None, return_dtype=pl.Float64))
    return Measure(values.fill_nan(None), unit)


def _column_unit(column: _Parsed, options: ReadOptions) -> str | None:
    first = next((numeral.unit for numeral in column.odd.values() if numeral.unit), None)
    stated = column.cells.unit
    if stated and unit_kind(first) == "size" and unit_kind(stated) == "count/time":
        return f"{first}/{stated.partition('/')[2]}"  # `17MB` under `Transfer/sec`
    if stated or not first:
        return stated
    bare = column.cells.text.filter(column.plain.is_finite() & (column.plain != 0)).head(1).to_list()
    bare += [cell for cell, numeral in column.odd.items() if not numeral.unit]
    if not bare:
        return first
    for name, unit in options.unit.items():
        if name.casefold() == column.cells.name.casefold():
            return unit
    message = (
        f"{excerpt(bare[0])} has no unit, but other cells of `{column.cells.name}` are in {first}; "
        f"write it, or say `unit={column.cells.name}={first}`"
    )
    raise InputError(column.problem(message, bare[0]))


def _in_unit(column: _Parsed, cell: str, mark: str, unit: str | None) -> float:
    numeral = column.odd[cell]
    value, own = numeral.readings[mark], numeral.unit
    if not own or not unit or own == unit:
        return float(value)
    factor = exact_factor(own, unit) or exact_factor(f"{own}/{unit.partition('/')[2]}", unit)
    if factor is None:
        message = (
            f"{excerpt(cell)} is in {own}, but `{column.cells.name}` is in {unit}: they measure unlike things"
        )
        raise InputError(column.problem(message, cell))
    return float(value * Decimal(factor.numerator) / Decimal(factor.denominator))


def _warn_of_sums(column: _Parsed, warnings: list[Problem]) -> None:
    name = column.cells.name
    if cell := next((cell for cell, numeral in column.odd.items() if numeral.is_sum), None):
        warnings.append(column.problem(f"cells of `{name}` that are written as `a + b` were added up", cell))


def _warn_of_missing(columns: Sequence[Cells], measures: Sequence[Measure], warnings: list[Problem]) -> None:
    missing = {
        cells.name: lines
        for cells, measure in zip(columns, measures, strict=True)
        if measure.values.null_count()
        and len(lines := cells.lines.filter(measure.values.is_null()).drop_nulls())
    }
    if missing:
        warnings.append(taken_as_missing("no value", missing))
