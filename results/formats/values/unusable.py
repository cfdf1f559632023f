"""Numbers that are no measurement: an infinite one, a time below zero, and others that cannot be true."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf

import polars as pl

from results.formats.problems import Problem
from results.formats.rows import LINE, Metric, Rows, dim_column, metric_column
from results.formats.text import counted, first_lines
from results.formats.values.impossible import is_within, is_wrapped, out_of_range
from results.formats.values.name_directions import is_difference, is_throughput, is_time
from results.formats.values.outcomes import mark_failed

_INFINITE = "an infinite value, which is not usable"
_NEGATIVE = "a time or a throughput below zero, which is no measurement"
_WRAPPED = "a huge value, as of a counter that wrapped around"
_OUT_OF_RANGE = "a percentile far below the minimum or above the maximum"


def drop_unusable(rows: Rows, *, is_table: bool) -> Rows:
    """Take such numbers as missing, and mark a run that took for ever as failed."""
    infinities: dict[str, pl.Series] = {}
    negatives: dict[str, pl.Series] = {}
    for metric in rows.metrics:
        values = rows.frame[metric_column(metric.name)]
        if is_within(values, 0, inf):
            continue
        infinite, negative = values.is_infinite().fill_null(False), (values < 0).fill_null(False)
        measured = _is_measured(rows, metric)
        timed = is_time(metric.name, metric.unit)
        is_signed = is_table and metric.undirected  # as `better=NAME=none` says
        negative &= (
            measured & ~infinite & (not is_signed and (timed or is_throughput(metric.name, metric.unit)))
        )
        if timed or metric.better == "lower" or (metric.name == "value" and metric.better != "higher"):
            reasons = pl.select(pl.when(infinite & measured).then(pl.lit(f"`{metric.name}` is infinite")))
            rows = mark_failed(rows, reasons.to_series(), metric.name)
        infinities[metric.name], negatives[metric.name] = infinite, negative
    rows = _drop(_drop(rows, _INFINITE, infinities), _NEGATIVE, negatives)
    rows = _drop(rows, _WRAPPED, {metric.name: is_wrapped(rows, metric) for metric in rows.metrics})
    return _drop(rows, _OUT_OF_RANGE, out_of_range(rows))


def _drop(rows: Rows, what: str, cells: Mapping[str, pl.Series | None]) -> Rows:
    found = {
        name: where.fill_null(False) for name, where in cells.items() if where is not None and where.any()
    }
    if not found:
        return rows
    warning = taken_as_missing(what, {name: rows.frame[LINE].filter(where) for name, where in found.items()})
    kept = [rows.frame[metric_column(name)].set(where, None) for name, where in found.items()]
    return replace(rows, frame=rows.frame.with_columns(kept), warnings=[*rows.warnings, warning])


def taken_as_missing(what: str, lines_by_metric: dict[str, pl.Series]) -> Problem:
    lines = pl.concat(lines_by_metric.values())
    first = lines.drop_nulls().unique().sort().head(10).to_list()
    message = f"{counted(len(lines), 'cell')} with {what}, taken as missing"
    [name, *others] = lines_by_metric
    return Problem(
        message + (f": {first_lines(first)}" if first else ""),
        next(iter(first), None),
        None if others else name,
    )


def _is_measured(rows: Rows, metric: Metric) -> pl.Series:
    """Return which cells did not stand under a header such as `diff`."""
    if rows.across and not is_difference(metric.name):
        headers = rows.frame[dim_column(rows.across)]
        return ~headers.is_in(list(filter(is_difference, headers.drop_nulls().unique()))).fill_null(False)
    return pl.repeat(not is_difference(metric.name), rows.frame.height, eager=True)
