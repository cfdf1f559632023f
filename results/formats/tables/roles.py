"""Which columns are dimensions, metrics and notes: from the options, the memory, the names and the cells."""

import re
from itertools import pairwise

import polars as pl

from results.formats.adjust import chosen_roles
from results.formats.memory import Memory
from results.formats.names import Kind, guess_better, words
from results.formats.numerals import is_number, parse_clock_duration, parse_numeral
from results.formats.options import ReadOptions
from results.formats.rows import name_key
from results.formats.tables.headers import VERSION
from results.formats.tables.sheet import LABEL, Column, Sheet
from results.formats.text import word_set
from results.formats.units import conversion_factor

_FAILURES = word_set(
    "timeout timed oom error err fail failed failure crash crashed dnf skipped skip killed tbd x"
)
_DURATIONS = word_set("duration elapsed runtime walltime real")


def name_unnamed(sheet: Sheet, options: ReadOptions) -> None:
    unnamed = [column for column in sheet.columns if not column.is_named]
    numeric = [column for column in unnamed if _is_numeric(column)]
    for column in unnamed:
        if column in numeric:
            name = sheet.free_name(f"col-{numeric.index(column) + 1}")
        else:
            taken = {name_key(name) for name in (options.across or "", *options.label)}
            name = sheet.free_name(
                *(name for name in (LABEL, "config", "label") if name not in taken or name == "label")
            )
        column.header = column.name = name


def give_roles(options: ReadOptions, memory: Memory, columns: list[Column]) -> None:
    """The roles that were asked for or remembered."""
    chosen = chosen_roles(options)
    for column in columns:
        known = memory.columns.get(column.keys[0])
        asked = next((chosen[key] for key in column.keys if key in chosen), None)
        column.role = asked or (known.role if known else column.role)


def guess_roles(sheet: Sheet, options: ReadOptions) -> None:
    stamps = [column for column in sheet.with_role(None) if _is_stamp(column)]
    for column in sheet.with_role(None):
        if column not in stamps:
            _guess_alone(sheet, column)
    undecided = [column for column in sheet.with_role(None) if column not in stamps]
    settings = [] if options.dims else _settings(sheet, undecided)
    for column in undecided:
        column.role = "dimension" if column in settings else "metric"
    needed = bool(stamps) and _distinct(_keys(sheet)) < len(sheet.lines)
    for column in stamps:
        # One that is the same all through may be what tells this upload from the next.
        tells_apart = column.cells.n_unique() == 1 or needed or not _keys(sheet)
        column.role = "dimension" if tells_apart else "note"


def _is_stamp(column: Column) -> bool:
    return column.kind is Kind.STAMP and not (
        column.sample and all(re.fullmatch(r"\d{1,4}\.\d+", c) for c in column.sample)
    )


def _is_numeric(column: Column) -> bool:
    others = [cell for cell in column.sample if not is_number(cell)]
    if others and all(map(VERSION.fullmatch, others)):
        return False
    failures = sum(bool(_FAILURES.intersection(words(cell))) for cell in others)
    return column.numbers >= max(len(others) - failures, 1) or not column.sample


def _guess_alone(sheet: Sheet, column: Column) -> None:
    """Leaves the role open for a column of numbers that might be a setting."""
    kind, index = column.kind, sheet.columns.index(column)
    if kind is Kind.NOTE:
        column.role = "note"
    elif _is_row_number(sheet, column):
        column.role = "ignore"
    elif kind is Kind.LABEL:
        column.role = "dimension"
    elif kind in (Kind.COUNT, Kind.REPEAT):
        fractions = sum(bool(re.search(r"[.,]\d*[1-9]", cell)) for cell in column.sample)
        is_measured = (
            _is_numeric(column) and fractions * 2 > len(column.sample) and "build" not in words(column.name)
        )
        column.role = None if is_measured else "dimension"
    elif kind is Kind.MEASURE:
        is_bare = len(words(column.name)) == 1 and guess_better(column.name, None) != "none"
        is_text = not column.numbers and column.sample
        is_message = column.name in ("error", "errors", "failed", "failures", "result")
        column.role = (
            "metric"
            if not is_text
            else "note"
            if is_message
            else "metric"
            if is_bare or column.unit
            else "dimension"
        )
    elif _DURATIONS.intersection(words(column.name)) and all(map(parse_clock_duration, column.sample)):
        column.role = "metric"
    elif not column.sample and kind is Kind.UNKNOWN and not column.in_legend:
        column.role = "ignore" if not column.cells.count() else "metric"
    elif not _is_numeric(column):
        after_numbers = (
            index > 1 and _is_numeric(sheet.columns[index - 1]) and not _is_numeric(sheet.columns[0])
        )
        fraction = any(re.fullmatch(r"\d+[.,]\d+", cell) for cell in column.sample)
        versions = any(map(VERSION.fullmatch, column.sample))
        spoiled = column.numbers and (kind is Kind.EITHER or (after_numbers and fraction)) and not versions
        column.role = "metric" if spoiled else "dimension"


def _is_row_number(sheet: Sheet, column: Column) -> bool:
    if column is not sheet.columns[0] or not sheet.header_line or (column.is_named and column.name != "#"):
        return False
    if all(map(_is_numeric, sheet.columns[1:])) and column.cells[0] != "0":
        return False
    numbers = column.cells.cast(pl.Int64, strict=False)
    return (
        numbers.null_count() == 0 and numbers[0] in (0, 1) and bool((numbers.diff().drop_nulls() == 1).all())
    )


def _keys(sheet: Sheet) -> list[Column]:
    return sheet.with_role("dimension", "repeat")


def _distinct(columns: list[Column]) -> int:
    if not columns:
        return 1
    return (
        pl.DataFrame({str(index): column.cells for index, column in enumerate(columns)})
        .hash_rows()
        .n_unique()
    )


def _settings(sheet: Sheet, undecided: list[Column]) -> list[Column]:
    """The numeric columns that were set rather than measured. They stand before the metrics, or among the labels."""
    places = {column: index for index, column in enumerate(sheet.columns)}
    metrics = [places[column] for column in sheet.with_role("metric")] or [places[c] for c in undecided[-1:]]
    keys = _keys(sheet)
    settings: list[Column] = []
    leading = True
    for column in undecided:
        place = places[column]
        if place in metrics or column.in_legend or is_number(column.header) or not column.sample:
            continue
        among_labels = any(
            place < places[key] < min(metrics) or max(metrics) < places[key] < place for key in keys
        )
        next_to_labels = (leading and place < min(metrics)) or (
            place > max(metrics) and place + 1 in map(places.get, keys)
        )
        if (among_labels and _could_be_set(column)) or (
            next_to_labels and _tells_apart(column, keys + settings, sheet)
        ):
            settings.append(column)
        elif place < min(metrics):
            leading = False
    return settings


def _could_be_set(column: Column) -> bool:
    repeated = column.cells.n_unique() * 2 <= len(column.cells)
    return repeated or all(map(_is_round, column.sample))


def _tells_apart(column: Column, keys: list[Column], sheet: Sheet) -> bool:
    rows, cells = len(sheet.lines), column.cells
    values = cells.n_unique()
    is_round = all(map(_is_round, column.sample))
    is_size = column.kind is Kind.EITHER and guess_better(column.name, column.unit) == "none"
    if is_size and is_round and rows > 1 and (values < rows or column.name.endswith("size")):
        return True
    if values * 2 > rows and keys and not is_round and not (column.name == "time" and _rises(column)):
        return False
    before, after = _distinct(keys), _distinct([*keys, column])
    if after == before:
        return False
    if values * 2 <= rows:
        return is_round or after == rows or cells.unique_counts().n_unique() == 1
    is_measured = guess_better(column.name, column.unit) != "none" and column.name not in ("time", "elapsed")
    return (
        after == rows
        and not is_measured
        and (_rises(column) if not keys or not is_round else column.is_named)
    )


def _is_round(cell: str) -> bool:
    """A number that a person would choose: 8, 48, 500, 4096, 16k."""
    found = re.fullmatch(r"([0-9]{1,15})(?:\.0+)? ?[A-Za-z]{0,3}", cell)
    number = int(found[1]) if found else 0
    return number > 0 and (
        number.bit_count() == 1
        or number in (3, 5, 6, 12, 24, 25, 48, 96, 192, 384)
        or (number % 10 == 0 and len(str(number).rstrip("0")) == 1)
    )


def _rises(column: Column) -> bool:
    numerals = [numeral for cell in column.sample if (numeral := parse_numeral(cell))]
    if len(numerals) < max(2, len(column.sample)):
        return False
    values = [n.likeliest * (conversion_factor(n.unit or "", numerals[0].unit or "") or 1) for n in numerals]
    is_whole = all(value.is_integer() for value in values)
    if all(a < b for a, b in pairwise(values)):
        return (
            is_whole or len(values) > 4 or column.kind is Kind.UNKNOWN and column.is_named and len(values) > 2
        )
    if not all(re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", cell) for cell in column.sample):
        return False
    versions = [tuple(map(int, cell.split("."))) for cell in column.sample]
    return len(versions) > 2 and all(a < b for a, b in pairwise(versions))
