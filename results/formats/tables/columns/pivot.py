"""Metrics as rows: `test,metric,value`, or `Metric | A | B`, turned into a column for each metric."""

import polars as pl

from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import name_key
from results.formats.sheet import Column, Sheet, check_width, name_columns
from results.formats.tables.columns.likeness import are_config_names
from results.formats.tables.columns.row_units import VALUE_HEADERS, apply_units, is_generic
from results.formats.tables.columns.spreads import Spreads
from results.formats.text import word_set
from results.formats.values.name_kinds import Kind, is_metric_name, name_kind
from results.formats.values.names import is_comparison, words
from results.formats.values.outcomes import is_outcome
from results.formats.values.stated_directions import ARROWS, stated_better

_NAME_HEADERS = {
    "metric name",
    *word_set("metric metrics measure measurement stat statistic counter variable"),
}


def metric_names_column(sheet: Sheet, options: ReadOptions) -> Column | None:
    """Return the column whose cells name metrics, if the numeric columns' own headers do not."""
    numeric = [column for column in sheet.with_role("metric") if not is_comparison(column.header)]
    if not numeric or any(
        is_metric_name(column.header) and not is_generic(column, options) for column in numeric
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
                column.name in VALUE_HEADERS or column is sheet.find(options.value) for column in numeric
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


def headers_are_configs(sheet: Sheet, options: ReadOptions) -> bool:
    numeric = sheet.with_role("metric")
    is_lone = len(numeric) == 1 and not numeric[0].is_named
    return not is_lone and not all(is_generic(column, options) for column in numeric)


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
        spreads.columns |= {column: spreads.columns[value]} if value in spreads.columns else {}
        column.unit = column.unit or value.unit
        column.header += ARROWS.get(stated_better(value.header) or "none", "")
        if any(cell.endswith("%") for cell in column.sample) and len(values) > 1:
            column.unit = None  # a spread in percent, beside a mean in the metric's own unit
        column.role = (
            "note" if column.sample and not column.numbers and column.kind is not Kind.MEASURE else "metric"
        )
        if units and column.role == "metric":
            apply_units(column, units.cells.gather(sources))
        if any(name_key(column.name) in other.keys for other in others):
            raise InputError(
                Problem(
                    f"`{column.name}` is both a metric and a column", column.lines.drop_nulls()[0], names.name
                )
            )
    sheet.spelled_keys.update(key for column in (names, *values) for key in column.keys)
    sheet.columns = [*others, *(column for column, _, _ in metrics)]
