"""Brings a sheet of any layout to one column for each metric."""

from dataclasses import replace

from results.formats.column_hints import ColumnHints
from results.formats.options import ReadOptions
from results.formats.problems import Problem
from results.formats.sheet import Sheet
from results.formats.tables.columns.pivot import (
    headers_are_configs,
    metric_names_column,
    pivot,
)
from results.formats.tables.columns.roles import give_roles
from results.formats.tables.columns.row_units import describe_by_rows, take_directions, take_units
from results.formats.tables.columns.spreads import Spreads, find_spreads
from results.formats.tables.columns.wide import CONFIG, VALUE, Wide, compares_others, find_wide, stack
from results.formats.tables.split.records import Dialect
from results.formats.values.name_kinds import Kind
from results.formats.values.names import split_unit, tidy_name, unit_in_name


def reshape(
    sheet: Sheet,
    dialect: Dialect,
    options: ReadOptions,
    hints: ColumnHints,
    spreads: Spreads,
    warnings: list[Problem],
) -> str | None:
    """Leave one column for each metric, and return the dimension that was made of headers."""
    may_pivot = not options.across or sheet.find("metric")
    names = metric_names_column(_values(sheet, spreads), options) if may_pivot else None
    units = take_units(sheet, options) if names else None
    if names and (arrows := take_directions(sheet)) is not None:
        names.cells = names.cells + arrows.fill_null("")
    values, wide = _values(sheet, spreads), None
    if names and headers_are_configs(values, options):
        wide = _beside_metric_names(values, options.across or hints.across or CONFIG, warnings)
    elif not names and (dialect.format != "line" or options.across):
        wide = find_wide(values, options, hints, warnings)
    if wide:
        numeric = values.with_role("metric")
        for column in numeric:
            if column not in wide.columns and not column.is_chosen and compares_others(column, numeric):
                column.kind = Kind.COMPUTED
        carried = [
            each for each, of in spreads.columns.items() if of in wide.columns and each not in wide.columns
        ]
        sheet.columns = [each for each in sheet.columns if each not in carried]
        stack(sheet, wide, spreads)
    if names:
        sheet.columns = [column for column in sheet.columns if column is not units]
        pivot(sheet, names, units, spreads)
        give_roles(options, hints, sheet.with_role("metric", "note"))
        find_spreads(sheet, options, spreads)
    else:
        if not wide:
            _name_lone_metric(sheet, options)
        describe_by_rows(sheet, options, spreads, warnings)
    return tidy_name(wide.across) if wide and not wide.are_repeats else None


def _beside_metric_names(sheet: Sheet, across: str, warnings: list[Problem]) -> Wide:
    numeric = sheet.with_role("metric")
    for column in numeric[1:]:
        if compares_others(column, numeric) and not column.is_chosen:
            column.role = "ignore"
            warnings.append(
                Problem(f"`{column.name}` compares other columns, and was left out", sheet.header_line)
            )
    wide = Wide(sheet.free_name(across, "column"), sheet.free_name(VALUE), sheet.with_role("metric"))
    message = f"the rows were taken as metrics, and the numeric columns as values of `{wide.across}`"
    warnings.append(Problem(message, sheet.header_line))
    return wide


def _values(sheet: Sheet, spreads: Spreads) -> Sheet:
    """Return the sheet without its columns of spreads, which are no configurations."""
    return replace(
        sheet, columns=[each for each in sheet.columns if each not in spreads.columns or each.is_chosen]
    )


def _name_lone_metric(sheet: Sheet, options: ReadOptions) -> None:
    [column, *others] = sheet.with_role("metric")
    if others or sheet.find(options.value):
        return
    if options.value or not column.is_named:
        sheet.spelled_keys.update(column.keys)
        name, unit = split_unit(options.value or sheet.free_name(VALUE))
        column.name, column.unit = tidy_name(name), column.unit or unit or unit_in_name(name)
