"""Settles roles, spellings, units and directions: an option beats a hint, which beats a guess."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from results.formats.column_hints import ColumnHints, Role
from results.formats.name_patterns import NamePatterns
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem, no_such
from results.formats.processes import numbers_requests
from results.formats.rows import (
    LINE,
    SAMPLE,
    TIME,
    Metric,
    Rows,
    dim_column,
    find_name,
    metric_column,
    name_key,
    note_column,
)
from results.formats.text import storable
from results.formats.values.dates import normalise_dates
from results.formats.values.measures import Cells, read_measures, scaled
from results.formats.values.name_directions import guess_better
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import customary_unit, is_spread, split_unit, unit_in_name, words
from results.formats.values.units import canonical_unit, exact_factor, is_multiple
from results.formats.values.warmups import says_warmup

_COLUMN = {"dimension": dim_column, "repeat": dim_column, "metric": metric_column, "note": note_column}


def chosen_roles(options: ReadOptions) -> dict[str, Role]:
    """Return the roles that the options give, by name_key."""
    repeat = [options.repeat] if options.repeat and options.repeat != "none" else []
    lists: dict[Role, list[str]] = {
        "dimension": [name for name in options.dims if not find_name(name, repeat)],
        "repeat": repeat,
        "metric": options.metrics,
        "note": options.notes,
        "ignore": options.ignore,
    }
    roles: dict[str, Role] = {}
    for role, names in lists.items():
        for name in names:
            if (other := roles.setdefault(name_key(name), role)) != role:
                raise InputError(f"`{name}` is given two roles: {other} and {role}")
    return roles


def apply_roles(rows: Rows, options: ReadOptions, hints: ColumnHints, settled: Collection[str]) -> Rows:
    """Give columns their roles, except those in `settled`, which a table's reader has dealt with."""
    chosen, present = chosen_roles(options), _roles(rows)
    known = {name_key(name) for name in present}.union(settled)
    named = [*options.dims, *options.metrics, *options.notes, *options.ignore, options.repeat or ""]
    named = [name for name in named if name_key(name) in chosen]
    if not options.lenient and (unknown := [name for name in named if name_key(name) not in known]):
        raise InputError(no_such("column", unknown[0], [*present, *rows.ignored]))
    for name, role in present.items():
        key = name_key(name)
        if key in settled:
            continue
        wanted = chosen.get(key) or _remembered_role(rows, name, role, hints)
        if wanted != role:
            rows = _with_role(rows, name, role, "dimension" if wanted == "repeat" else wanted, options)
    if not rows.metrics:
        raise InputError("no metric is left; name one in `metrics`")
    keys = frozenset(chosen).union(name_key(split_unit(name)[0]) for name in named)
    return _with_repeats_in_path(
        replace(rows, repeat=_repeat(rows, options, hints), chosen=keys), options, hints
    )


def _with_repeats_in_path(rows: Rows, options: ReadOptions, hints: ColumnHints) -> Rows:
    """Let a part of `paths` that is named `run` or `repeat` number repeats, beside the file's own."""
    for name in rows.labels if options.repeat != "none" else []:
        is_free = name in ("run", "repeat") and name != rows.repeat and not find_name(name, options.dims)
        if is_free and name in NamePatterns("paths", hints.for_labels(options).paths).names:
            return replace(rows, nested_repeat=name) if rows.repeat else replace(rows, repeat=name)
    return rows


def _roles(rows: Rows) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    roles.update((name, "dimension") for name in rows.dimensions)
    roles.update((metric.name, "metric") for metric in rows.metrics)
    roles.update((name, "note") for name in rows.notes)
    return roles


def _remembered_role(rows: Rows, name: str, role: Role, hints: ColumnHints) -> Role:
    known = hints.role(name_key(name))
    if not known or name in rows.labels or name == rows.across or _is_sample_time(rows, name):
        return role
    if known == "metric" and role != "metric":
        cells = rows.frame[_COLUMN[role](name)]
        return "metric" if cells.cast(pl.Float64, strict=False).count() == cells.count() else role
    return known


def _is_sample_time(rows: Rows, name: str) -> bool:
    return name == TIME and name in rows.dimensions and rows.frame[SAMPLE].any()


def _with_role(rows: Rows, name: str, role: Role, wanted: Role, options: ReadOptions) -> Rows:
    if role == wanted:
        return rows
    if _is_sample_time(rows, name):
        raise InputError(f"`{TIME}` tells this file's samples apart, and has to stay a dimension")
    cells = rows.frame[_COLUMN[role](name)]
    rows = replace(
        rows,
        frame=rows.frame.drop(cells.name),
        dimensions=[each for each in rows.dimensions if each != name],
        metrics=[each for each in rows.metrics if each.name != name],
        notes=[each for each in rows.notes if each != name],
        across=None if rows.across == name else rows.across,
    )
    if wanted == "ignore":
        return replace(rows, ignored=[*rows.ignored, name])
    if wanted == "metric":
        warnings = list(rows.warnings)
        [measure] = read_measures([Cells(name, cells, rows.frame[LINE])], options, ",", warnings)
        metric = Metric(name, measure.unit, guess_better(name, measure.unit))
        cells, rows = measure.values, replace(rows, metrics=[*rows.metrics, metric], warnings=warnings)
    else:
        if role == "metric":
            cells = cells.cast(pl.String).str.strip_suffix(".0")
        if wanted == "note":
            rows = replace(rows, notes=[*rows.notes, name])
        else:
            warnings = list(rows.warnings)
            cells = normalise_dates(name, cells, rows.frame[LINE], warnings)
            rows = replace(rows, dimensions=[*rows.dimensions, name], warnings=warnings)
    return replace(rows, frame=rows.frame.with_columns(cells.alias(_COLUMN[wanted](name))))


def _repeat(rows: Rows, options: ReadOptions, hints: ColumnHints) -> str | None:
    if options.repeat == "none":
        return None
    if options.repeat and (name := find_name(options.repeat, rows.dimensions)):
        return name
    guesses = []
    for name in rows.dimensions:
        known = hints.role(name_key(name))
        if known == "repeat":
            return name
        if not known and (name == rows.repeat or _numbers_repeats(rows, name)):
            guesses.append(name)
    return rows.repeat if rows.repeat in guesses else next(iter(guesses), None)


def _numbers_repeats(rows: Rows, name: str) -> bool:
    cells = rows.frame[dim_column(name)]
    is_named_so = name_kind(name) is Kind.REPEAT or numbers_requests(name, cells)
    others = cells.filter(cells.cast(pl.Int64, strict=False).is_null()).drop_nulls() if is_named_so else cells
    return is_named_so and says_warmup(others).all()


def respell(rows: Rows, hints: ColumnHints) -> Rows:
    """Return every name as the dataset already spells it."""

    def spelled(name: str) -> str:
        column = hints.columns.get(name_key(name))
        return column.name if column else name

    groups = [
        (rows.dimensions, dim_column),
        (rows.notes, note_column),
        ([m.name for m in rows.metrics], metric_column),
    ]
    renames = {column(name): column(spelled(name)) for names, column in groups for name in names}
    if len(set(renames.values())) < len(renames):
        return rows  # a tool's two names that differ only in case
    return replace(
        rows,
        frame=rows.frame.rename(renames),
        dimensions=list(map(spelled, rows.dimensions)),
        metrics=[replace(metric, name=spelled(metric.name)) for metric in rows.metrics],
        notes=list(map(spelled, rows.notes)),
        repeat=rows.repeat and spelled(rows.repeat),
        across=rows.across and spelled(rows.across),
        labels={spelled(name): text for name, text in rows.labels.items()},
    )


def describe_metrics(rows: Rows, options: ReadOptions, hints: ColumnHints, *, guess: bool) -> Rows:
    """Settle units and directions. Only tables need a `guess`: a tool's reader knows its metrics."""
    names = [metric.name for metric in rows.metrics]
    for name in (*options.unit, *options.better):
        if not options.lenient and not find_name(name, [*names, *rows.ignored]):
            raise InputError(no_such("metric", name, names))
    units = {name_key(name): canonical_unit(unit) or storable(unit) for name, unit in options.unit.items()}
    directions = {name_key(name): better for name, better in options.better.items()}
    frame, warnings, metrics = rows.frame, list(rows.warnings), []
    for metric in rows.metrics:
        key, column = name_key(metric.name), metric_column(metric.name)
        known = hints.metrics.get(key)
        is_scaled = guess and metric.unit == unit_in_name(metric.name) and any(map(is_multiple, words(key)))
        if (
            is_scaled
            and known
            and known.unit == "1/s"
            and metric.unit != "k/s"
            and key not in (hints.units or ())
        ):
            metric = replace(metric, unit="1/s")  # as earlier releases stored `mops/s`
        unit = (
            units.get(key)
            or metric.unit
            or hints.given_unit(key)
            or (customary_unit(metric.name) if guess else None)
            or (known.unit if known and not frame[column].count() else None)
        )
        if unit and metric.unit and unit != metric.unit:
            factor = exact_factor(metric.unit, unit)
            done = f"was converted to {unit}" if factor else f"is now called {unit}, with the same numbers"
            warnings.append(
                Problem(f"`{metric.name}` is in {metric.unit} in the file, and {done}", None, metric.name)
            )
            if factor:
                frame = frame.with_columns(scaled(frame[column], factor))
        is_stated = metric.sign or metric.undirected
        better = guess_better(metric.name, unit) if guess and not is_stated else metric.better
        # A score in ms and a score in ops/s share a name, but not a direction.
        if known and (
            exact_factor(known.unit or "", unit or "") or (not known.unit and known.better != "none")
        ):
            # What the dataset did not know, or had from the name, gives way to what the file states.
            is_from_name = guess and known.better == guess_better(metric.name, unit)
            gives_way = not known.undirected and (not known.sign or is_from_name)
            better = better if gives_way and (is_stated or not guess) else known.better
        better = directions.get(key, better)
        said = (
            key in directions or metric.undirected or (known and known.undirected) or is_spread(metric.name)
        )
        metrics.append(Metric(metric.name, unit, better, undirected=bool(said) and better == "none"))
    return replace(rows, frame=frame, metrics=metrics, warnings=warnings, given_units=units)
