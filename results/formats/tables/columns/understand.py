"""A sheet of text to rows: roles, then the shape, then the numbers."""

import re
from dataclasses import replace

import polars as pl

from results.formats.builder import METRIC_DIMENSION
from results.formats.column_hints import ColumnHints
from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.rows import (
    FAILED,
    LINE,
    SAMPLE,
    Rows,
    dim_column,
    metric_column,
    note_column,
)
from results.formats.sheet import Column, Sheet, tidy_text
from results.formats.tables.columns.likeness import PRODUCTS
from results.formats.tables.columns.metrics import stated_metrics
from results.formats.tables.columns.numeric_dimensions import distinct_rows
from results.formats.tables.columns.reshape import reshape
from results.formats.tables.columns.roles import give_roles, guess_roles, name_unnamed
from results.formats.tables.columns.spreads import Spreads, find_spreads
from results.formats.tables.columns.stated_once import count_once
from results.formats.tables.split.records import Dialect
from results.formats.tables.structure.titles import name_titles
from results.formats.text import excerpt
from results.formats.values.dates import normalise_dates
from results.formats.values.measures import Cells, read_measures
from results.formats.values.name_kinds import Kind
from results.formats.values.names import words
from results.formats.values.outcomes import is_failure_cell, mark_failed, says_failure
from results.formats.values.warmups import warmup_warnings

NO_NUMBERS = "the table has no column of numbers"

_TWO_NUMBERS = re.compile(r"[\d.]+[a-zA-Z%]{0,3} [\d.]+[a-zA-Z%]{0,3}( |$)")


def understand(
    sheet: Sheet, dialect: Dialect, options: ReadOptions, hints: ColumnHints, warnings: list[Problem]
) -> tuple[Rows, set[str]]:
    """Return the rows, and the keys of the columns whose roles are now settled."""
    if not sheet.columns:
        raise NoResultsError(NO_NUMBERS)
    title = name_titles(sheet, options, hints, warnings)
    name_unnamed(sheet, options)
    give_roles(options, hints, sheet.columns)
    of_dates = _normalise_dates(sheet)
    guess_roles(sheet, options, hints)
    notes = {column.name for column in sheet.with_role("note")}
    warnings += [warning for warning in of_dates if warning.column not in notes]
    count_once(sheet)
    if not sheet.with_role("metric"):
        if any(column.numbers for column in sheet.columns) and (
            options.dims or options.ignore or options.notes
        ):
            raise InputError("no column is left to be a metric; name one in `metrics`")
        raise NoResultsError(f"{NO_NUMBERS} that could be a metric; if there is one, name it in `metrics`")
    spreads = Spreads()
    find_spreads(sheet, options, spreads)
    for column in sheet.with_role("dimension", "repeat", "note"):
        column.cells = tidy_text(column)
    _fill_blank_labels(sheet, dialect, warnings)
    across = reshape(sheet, dialect, options, hints, spreads, warnings)
    for column in sheet.with_role("dimension", "repeat", "note"):
        if column.role == "dimension":
            _warn_of_case(column, warnings)
        if dialect.separator == " " and column.sample and all(map(_TWO_NUMBERS.match, column.sample)):
            message = f"`{column.name}` seems to be several columns; put two spaces between columns"
            warnings.append(Problem(message, sheet.header_line, column.name))
        if column.keys[0] == "metric":
            column.name = sheet.free_name(METRIC_DIMENSION)
            message = f"the column `metric` is named `{column.name}`, since reports use that word"
            warnings.append(Problem(message, sheet.header_line, column.name))
    rows = replace(_rows(sheet, dialect, options, spreads, warnings), across=across, title=title)
    rows = _with_failures(rows, sheet.with_role("metric"), options)
    warnings += [*rows.warnings, *warmup_warnings(rows)]
    return rows, sheet.spelled_keys.union(*(column.keys for column in sheet.columns))


def _normalise_dates(sheet: Sheet) -> list[Problem]:
    warnings: list[Problem] = []
    for column in sheet.with_role(None, "dimension", "note"):
        if column.is_marked:
            continue
        dates = normalise_dates(column.name, column.cells, column.lines, warnings)
        if dates is not column.cells:
            column.cells = dates
            if column.kind is not Kind.LABEL and column.is_named and not column.in_legend:
                column.kind = Kind.STAMP
    return warnings


def _fill_blank_labels(sheet: Sheet, dialect: Dialect, warnings: list[Problem]) -> None:
    """Fill in labels that people left out to mean "as above". Programs mean null."""
    keys = sheet.with_role("dimension", "repeat")
    outer = keys[:-1] or [key for key in keys if key is sheet.columns[0] and not key.numbers]
    gapped = [key for key in outer if key.cells.null_count() and key.cells[0] and not key.is_marked]
    filled = [replace(key, cells=key.cells.forward_fill()) if key in gapped else key for key in keys]
    is_meant = bool(gapped) and distinct_rows(keys) < distinct_rows(filled) == len(sheet.lines)
    # Or else the repeats of different labels would be pooled, as rows with none.
    is_meant |= sheet.columns[0] in gapped and distinct_rows(keys) < distinct_rows([*keys, *filled])
    is_meant |= sheet.columns[0] in gapped and dialect.format == "markdown" and len(keys) > 1
    for column in gapped if is_meant else sheet.columns[:1]:
        if is_meant or (
            column in keys and column.cells.null_count() and column.cells[0] and not column.numbers
        ):
            line = column.lines[column.cells.is_null().arg_max() or 0]
            message = (
                f"`{column.name}` is empty, and was {'' if is_meant else 'not '}taken from the row above"
            )
            warnings.append(Problem(message, line, column.name))
        if is_meant:
            column.cells = column.cells.forward_fill()


def _warn_of_case(column: Column, warnings: list[Problem]) -> None:
    values = column.distinct
    folded = values.str.to_lowercase()
    if folded.n_unique() < len(values):
        second = (~folded.is_first_distinct()).arg_max() or 0
        first = values.filter(folded == folded[second])[0]
        message = (
            f"{excerpt(first)} and {excerpt(values[second])} differ only in case, and are kept as two values"
        )
        warnings.append(
            Problem(message, column.lines[(column.cells == values[second]).arg_max() or 0], column.name)
        )


def _rows(
    sheet: Sheet, dialect: Dialect, options: ReadOptions, spreads: Spreads, warnings: list[Problem]
) -> Rows:
    dimensions, notes, measured = (
        sheet.with_role("dimension", "repeat"),
        sheet.with_role("note"),
        sheet.with_role("metric"),
    )
    cells = [
        Cells(column.name, column.cells, column.lines, column.unit, column.origins, column.floats)
        for column in measured
    ]
    has_typed_numbers = dialect.format in ("xlsx", "json", "jsonl")
    measures = read_measures(cells, options, "," if has_typed_numbers else dialect.separator, warnings)
    metrics = stated_metrics(sheet, [measure.unit for measure in measures], options, spreads, warnings)
    frame = pl.DataFrame(
        {dim_column(column.name): _dimension_text(column) for column in dimensions}
        | {
            metric_column(column.name): measure.values
            for column, measure in zip(measured, measures, strict=True)
        }
        | {note_column(column.name): column.cells for column in notes}
        | {each.name: each for column in measured for each in spreads.as_columns(column)}
        | {LINE: sheet.lines}
    ).with_columns(pl.lit(False).alias(SAMPLE), pl.lit(None, pl.String).alias(FAILED))
    return Rows(
        format=dialect.format,
        frame=frame,
        dimensions=[column.name for column in dimensions],
        metrics=metrics,
        notes=[column.name for column in notes],
        repeat=next((column.name for column in sheet.with_role("repeat")), None),
        ignored=[column.name for column in sheet.with_role("ignore") if column.cells.count()],
    )


def _with_failures(rows: Rows, measured: list[Column], options: ReadOptions) -> Rows:
    """Mark the rows that have a word such as `timeout` in place of a number."""
    for column in measured:
        texts = column.texts.filter(column.texts.str.contains("^[^0-9]")) if len(column.texts) else ()
        # `missing=X` says that this mark means no more than that.
        failures = [
            cell for cell in texts if (says_failure if cell in options.missing else is_failure_cell)(cell)
        ]
        if failures:
            reasons = {cell: f"`{column.name}` is {cell}" for cell in failures}
            rows = mark_failed(rows, column.cells.replace_strict(reasons, default=None), column.name)
    return rows


def _dimension_text(column: Column) -> pl.Series:
    if any(cell.endswith(".0") for cell in column.sample) and _holds_counts(column):
        return column.cells.str.replace(r"^([0-9]+)\.0$", "${1}")  # 8 threads, saved as a float
    return column.cells


def _holds_counts(column: Column) -> bool:
    """Return whether it holds counts, and not versions, in which `8.0` must stay as it is."""
    if column.is_marked or "build" in words(column.name):
        return False
    if column.kind in (Kind.COUNT, Kind.REPEAT):
        return True
    if column.is_chosen or column.kind not in (Kind.UNKNOWN, Kind.EITHER):
        return False
    whole = column.cells.drop_nulls().str.strip_suffix(".0").cast(pl.UInt64, strict=False)
    # A lone `1.0` may be one of a range of fractions whose others are in other files.
    is_count = not whole.null_count() and (whole.n_unique() > 1 or whole[0] >= 10)
    return is_count and PRODUCTS.isdisjoint(words(column.name))
