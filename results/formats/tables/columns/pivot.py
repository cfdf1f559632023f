"""Metrics as rows: `test,metric,value`, or `Metric | A | B`, turned into a column for each metric."""

import polars as pl

from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import name_key
from results.formats.sheet import Column, Sheet, check_width, name_columns
from results.formats.tables.columns.likeness import are_config_names
from results.formats.tables.columns.spreads import Spreads
from results.formats.text import word_set
from results.formats.values.names import (
    STATISTICS,
    Kind,
    is_metric_name,
    is_throughput,
    is_time,
    is_unit_name,
    name_kind,
    words,
)
from results.formats.values.numerals import parse_numeral
from results.formats.values.outcomes import is_outcome
from results.formats.values.units import canonical_unit, unit_kind

_NAME_HEADERS = {
    "metric name",
    *word_set("metric metrics measure measurement stat statistic counter variable"),
}
_VALUE_HEADERS = word_set("value values val result score")


def metric_names_column(sheet: Sheet, options: ReadOptions) -> Column | None:
    """Return the column whose cells name metrics, if the numeric columns' own headers do not."""
    numeric = sheet.with_role("metric")
    if not numeric or any(
        is_metric_name(column.header) and not _is_generic(column, options) for column in numeric
    ):
        return None
    for column in sheet.with_role("dimension"):
        if (
            any(name_key(name) in column.keys for name in options.dims)
            or column.is_marked
            or not column.sample
        ):
            continue
        labels = set(column.sample)
        known = sum(map(is_metric_name, labels))
        if " ".join(words(column.name)) in _NAME_HEADERS:
            if not known and column.name == "variable" and are_config_names(labels):
                continue  # a wide table, melted
            if known or all(
                column.name in _VALUE_HEADERS or column is sheet.find(options.value) for column in numeric
            ):
                return column
        elif not column.is_named and sheet.header_line and len(sheet.with_role("dimension")) == 1:
            if sum(name_kind(label) is Kind.MEASURE for label in labels) * 2 > len(labels) == known:
                return column
        elif (
            not column.is_named
            and len(numeric) == 1
            and known
            and all(label.endswith(":") for label in labels)
        ):
            return column  # lines such as `qps: 120`
    return None


def _is_generic(column: Column, options: ReadOptions) -> bool:
    return (
        column.name in _VALUE_HEADERS or _is_statistic(column) or name_key(options.value or "") in column.keys
    )


def _is_statistic(column: Column) -> bool:
    parts = [word for word in words(column.name) if word != "/"]
    return (
        bool(parts)
        and all(
            word in STATISTICS or (word[0] == "p" and word[1:].isdigit()) or word.isdigit() for word in parts
        )
        and not parts[0].isdigit()
    )


def headers_are_configs(sheet: Sheet, options: ReadOptions) -> bool:
    numeric = sheet.with_role("metric")
    is_lone = len(numeric) == 1 and not numeric[0].is_named
    return not is_lone and not all(_is_generic(column, options) for column in numeric)


def fold_unit_columns(
    sheet: Sheet, options: ReadOptions, by_metric: bool, warnings: list[Problem]
) -> Column | None:
    """Take `time_unit` and `unit` out of the dimensions, and give their units to the metrics.

    With `by_metric` the metrics are still rows, so `unit` is returned instead.
    """
    asked = set(map(name_key, options.dims))
    columns = [c for c in sheet.with_role("dimension") if is_unit_name(c.name) and asked.isdisjoint(c.keys)]
    kept = None
    for column in sorted(columns, key=lambda column: -len(words(column.name))):
        if by_metric and len(words(column.name)) == 1:
            kept = column
        else:
            units = column.cells.drop_nulls().unique().to_list()
            metrics = _described_by(column, units, sheet, options)
            if not metrics or not any(map(canonical_unit, units)):
                continue
            if len({unit_kind(unit) for unit in units}) > 1:
                message = (
                    f"the rows' units measure unlike things, so `{column.name}` is a dimension "
                    "and the metric has none"
                )
                warnings.append(Problem(message, sheet.header_line, column.name))
                continue
            for each in metrics:
                _apply_units(each, column.cells)
        sheet.columns.remove(column)
        sheet.spelled_keys.update(column.keys)
    return kept


def _described_by(column: Column, units: list[str], sheet: Sheet, options: ReadOptions) -> list[Column]:
    """Return the metrics that a column of units is about."""
    bare = [each for each in sheet.with_role("metric") if not each.unit and not _has_units(each)]
    stem = set(words(column.name)[:-1])
    if stem and not is_metric_name(" ".join(words(column.name)[:-1])):
        return [each for each in bare if stem == set(words(each.name))]
    if stem and (named := [each for each in bare if stem <= set(words(each.name))]):
        return named
    if len(bare) == 1 and not stem:
        return bare
    kinds = (is_time, is_throughput)
    alike = [kind for kind in kinds if all(kind("", canonical_unit(unit)) for unit in units)]
    generic = [each for each in bare if _is_generic(each, options)]
    return generic or [each for each in bare if any(kind(each.name, None) for kind in alike)]


def _has_units(column: Column) -> bool:
    first = column.cells.drop_nulls().head(1).to_list()
    return any((numeral := parse_numeral(cell)) and numeral.unit for cell in first)


def _apply_units(column: Column, units: pl.Series) -> None:
    own = units.filter(column.cells.is_not_null())
    stated = own.drop_nulls().unique().to_list()
    if len(stated) == 1 and not (own.null_count() and canonical_unit(stated[0])):
        column.unit = canonical_unit(stated[0]) or (None if stated[0] == "-" else stated[0])
    elif stated:
        has_digit = column.cells.str.contains("[0-9]").fill_null(False)
        column.cells = (column.cells + (" " + units).fill_null("")).zip_with(has_digit, column.cells)


def pivot(sheet: Sheet, names: Column, units: Column | None, spreads: Spreads) -> None:
    if names.cells.null_count():
        line = sheet.lines[names.cells.is_null().arg_max() or 0]
        raise InputError(Problem("the row does not name its metric", line, names.name))
    values = sheet.with_role("metric")
    others = [column for column in sheet.columns if column is not names and column not in values]
    labels = names.cells.str.strip_suffix(":")
    spellings: dict[str, str] = {}
    canonical = {
        label: spellings.setdefault(name_key(label), label) for label in labels.unique(maintain_order=True)
    }
    check_width(len(spellings) * len(values))
    keys = {
        f"k{index}": column.cells
        for index, column in enumerate(others)
        if column.role in ("dimension", "repeat") or is_outcome(column.name, column.sample)
    }
    frame = pl.DataFrame({"label": labels.replace(canonical), **keys}).with_row_index("source")
    # A metric that comes again for the same key starts another row: a repeat.
    frame = frame.with_columns(again=pl.int_range(pl.len()).over("label", *keys))
    frame = frame.with_columns(target=pl.col("source").min().over("again", *keys).rank("dense") - 1)
    firsts = frame.filter(pl.col("target").is_first_distinct())["source"]
    check_width(len(spellings) * len(values), len(firsts))
    metrics = []
    for (label,), part in frame.partition_by("label", as_dict=True, maintain_order=True).items():
        sources = pl.repeat(None, len(firsts), dtype=pl.UInt32, eager=True).scatter(
            part["target"], part["source"]
        )
        for value in values:
            header = f"{label} {value.name}" if len(values) > 1 else str(label)
            metrics.append(
                (Column(header, "", value.cells.gather(sources), value.lines.gather(sources)), value, sources)
            )
    name_columns([column for column, _, _ in metrics], sheet.header_line)
    sheet.lines = sheet.lines.gather(firsts)
    for column in others:
        column.cells, column.lines = column.cells.gather(firsts), sheet.lines
    for column, value, sources in metrics:
        spreads.gather(column, [value], sources)
        column.unit = column.unit or value.unit
        if any(cell.endswith("%") for cell in column.sample) and len(values) > 1:
            column.unit = None  # a spread in percent, beside a mean in the metric's own unit
        column.role = (
            "note" if column.sample and not column.numbers and column.kind is not Kind.MEASURE else "metric"
        )
        if units and column.role == "metric":
            _apply_units(column, units.cells.gather(sources))
        if any(name_key(column.name) in other.keys for other in others):
            raise InputError(
                Problem(
                    f"`{column.name}` is both a metric and a column", column.lines.drop_nulls()[0], names.name
                )
            )
    sheet.spelled_keys.update(key for column in (names, *values) for key in column.keys)
    sheet.columns = [*others, *(column for column, _, _ in metrics)]
