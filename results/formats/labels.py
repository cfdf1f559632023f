"""Dimensions that the user adds: `label`, `paths`, and `extract` from the path or from another dimension."""

from dataclasses import replace

import polars as pl

from results.formats.name_patterns import NamePatterns
from results.formats.options import ReadOptions
from results.formats.patterns import Pattern
from results.formats.problems import InputError, Problem, no_such
from results.formats.rows import (
    LINE,
    RUN_DIMENSIONS,
    TIME,
    Rows,
    dim_column,
    find_name,
    name_key,
    note_column,
)
from results.formats.sheet import check_text, check_width
from results.formats.text import counted, excerpt, storable
from results.formats.tools import tool_formats
from results.formats.values.dates import normalise_dates

PATH = "path"


def add_labels(rows: Rows, path: str, options: ReadOptions) -> Rows:
    check_text(sum(map(len, options.label.values())) * rows.frame.height)
    for name, text in options.label.items():
        if name_key(name) == "date":
            rows, text = _with_iso_date(rows, name, text)
        rows = _give_way_to_run(rows, name, text)
        rows = _label(rows, name, text)
    if options.paths:
        rows = _label_by_path(rows, path, NamePatterns("paths", options.paths))
    for source, expression in options.extract:
        pattern = Pattern("extract", expression)
        if name_key(source) == PATH:
            rows = _extract_from_path(rows, path, pattern)
        elif column := find_name(source, [*rows.dimensions, *rows.notes]):
            rows = _extract_from_column(rows, column, pattern)
        elif not options.lenient:
            raise InputError(no_such("dimension", source, [*rows.dimensions, PATH]))
    return rows


def _label(rows: Rows, name: str, text: str) -> Rows:
    name, text = storable(name.strip()), storable(text)
    rows, name = _add_dimension(rows, name, pl.repeat(text, rows.frame.height, eager=True), "the label")
    return replace(rows, labels=rows.labels | {name: text})


def _with_iso_date(rows: Rows, name: str, text: str) -> tuple[Rows, str]:
    """Spell a date as a column's would be, since runs are ordered by it."""
    warnings: list[Problem] = []
    [text] = normalise_dates(name, pl.Series([storable(text)]), pl.Series([None]), warnings)
    if not warnings and not text[:4].isdigit():
        warnings.append(Problem(f"{excerpt(text)} is no date, so it cannot order runs", None, name))
    return replace(rows, warnings=[*rows.warnings, *warnings]), text


def _give_way_to_run(rows: Rows, name: str, text: str) -> Rows:
    """Keep the file's own commit, branch, date or testbed as a note, where a label gives another.

    As a dimension it would part each run's series from the last one's. One that tells rows apart stays.
    """
    own = find_name(name, [*rows.dimensions, *rows.notes])
    if not own or name_key(name) not in RUN_DIMENSIONS or own in rows.labels:
        return rows
    cells = rows.frame[dim_column(own) if own in rows.dimensions else note_column(own)]
    is_tool = rows.format in tool_formats()
    new = f"{rows.format if is_tool else 'file'}_{own}"
    tells_apart = own in rows.dimensions and cells.drop_nulls().n_unique() > 1
    if tells_apart or not (cells != text).any() or find_name(new, [*rows.dimensions, *rows.notes]):
        return rows
    said = Problem(f"the label `{name}` beats the file's own, which is kept as the note `{new}`", None, own)
    return replace(
        rows,
        frame=rows.frame.rename({cells.name: note_column(new)}),
        dimensions=[each for each in rows.dimensions if each != own],
        notes=[*(each for each in rows.notes if each != own), new],
        repeat=None if rows.repeat == own else rows.repeat,
        warnings=rows.warnings if is_tool else [*rows.warnings, said],
    )


def _label_by_path(rows: Rows, path: str, patterns: NamePatterns) -> Rows:
    if not patterns.covers(path):
        message = f"`paths` does not match `{path}`, so the rows have no dimension from it"
        return replace(rows, warnings=[*rows.warnings, Problem(message)])
    for name, text in (patterns.parts(path) or {}).items():
        rows = _label(rows, name, text)
    return rows


def _extract_from_path(rows: Rows, path: str, pattern: Pattern) -> Rows:
    if (groups := pattern.search(path)) is None:
        message = (
            f"`extract` does not match the path `{path}`, so the rows have no `{pattern.names[0]}` from it"
        )
        return replace(rows, warnings=[*rows.warnings, Problem(message)])
    for name, text in zip(pattern.names, groups, strict=True):
        if text is not None:
            rows = _label(rows, name, text)
    return rows


def _extract_from_column(rows: Rows, source: str, pattern: Pattern) -> Rows:
    cells = rows.frame[dim_column(source) if source in rows.dimensions else note_column(source)]
    found = {text: pattern.search(text) for text in cells.drop_nulls().unique(maintain_order=True)}
    if unmatched := [text for text, groups in found.items() if groups is None]:
        count = counted(len(unmatched), "value")
        message = f"`extract` does not match {count} of `{source}`, such as {excerpt(unmatched[0])}"
        line = rows.frame[LINE][(cells == unmatched[0]).arg_max() or 0]
        rows = replace(rows, warnings=[*rows.warnings, Problem(message, line, source)])
    for index, name in enumerate(pattern.names):
        replaces = name_key(name) == name_key(source)
        parts = {
            text: groups[index] if groups else text if replaces else None for text, groups in found.items()
        }
        column = cells.replace_strict(parts, default=None, return_dtype=pl.String) if parts else cells
        if not replaces:
            rows, _ = _add_dimension(rows, name, column, "`extract`")
            continue
        rows = replace(rows, frame=rows.frame.with_columns(column))
        if source in rows.labels:
            rows = replace(rows, labels=rows.labels | {source: column[0] or ""})
    return rows


def _with_tool_giving_way(rows: Rows, name: str, values: pl.Series) -> Rows:
    """Rename a tool's column that says otherwise than the user: `version` to `sysbench_version`."""
    own = find_name(name, [*rows.dimensions, *rows.notes])
    if not own or rows.format not in tool_formats() or own in (*rows.labels, TIME):
        return rows
    column, new = dim_column if own in rows.dimensions else note_column, f"{rows.format}_{own}"
    if not (rows.frame[column(own)] != values).any() or find_name(new, [*rows.dimensions, *rows.notes]):
        return rows
    return replace(
        rows,
        frame=rows.frame.rename({column(own): column(new)}),
        dimensions=[new if each == own else each for each in rows.dimensions],
        notes=[new if each == own else each for each in rows.notes],
        repeat=new if rows.repeat == own else rows.repeat,
    )


def _add_dimension(rows: Rows, name: str, values: pl.Series, origin: str) -> tuple[Rows, str]:
    if name_key(name) == "metric":
        raise InputError(f"{origin} may not make a dimension `metric`: reports use that word")
    if find_name(name, [metric.name for metric in rows.metrics]):
        raise InputError(f"{origin} makes a dimension `{name}`, but the file has a metric of that name")
    rows = _with_tool_giving_way(rows, name, values)
    frame, dimensions, notes = rows.frame, rows.dimensions, rows.notes
    if note := find_name(name, notes):
        frame = frame.rename({note_column(note): dim_column(note)})
        dimensions, notes = [*dimensions, note], [each for each in notes if each != note]
    if known := find_name(name, dimensions):
        name, present = known, frame[dim_column(known)]
        if len(clashes := (present != values).arg_true()):
            row = clashes[0]
            message = (
                f"{origin} says `{name}` is {excerpt(values[row])}, but it is already {excerpt(present[row])}"
            )
            raise InputError(Problem(message, None if name in rows.labels else frame[LINE][row], name))
        values = present.fill_null(values)
    else:
        dimensions = [*dimensions, name]
        check_width(len(dimensions) + len(rows.metrics) + len(notes), frame.height)
    frame = frame.with_columns(values.alias(dim_column(name)))
    return replace(rows, frame=frame, dimensions=dimensions, notes=notes), name
