"""Units and directions that rows state: in a column, or at the end of a label."""

import re
from dataclasses import replace

import polars as pl

from results.formats.options import ReadOptions
from results.formats.problems import Problem, quoted
from results.formats.rows import Better, name_key
from results.formats.sheet import Column, Sheet, check_width
from results.formats.tables.columns.spreads import Spreads
from results.formats.unit_gaps import measure_of
from results.formats.values.name_directions import guess_better, is_throughput, is_time
from results.formats.values.name_kinds import is_metric_name, is_unit_name
from results.formats.values.names import STATISTICS, split_unit, unit_in_name, words
from results.formats.values.numerals import parse_numeral
from results.formats.values.stated_directions import ARROWS, direction_in_cell, stated_better
from results.formats.values.units import canonical_unit, unit_kind

VALUE_HEADERS = frozenset(["value", "values", "val", "result", "score"])

_MOST_LABELS = 5000


def is_generic(column: Column, options: ReadOptions) -> bool:
    """Return whether a metric's name says nothing of what was measured: `value`, `mean`, `p99`."""
    parts = [word for word in words(column.name) if word != "/"]
    is_statistic = (
        bool(parts)
        and not parts[0].isdigit()
        and all(word in STATISTICS | {"y", "value"} or word.removeprefix("p").isdigit() for word in parts)
    )
    return column.name in VALUE_HEADERS or is_statistic or name_key(options.value or "") in column.keys


def take_directions(sheet: Sheet) -> pl.Series | None:
    """Remove a column such as `higher_is_better`, or one of arrows, and return each row's arrow.

    One that names a metric, as `higher_is_better.score` does, speaks only of that.
    """
    shared = None
    for column in sheet.with_role("dimension", "note"):
        if column.is_chosen or not column.sample or not direction_in_cell(column.header, column.sample[0]):
            continue
        found = {cell: direction_in_cell(column.header, cell) for cell in column.cells.drop_nulls().unique()}
        if not all(found.values()):
            continue
        _remove(sheet, column)
        arrows = {cell: ARROWS[better] for cell, better in found.items() if better}
        named = [each for each in sheet.with_role("metric") if {*words(each.name)} < {*words(column.header)}]
        if named and len({*arrows.values()}) == 1:
            max(named, key=lambda each: len(each.name)).header += min(arrows.values())
        elif shared is None:
            shared = column.cells.replace_strict(arrows, default=None)
    return shared


def take_units(sheet: Sheet, options: ReadOptions) -> Column | None:
    """Give `time_unit` to `time`, in a table whose metrics are rows. Remove `unit`, and return it."""
    kept = None
    for column in _unit_columns(sheet, options):
        if not _subject(column):
            kept = column
        elif metrics := _described_by(column, sheet, options):
            for metric in metrics:
                apply_units(metric, column.cells)
            _remove(sheet, column)
    return kept


def describe_by_rows(sheet: Sheet, options: ReadOptions, spreads: Spreads, warnings: list[Problem]) -> None:
    """Give the metrics the units and directions of their rows. One whose rows are unlike becomes several."""
    arrows, nothing = take_directions(sheet), pl.repeat(None, len(sheet.lines), dtype=pl.String, eager=True)
    units: dict[Column, pl.Series] = {}
    for column in _unit_columns(sheet, options):
        if metrics := [each for each in _described_by(column, sheet, options) if each not in units]:
            units |= dict.fromkeys(metrics, column.cells)
            _remove(sheet, column)
    metrics = sheet.with_role("metric")
    generic = [each for each in metrics if is_generic(each, options) or not each.is_named]
    labels = _telling_labels(sheet) if generic else None
    directed = [*generic, *units] or _lacking_direction(metrics, arrows)
    for metric in metrics:
        is_directed = metric in directed
        own = units.get(metric)
        if own is None and labels and metric in generic and not metric.unit and not _has_units(metric):
            own = _units_of_labels(labels)
        if own is not None or (is_directed and arrows is not None) or (labels and metric in generic):
            names = labels or next((c for c in sheet.with_role("dimension") if not c.numbers), None)
            stated = pl.DataFrame(
                {
                    "unit": nothing if own is None else own,
                    "arrow": nothing if arrows is None else arrows,
                    "label": names.cells if names and metric in generic else nothing,
                }
            )
            _split(sheet, metric, stated, spreads, warnings)


def _lacking_direction(metrics: list[Column], arrows: pl.Series | None) -> list[Column]:
    """Return the first metric, unless another's name shows that the stated direction is about that one."""
    stated = set() if arrows is None else set(arrows.unique())
    is_explained = any({ARROWS.get(guess_better(each.name, each.unit))} == stated for each in metrics)
    return [] if is_explained else metrics[:1]


def _split(
    sheet: Sheet, metric: Column, stated: pl.DataFrame, spreads: Spreads, warnings: list[Problem]
) -> None:
    distinct = stated.filter(metric.cells.is_not_null()).unique(maintain_order=True)
    kinds = [(_measure(unit), _arrow(metric, unit, arrow, label)) for unit, arrow, label in distinct.rows()]
    found = list(dict.fromkeys(kinds))
    # A row that lacks its unit among like ones is an error, and labels alone do not part like rows.
    is_guess = not stated["arrow"].count() and not any(map(stated_better, distinct["label"].drop_nulls()))
    measures = {measure for measure, _ in found}
    if len(found) < 2 or (is_guess and len(measures - {_measure(None)}) < 2 and not _are_opposed(found)):
        metric.header += found[0][1] if len(found) == 1 else ""
        apply_units(metric, stated["unit"])
        return
    check_width(len(sheet.columns) + len(found), len(sheet.lines))
    numbers = {kind: index for index, kind in enumerate(found)}
    numbered = distinct.with_columns(kind=pl.Series([numbers[kind] for kind in kinds]))
    rows = stated.join(numbered, stated.columns, "left", nulls_equal=True, maintain_order="left")["kind"]
    parts = []
    for index, (measure, arrow) in enumerate(found):
        ends = [measure] * (len(measures) > 1)
        if arrow and sum(measure == other for other, _ in found) > 1:
            ends.append(stated_better(arrow) or "")
        name, sources = (
            "_".join([metric.name, *ends]),
            pl.int_range(len(rows), eager=True).set(rows.ne_missing(index), None),
        )
        name = name if name == metric.name else sheet.free_name(name)
        part = replace(metric, name=name, header=name + arrow, cells=metric.cells.gather(sources))
        part.lines = metric.lines.gather(sources)
        apply_units(part, stated["unit"])
        spreads.gather(part, [metric], sources)
        spreads.columns |= {part: spreads.columns[metric]} if metric in spreads.columns else {}
        parts.append(part)
    at = sheet.columns.index(metric)
    sheet.columns[at : at + 1] = parts
    sheet.spelled_keys.update(metric.keys)
    message = (
        f"the rows of `{metric.name}` measure unlike things, so it became {quoted(p.name for p in parts)}"
    )
    warnings.append(Problem(message, sheet.header_line))


def _are_opposed(kinds: list[tuple[str, str]]) -> bool:
    return {arrow for _, arrow in kinds}.issuperset(ARROWS.values())


def _measure(unit: str | None) -> str:
    return name_key(measure_of(None if unit in (None, "-") else canonical_unit(unit or "") or unit))


def _arrow(metric: Column, unit: str | None, arrow: str | None, label: str | None) -> str:
    """Return a row's direction. Its label is guessed from only where its unit says nothing, as `MB` does."""
    said = stated_better(arrow or "") or stated_better(label or "") or stated_better(metric.header)
    known = canonical_unit(unit or "")
    better: Better = said or guess_better(
        metric.name if known or not unit else f"{metric.name} {unit}", known
    )
    if better == "none" and label and unit_kind(known) in ("size", "percent"):
        better = guess_better(label, known)
    return ARROWS.get(better, "") if said or unit else ""


def _label_unit(label: str) -> str | None:
    """Return the unit of `link (s)` or `startup_ms`, but not of `sleep_10_ms` or `copy 4 kB`."""
    name, unit = split_unit(label)
    is_amount = len(words(name)) < 2 or re.search(r"(?<![a-z\d])\d+[ _-]?[a-z%]+$", name.lower())
    return unit or (None if is_amount else unit_in_name(name))


def _telling_labels(sheet: Sheet) -> Column | None:
    """Return the dimension whose values each end in a unit or state a direction, or most in unlike ones."""
    for column in sheet.with_role("dimension"):
        labels = set(column.sample)
        said = list(filter(None, (unit_kind(_label_unit(each)) or stated_better(each) for each in labels)))
        is_telling = len(said) == len(labels) > 0 or (len(said) * 2 > len(labels) and len(set(said)) > 1)
        if is_telling and not column.numbers and column.cells.n_unique() <= _MOST_LABELS:
            return column
    return None


def _units_of_labels(labels: Column) -> pl.Series:
    units = {label: _label_unit(label) for label in labels.cells.drop_nulls().unique()}
    return labels.cells.replace_strict(units, default=None, return_dtype=pl.String)


def _remove(sheet: Sheet, column: Column) -> None:
    sheet.columns.remove(column)
    sheet.spelled_keys.update(column.keys)


def _unit_columns(sheet: Sheet, options: ReadOptions) -> list[Column]:
    """Return the columns of units, `time_unit` before `unit`."""
    asked = set(map(name_key, options.dims))
    columns = [c for c in sheet.with_role("dimension") if is_unit_name(c.name) and asked.isdisjoint(c.keys)]
    return sorted(columns, key=lambda column: -len(_subject(column)))


def _subject(units: Column) -> list[str]:
    """Return `time` for `time_unit`."""
    parts = words(units.name)
    return [word for word in parts if word not in ("unit", "units", "uom", "of", "metric")]


def _described_by(column: Column, sheet: Sheet, options: ReadOptions) -> list[Column]:
    """Return the metrics that a column of units is about."""
    units = column.cells.drop_nulls().unique().to_list()
    if not any(canonical_unit(unit) or is_throughput(unit, None) for unit in units):
        return []
    bare = [each for each in sheet.with_role("metric") if not each.unit and not _has_units(each)]
    stem = _subject(column)
    if stem and not is_metric_name(" ".join(stem)):
        return [each for each in bare if tuple(stem) == words(each.name)]
    if stem and (named := [each for each in bare if set(stem) <= set(words(each.name))]):
        return named
    if len(bare) == 1 and not stem:
        return bare
    kinds = (is_time, is_throughput)
    alike = [kind for kind in kinds if all(kind("", canonical_unit(unit)) for unit in units)]
    generic = [each for each in bare if is_generic(each, options)]
    return generic + [
        each for each in bare if each not in generic and any(kind(each.name, None) for kind in alike)
    ]


def _has_units(column: Column) -> bool:
    first = column.cells.drop_nulls().head(1).to_list()
    return any((numeral := parse_numeral(cell)) and numeral.unit for cell in first)


def apply_units(column: Column, units: pl.Series) -> None:
    own = units.filter(column.cells.is_not_null())
    stated = own.drop_nulls().unique().to_list()
    if len(stated) == 1 and not (own.null_count() and canonical_unit(stated[0])):
        column.unit = canonical_unit(stated[0]) or (None if stated[0] == "-" else stated[0])
    elif stated:
        has_digit = column.cells.str.contains("[0-9]").fill_null(False)
        column.cells = (column.cells + (" " + units).fill_null("")).zip_with(has_digit, column.cells)
