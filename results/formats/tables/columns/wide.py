"""Wide tables, whose numeric columns' headers are the values of one dimension."""

import re
from dataclasses import dataclass

import polars as pl

from results.formats.builder import REPEAT
from results.formats.column_hints import ColumnHints
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem, quoted
from results.formats.rows import name_key
from results.formats.sheet import LABEL, Column, Sheet, check_text, check_width, text_series
from results.formats.tables.columns.likeness import (
    are_config_names,
    are_numbered_names,
    are_work_names,
    have_one_magnitude,
    is_computed_from,
    move_together,
)
from results.formats.tables.columns.spreads import Spreads
from results.formats.tables.split.headers import VERSION
from results.formats.values.name_directions import guess_better
from results.formats.values.name_kinds import Kind, is_metric_name, is_repeat_header
from results.formats.values.names import STATISTICS, is_comparison, split_unit, tidy_name, unit_in_name, words
from results.formats.values.numerals import is_number
from results.formats.values.outcomes import says_failure
from results.formats.values.units import unit_kind
from results.formats.values.warmups import is_warmup_flag

CONFIG = "config"
VALUE = "value"


@dataclass(frozen=True)
class Wide:
    across: str
    value: str
    columns: list[Column]
    are_repeats: bool = False  # the headers are `run 1`, `run 2` and so on


def find_wide(sheet: Sheet, options: ReadOptions, hints: ColumnHints, warnings: list[Problem]) -> Wide | None:
    numeric = sheet.with_role("metric")
    listed = [column for name in options.metrics if (column := sheet.find(name))]
    if options.across:
        _free_the_name(sheet, options.across, options)
        if not sheet.find(options.across):
            return Wide(options.across, options.value or VALUE, listed or _without_comparisons(numeric))
        if options.lenient:
            return None
        raise InputError(f"`across` names a new dimension, but the table has a column `{options.across}`")
    if listed or sheet.find(options.value) or any(column.is_marked for column in numeric):
        return None
    runs = [column for column in numeric if is_repeat_header(column.header) and not column.in_legend]
    if len(runs) > 1 and not sheet.find(REPEAT) and all(_is_computed(c) for c in numeric if c not in runs):
        wide = Wide(REPEAT, options.value or sheet.free_name(VALUE), runs, are_repeats=True)
        message = f"the columns {quoted(run.header for run in runs)} were taken as repeats of `{wide.value}`"
        warnings.append(Problem(message, sheet.header_line))
        return wide
    if _is_remembered(sheet, options, hints) and hints.across and hints.value:
        _free_the_name(sheet, hints.across, options)
        if not any(name_key(_as_value(column)) in hints.headers for column in numeric):
            headers = quoted(column.header for column in numeric)
            message = f"as in earlier uploads, the columns {headers} were taken as values of `{hints.across}`"
            warnings.append(Problem(message, sheet.header_line))
        return Wide(hints.across, options.value or hints.value, _without_comparisons(numeric))
    columns = numeric if options.value and len(numeric) > 1 else _guess_columns(sheet, options, hints)
    if not columns:
        _warn_if_doubtful(sheet, hints, warnings)
        return None
    wide = Wide(_across_name(sheet, options), options.value or sheet.free_name(VALUE), columns)
    if not all(column.in_legend for column in columns):
        message = (
            f"the columns {quoted(column.header for column in columns)} were taken as values of "
            f"`{wide.across}`, and their cells as `{wide.value}`; `across` and `value` give other names, "
            "and `metrics` keeps them as metrics"
        )
        warnings.append(Problem(message, sheet.header_line))
    return wide


def _is_remembered(sheet: Sheet, options: ReadOptions, hints: ColumnHints) -> bool:
    if not hints.across or sheet.find(hints.across) not in (None, _corner(sheet)) or sheet.find(hints.value):
        return False
    if name_key(hints.across) in map(name_key, options.label):
        return False
    numeric = sheet.with_role("metric")
    if any(name_key(_as_value(column)) in hints.headers for column in numeric):
        return True
    if len(numeric) == 1 and not numeric[0].is_named:
        return False
    return not any(_is_metric(column, hints) for column in numeric)


def _is_metric(column: Column, hints: ColumnHints) -> bool:
    known = column.keys[0] in hints.metrics or column.kind in (Kind.MEASURE, Kind.EITHER) or bool(column.unit)
    is_score = len(words(column.name)) == 1 and guess_better(column.name, None) != "none"
    return (known or is_score) and not column.in_legend


def _guess_columns(sheet: Sheet, options: ReadOptions, hints: ColumnHints) -> list[Column]:
    numeric = sheet.with_role("metric")
    if legend := [column for column in numeric if column.in_legend]:
        return legend
    described = {name_key(name) for name in (*options.unit, *options.better)}
    numeric = [column for column in numeric if not compares_others(column, numeric)]
    unknown = [c for c in numeric if not _is_metric(c, hints) and not described.intersection(c.keys)]
    numbered = [c for c in unknown if is_number(c.header) or VERSION.fullmatch(c.header)]
    if len(numbered) * 2 > len(numeric):
        return unknown
    is_settled = any(column.keys[0] in hints.metrics or described & {*column.keys} for column in numeric)
    if len(numeric) < 2 or is_settled or sheet.find(CONFIG):
        return []
    return numeric if _are_configs(numeric, unknown) else []


def _are_configs(numeric: list[Column], unknown: list[Column]) -> bool:
    """Return whether the headers name configurations. Most metrics have unknown names too."""
    names = [split_unit(column.header)[0] for column in numeric]
    if not any(column.is_named for column in numeric):
        return have_one_magnitude(numeric)
    if are_work_names(names) and not are_config_names(names):
        return False
    if len(unknown) == len(numeric):
        is_numbered = are_numbered_names(names) and have_one_magnitude(numeric)
        # One run does not run out of memory for one metric alone.
        fails_alone = len({any(map(says_failure, column.sample)) for column in numeric}) > 1
        return are_config_names(names) or is_numbered or fails_alone or move_together(numeric)
    if all(column.unit for column in numeric):  # `pg15 (ms)`, but not `read (ms)`
        is_alike = len({unit_kind(column.unit) for column in numeric}) == 1
        return is_alike and not any(map(is_metric_name, names)) and are_config_names(names)
    # Among many configurations, a few are named like metrics by chance: `low-latency`, `small_mem`.
    by_chance = all(len(words(c.name)) > 1 and not c.unit for c in numeric if c not in unknown)
    return by_chance and len(unknown) * 2 > len(numeric) and move_together(numeric)


def compares_others(column: Column, columns: list[Column]) -> bool:
    """Return whether it is headed like `diff`, `Δ %` or `new/old`, or is computed from two before it."""
    sides = [side.strip() for side in re.split("[/÷−-]", column.name)]
    is_of_two = len(sides) == 2 and {each.name for each in columns}.issuperset(sides)
    return is_of_two or is_comparison(column.header) or is_computed_from(column, columns)


def _without_comparisons(numeric: list[Column]) -> list[Column]:
    """Leave out `diff` beside two columns or more, but not a build named `with-change`."""
    kept = [c for c in numeric if len(words(c.name)) > 1 + ("%" in c.name) or not compares_others(c, numeric)]
    return kept if len(kept) > 1 else numeric


def _is_computed(column: Column) -> bool:
    return (
        compares_others(column, [])
        or STATISTICS.issuperset(words(column.name))
        or is_warmup_flag(column.name)
    )


def _warn_if_doubtful(sheet: Sheet, hints: ColumnHints, warnings: list[Problem]) -> None:
    numeric = sheet.with_role("metric")
    if len(numeric) < 2 or sheet.find(CONFIG) or any(_is_metric(column, hints) for column in numeric):
        return
    if have_one_magnitude(numeric):
        message = (
            f"the columns {quoted(column.header for column in numeric)} were taken as metrics; "
            "if they are configurations, name their dimension in `across`"
        )
        warnings.append(Problem(message, sheet.header_line))


def _corner(sheet: Sheet) -> Column | None:
    """Return the label column whose header names the other headers, as in `1 2 8 threads`."""
    if not all(is_number(column.header) for column in sheet.with_role("metric")):
        return None
    counts = [column for column in sheet.with_role("dimension") if column.kind is Kind.COUNT]
    return next(
        (column for column in counts if column.sample and not column.numbers and column.name != "query"), None
    )


def _free_the_name(sheet: Sheet, across: str, options: ReadOptions) -> bool:
    corner = _corner(sheet)
    if corner is None or (
        name_key(across) not in corner.keys and any(name_key(n) in corner.keys for n in options.dims)
    ):
        return False
    sheet.spelled_keys.update(corner.keys)
    corner.name = corner.header = sheet.free_name(LABEL, CONFIG)
    return not sheet.find(across)


def _across_name(sheet: Sheet, options: ReadOptions) -> str:
    if corner := _corner(sheet):
        name = corner.name
        if _free_the_name(sheet, name, options):
            return name
    return sheet.free_name(*(["column"] if CONFIG in map(name_key, options.label) else [CONFIG, "column"]))


def _as_value(column: Column) -> str:
    return (
        split_unit(column.header)[0]
        if column.unit and not column.in_legend and "(" not in column.name
        else column.header
    )


def stack(sheet: Sheet, wide: Wide, spreads: Spreads) -> None:
    """Make a row of each cell of the wide columns, in file order. Other metrics get their own rows."""
    if name_key(wide.across) == "metric" or name_key(wide.across) == name_key(wide.value):
        raise InputError(
            f"`across` may not be `{wide.across}`: that is the name of a metric, or reports' word for one"
        )
    kept = [column for column in sheet.columns if column not in wide.columns]
    if any(name_key(wide.value) in column.keys for column in kept):
        raise InputError(f"`value` names a new metric, but the table has a column `{wide.value}`")
    height = len(sheet.lines)
    parts: list[Column | None] = [
        *wide.columns,
        *([None] if any(column.role == "metric" for column in kept) else []),
    ]
    check_width(len(kept) + 2, height * len(parts))
    copied = sum(column.cells.str.len_bytes().cast(pl.Int64).sum() for column in kept)
    check_text(int(copied) * len(parts) + height * sum(len(column.header) for column in wide.columns))
    index = pl.int_range(height * len(parts), dtype=pl.UInt32, eager=True)
    row, part = index // len(parts), index % len(parts)
    is_own = part == len(wide.columns)
    sources = (part * height + row).set(is_own, None)
    units = {unit for column in wide.columns if (unit := _stated_unit(column))}
    cells = pl.concat([_with_unit(column) if len(units) > 1 else column.cells for column in wide.columns])
    sheet.lines = sheet.lines.gather(row)
    for column in kept:
        rows = row.set(~is_own, None) if column.role == "metric" else row
        spreads.gather(column, [column], rows)
        column.cells, column.lines = column.cells.gather(rows), column.lines.gather(rows)
    texts = [_as_value(column) if column else None for column in parts]
    if wide.are_repeats:
        texts = [text and re.sub(r"\D", "", text) for text in texts]
    headers = text_series(texts).gather(part)
    name, unit = split_unit(wide.value)
    unit = next(iter(units)) if len(units) == 1 else unit or unit_in_name(name)
    lines = sheet.lines.set(is_own, None)
    sheet.spelled_keys.update(key for column in wide.columns for key in column.keys)
    across = Column(
        wide.across, tidy_name(wide.across), headers, sheet.lines, role="dimension", is_chosen=True
    )
    value = Column(wide.value, tidy_name(name), cells.gather(sources), lines, unit, "metric", origins=headers)
    spreads.gather(value, wide.columns, sources)
    sheet.columns = [*kept, across, value]


def _stated_unit(column: Column) -> str | None:
    return None if column.in_legend else column.unit


def _with_unit(column: Column) -> pl.Series:
    unit = _stated_unit(column)
    return column.cells.str.replace(r"([0-9])$", f"${{1}} {unit}") if unit else column.cells
