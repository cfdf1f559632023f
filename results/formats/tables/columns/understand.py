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
    Better,
    Metric,
    Rows,
    dim_column,
    metric_column,
    note_column,
)
from results.formats.sheet import Column, Sheet, tidy_text
from results.formats.tables.columns.likeness import PRODUCTS
from results.formats.tables.columns.numeric_dimensions import distinct_rows
from results.formats.tables.columns.pivot import (
    fold_unit_columns,
    headers_are_configs,
    metric_names_column,
    pivot,
)
from results.formats.tables.columns.roles import give_roles, guess_roles, name_unnamed
from results.formats.tables.columns.spreads import Spreads, find_spreads
from results.formats.tables.columns.stated_once import count_once
from results.formats.tables.columns.wide import CONFIG, VALUE, Wide, find_wide, stack
from results.formats.tables.split.records import Dialect
from results.formats.tables.structure.titles import name_titles
from results.formats.text import excerpt
from results.formats.values.dates import normalise_dates
from results.formats.values.measures import Cells, read_measures
from results.formats.values.names import (
    Kind,
    customary_unit,
    guess_better,
    split_unit,
    tidy_name,
    unit_in_name,
    words,
)
from results.formats.values.outcomes import says_failure
from results.formats.values.units import canonical_unit

NO_NUMBERS = "the table has no column of numbers"

_TWO_NUMBERS = re.compile(r"[\d.]+[a-zA-Z%]{0,3} [\d.]+[a-zA-Z%]{0,3}( |$)")
_CAPTION_UNIT = re.compile(r"\bin ([\w/µ%]+)|[(\[]([^()\[\],]{1,20})[)\],]")
_CAPTION_DIRECTION = re.compile(r"(?i)\b(?:(higher|more|bigger|larger)|lower|less|smaller) is better")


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
        column.cells = tidy_text(column.cells)
    _fill_blank_labels(sheet, warnings)
    across = _reshape(sheet, dialect, options, hints, spreads, warnings)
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


def _fill_blank_labels(sheet: Sheet, warnings: list[Problem]) -> None:
    """Fill in labels that people left out to mean "as above". Programs mean null."""
    keys = sheet.with_role("dimension", "repeat")
    outer = keys[:-1] or [key for key in keys if key is sheet.columns[0] and not key.numbers]
    gapped = [key for key in outer if key.cells.null_count() and key.cells[0] and not key.is_marked]
    filled = [replace(key, cells=key.cells.forward_fill()) if key in gapped else key for key in keys]
    is_meant = bool(gapped) and distinct_rows(keys) < distinct_rows(filled) == len(sheet.lines)
    # Or else the repeats of different labels would be pooled, as rows with none.
    is_meant |= sheet.columns[0] in gapped and distinct_rows(keys) < distinct_rows([*keys, *filled])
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
    values = column.cells.drop_nulls().unique(maintain_order=True)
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


def _reshape(
    sheet: Sheet,
    dialect: Dialect,
    options: ReadOptions,
    hints: ColumnHints,
    spreads: Spreads,
    warnings: list[Problem],
) -> str | None:
    """Leave one column for each metric, and return the dimension that was made of headers."""
    names = None if options.across and not sheet.find("metric") else metric_names_column(sheet, options)
    units = fold_unit_columns(sheet, options, names is not None, warnings)
    wide = None
    # A configuration's spread is no configuration.
    values = replace(
        sheet, columns=[each for each in sheet.columns if each not in spreads.columns or each.is_chosen]
    )
    if names and headers_are_configs(values, options):
        across = options.across or hints.across or CONFIG
        wide = Wide(sheet.free_name(across, "column"), sheet.free_name(VALUE), values.with_role("metric"))
        message = f"the rows were taken as metrics, and the numeric columns as values of `{wide.across}`"
        warnings.append(Problem(message, sheet.header_line))
        if units:
            sheet.columns.append(units)
    elif not names and (dialect.format != "line" or options.across):
        wide = find_wide(values, options, hints, warnings)
    if wide:
        sheet.columns = [
            each
            for each in sheet.columns
            if each in wide.columns or spreads.columns.get(each) not in wide.columns
        ]
        stack(sheet, wide, spreads)
    if names:
        sheet.columns = [column for column in sheet.columns if column is not units]
        pivot(sheet, names, units, spreads)
        give_roles(options, hints, sheet.with_role("metric", "note"))
        find_spreads(sheet, options, spreads)
    elif not wide:
        _name_lone_metric(sheet, options)
    return tidy_name(wide.across) if wide and not wide.are_repeats else None


def _name_lone_metric(sheet: Sheet, options: ReadOptions) -> None:
    [column, *others] = sheet.with_role("metric")
    if others or sheet.find(options.value):
        return
    if options.value or not column.is_named:
        sheet.spelled_keys.update(column.keys)
        name, unit = split_unit(options.value or sheet.free_name(VALUE))
        column.name, column.unit = tidy_name(name), column.unit or unit or unit_in_name(name)


def _rows(
    sheet: Sheet, dialect: Dialect, options: ReadOptions, spreads: Spreads, warnings: list[Problem]
) -> Rows:
    dimensions, notes, measured = (
        sheet.with_role("dimension", "repeat"),
        sheet.with_role("note"),
        sheet.with_role("metric"),
    )
    cells = [
        Cells(column.name, column.cells, column.lines, column.unit, column.origins) for column in measured
    ]
    has_typed_numbers = dialect.format in ("xlsx", "json", "jsonl")
    measures = read_measures(cells, options, "," if has_typed_numbers else dialect.separator, warnings)
    metrics = [
        Metric(column.name, measure.unit, undirected=column in spreads.columns)
        for column, measure in zip(measured, measures, strict=True)
    ]
    if len(metrics) == 1 and (
        measured[0].origins is not None or metrics[0].name == VALUE or not measured[0].is_named
    ):
        metrics = [_captioned(metrics[0], sheet.captions)]
    frame = pl.DataFrame(
        {dim_column(column.name): _dimension_text(column) for column in dimensions}
        | {
            metric_column(column.name): measure.values
            for column, measure in zip(measured, measures, strict=True)
        }
        | {note_column(column.name): column.cells for column in notes}
        | {each.name: each for column in measured for each in spreads.as_columns(column)}
        | {LINE: sheet.lines}
    ).with_columns(pl.lit(False).alias(SAMPLE), _failures(measured, options).alias(FAILED))
    return Rows(
        format=dialect.format,
        frame=frame,
        dimensions=[column.name for column in dimensions],
        metrics=metrics,
        notes=[column.name for column in notes],
        repeat=next((column.name for column in sheet.with_role("repeat")), None),
        ignored=[column.name for column in sheet.with_role("ignore") if column.cells.count()],
    )


def _failures(measured: list[Column], options: ReadOptions) -> pl.Expr:
    """Return why each row failed: a `timeout` in a cell counts, even where `missing` lists it."""
    failures = list(filter(says_failure, options.missing))
    reasons = [
        pl.when(column.cells.is_in(failures)).then(f"`{column.name}` is " + pl.lit(column.cells))
        for column in measured
        if failures
    ]
    return pl.coalesce(*reasons, pl.lit(None, pl.String))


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


def _captioned(metric: Metric, captions: list[str]) -> Metric:
    """Give an unnamed metric the unit and direction of a title such as `time in milliseconds`."""
    for caption in captions:
        found = [canonical_unit(each[1] or each[2]) for each in _CAPTION_UNIT.finditer(caption[:500])]
        unit = next(filter(None, found), None) or customary_unit(caption)
        better: Better = guess_better(metric.name, unit) if unit else "none"
        if said := _CAPTION_DIRECTION.search(caption):
            better = "higher" if said[1] else "lower"
        if re.search(r"(?i)relative|ratio|normali[sz]ed", caption):
            unit = None
        metric = Metric(
            metric.name, metric.unit or unit, better if said or metric.better == "none" else metric.better
        )
    return metric
