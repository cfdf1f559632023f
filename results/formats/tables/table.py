"""Reads a table."""

import csv
import io

import polars as pl

from results.formats.memory import Memory
from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem, no_such
from results.formats.rows import (
    FAILED,
    LINE,
    SAMPLE,
    Metric,
    Rows,
    dim_column,
    metric_column,
    name_key,
    note_column,
)
from results.formats.source import Source

KNOWN = {"qps": Metric("qps", "1/s", "higher"), "tps": Metric("tps", "1/s", "higher")}


def read_table(source: Source, options: ReadOptions, memory: Memory) -> Rows:
    records = [(n, row) for n, row in enumerate(csv.reader(io.StringIO(source.text)), 1) if row]
    if len(records) < 2:
        raise NoResultsError("the file has a header but no rows" if records else "the file is empty")
    names = [name_key(name) for name in records[0][1]]
    lines = [line for line, _ in records[1:]]
    for line, row in records[1:]:
        if len(row) != len(names):
            raise InputError(Problem(f"{len(row)} fields, but the header has {len(names)}", line))
    roles = {key: column.role for key, column in memory.columns.items()}
    for listed, role in (
        (options.dims, "dimension"),
        (options.metrics, "metric"),
        (options.notes, "note"),
        (options.ignore, "ignore"),
    ):
        for name in listed:
            if name_key(name) not in names:
                raise InputError(no_such("column", name, names))
            roles[name_key(name)] = role  # type: ignore[assignment]
    frame = pl.DataFrame({LINE: pl.Series(lines, dtype=pl.UInt32)})
    dims, notes, metrics = [], [], []
    for index, name in enumerate(names):
        cells = pl.Series([row[index].strip() or None for _, row in records[1:]], dtype=pl.String)
        numbers = cells.cast(pl.Float64, strict=False)
        numeric = name in KNOWN or (
            numbers.count() * 2 > cells.count() and name not in ("threads", "run", "bp", "version")
        )
        role = roles.get(name) or ("metric" if numeric else "dimension")
        if role == "metric":
            for bad in (cells.is_not_null() & numbers.is_null()).arg_true():
                raise InputError(Problem(f"`{cells[bad]}` is not a number", lines[bad], name))
            metrics.append(name)
            frame = frame.with_columns(numbers.alias(metric_column(name)))
        elif role == "note":
            notes.append(name)
            frame = frame.with_columns(cells.alias(note_column(name)))
        elif role != "ignore":
            dims.append(name)
            frame = frame.with_columns(cells.alias(dim_column(name)))
    across = options.across or (
        memory.across if memory.across not in names and memory.value not in names else None
    )
    if across:
        value = options.value or memory.value or "value"
        frame = frame.rename({metric_column(name): name for name in metrics}).unpivot(
            metrics,
            index=[LINE, *map(dim_column, dims), *map(note_column, notes)],
            variable_name=dim_column(across),
            value_name=metric_column(value),
        )
        dims, metrics = [*dims, across], [value]
    frame = frame.with_columns(
        pl.lit(False).alias(SAMPLE),
        pl.lit(None, pl.String).alias(FAILED),
        *(pl.lit(text).alias(dim_column(name)) for name, text in options.label.items()),
    )
    described = [
        KNOWN.get(name) or (Metric(name, "ms", "lower") if name.endswith("_ms") else Metric(name))
        for name in metrics
    ]
    return Rows(
        "csv",
        frame,
        [*dims, *options.label],
        described,
        notes,
        "run" if "run" in dims else None,
        across,
        labels=options.label,
    )
