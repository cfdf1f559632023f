"""Numbers that are no measurement: an infinite one, and a time or a throughput below zero."""

from dataclasses import replace

import polars as pl

from results.formats.problems import Problem
from results.formats.rows import LINE, Metric, Rows, dim_column, metric_column
from results.formats.text import counted, first_lines
from results.formats.values.names import is_difference, is_throughput, is_time
from results.formats.values.outcomes import mark_failed

_INFINITE = "an infinite value, which is not usable"
_NEGATIVE = "a time or a throughput below zero, which is no measurement"


def drop_unusable(rows: Rows, *, is_table: bool) -> Rows:
    """Take such numbers as missing, and mark a run that took for ever as failed."""
    dropped: dict[str, dict[str, pl.Series]] = {_INFINITE: {}, _NEGATIVE: {}}
    for metric in rows.metrics:
        values = rows.frame[metric_column(metric.name)]
        infinite, negative = values.is_infinite().fill_null(False), (values < 0).fill_null(False)
        if not (infinite.any() or negative.any()):
            continue
        measured = _is_measured(rows, metric)
        timed = is_time(metric.name, metric.unit)
        is_signed = is_table and metric.undirected  # as `better=NAME=none` says
        negative &= (
            measured & ~infinite & (not is_signed and (timed or is_throughput(metric.name, metric.unit)))
        )
        if timed or metric.better == "lower" or (metric.name == "value" and metric.better != "higher"):
            reasons = pl.select(pl.when(infinite & measured).then(pl.lit(f"`{metric.name}` is infinite")))
            rows = mark_failed(rows, reasons.to_series(), metric.name)
        for what, where in ((_INFINITE, infinite), (_NEGATIVE, negative)):
            if where.any():
                dropped[what][metric.name] = rows.frame[LINE].filter(where)
        rows = replace(rows, frame=rows.frame.with_columns(values.set(infinite | negative, None)))
    warnings = [taken_as_missing(what, lines) for what, lines in dropped.items() if lines]
    return replace(rows, warnings=[*rows.warnings, *warnings])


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
