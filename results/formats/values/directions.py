"""Directions that a table's numbers show, where a metric's name alone does not."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from results.formats.column_hints import ColumnHints
from results.formats.options import ReadOptions
from results.formats.problems import Problem
from results.formats.rows import Better, Metric, Rows, dim_column, metric_column, name_key
from results.formats.text import word_set
from results.formats.values.names import is_spread, words
from results.formats.values.units import unit_kind

TRY = "try"

_WORK = "(?:requests|reqs|ops|operations|transactions|txns|queries|messages|events)"
_COUNTING = "(?:n|num|number|of|count|total|completed?|successful|processed|done)"
_WORK_DONE = re.compile(rf"(?:{_COUNTING} )*{_WORK}(?: {_COUNTING})*")
_RUN_LENGTH = re.compile(
    r"(?:(?:total|run|test|benchmark) )?(?:duration|elapsed|runtime|time|seconds)(?: time| [mun]?s| secs?)?"
)
_STORED = word_set("disk storage binary executable compressed compr index db database bundle total data")
_STEADY = 0.01


def is_stored_size(name: str, unit: str | None = None) -> bool:
    """Return whether it is like `index_size` or `bytes on disk`."""
    parts = set(words(name))
    subject = {word for word in parts - {"on", "size"} if unit_kind(word) != "size"}
    # `total_bytes` may have been sent.
    is_size = "size" in parts or (
        ("bytes" in parts or unit_kind(unit) == "size") and not subject <= {"total", "data"}
    )
    return is_size and bool(subject) and subject <= _STORED


def with_shown_directions(rows: Rows, options: ReadOptions, hints: ColumnHints) -> Rows:
    """Add the directions that neither an option nor an earlier upload has settled."""
    settled = {*map(name_key, options.better), *hints.metrics}
    shown = _of_timed_runs(rows)
    warnings = list(rows.warnings)
    for metric in rows.metrics:
        if metric.better != "none" or metric.undirected or name_key(metric.name) in settled:
            continue
        values = _values(rows, metric)
        are_timings = words(metric.name)[-1:] in (("times",), ("timings",), ("durations",))
        if is_stored_size(metric.name, metric.unit) or (are_timings and (values % 1 != 0).any()):
            shown[metric.name] = "lower"
        elif not metric.unit and _is_first_try_cold(rows, metric):
            shown[metric.name] = "lower"
            message = f"`{metric.name}` was taken as a time, since first tries are the highest; see `better`"
            warnings.append(Problem(message, None, metric.name))
    metrics = [
        replace(metric, better=shown[metric.name], undirected=shown[metric.name] == "none")
        if metric.name in shown and name_key(metric.name) not in settled and not is_spread(metric.name)
        else metric
        for metric in rows.metrics
    ]
    return replace(rows, metrics=metrics, warnings=warnings)


def _values(rows: Rows, metric: Metric) -> pl.Series:
    return rows.frame[metric_column(metric.name)].drop_nulls()


def _of_timed_runs(rows: Rows) -> dict[str, Better]:
    """Where runs were given a fixed time, more work is better, and the time says nothing."""
    counts = [m for m in rows.metrics if not m.unit and _WORK_DONE.fullmatch(" ".join(words(m.name)))]
    lengths = [m for m in rows.metrics if _RUN_LENGTH.fullmatch(" ".join(words(m.name)))]
    if not counts or len(lengths) != 1:
        return {}
    times = _values(rows, lengths[0]).to_numpy()
    if not len(times) or times.min() <= 0 or np.ptp(times) > _STEADY * times.min():
        return {}
    shown: dict[str, Better] = {}
    for count in counts:
        done = _values(rows, count).to_numpy()
        if len(done) > 1 and np.ptp(done) > 5 * _STEADY * done.min():
            shown |= {count.name: "higher", lengths[0].name: "none"}
        elif (done % 50).any() and _is_just_over_round(times.min()):
            shown[count.name] = "higher"
    return shown


def _is_just_over_round(time: float) -> bool:
    """Return whether it is like 60.02 or 1800.4, in any unit."""
    digits = float(f"{time:e}".partition("e")[0])
    return any(1 <= digits / chosen < 1 + _STEADY / 2 for chosen in (1, 1.2, 1.5, 1.8, 2, 3, 3.6, 5, 6, 9))


def _is_first_try_cold(rows: Rows, metric: Metric) -> bool:
    """Return whether most first tries stand well above later ones that agree, and none well below."""
    if TRY not in rows.dimensions or len(rows.dimensions) < 2:
        return False
    value, is_first = pl.col(metric_column(metric.name)), pl.col(dim_column(TRY)) == "1"
    later = value.filter(~is_first)
    tries = (
        rows.frame.group_by(dim_column(name) for name in rows.dimensions if name != TRY)
        .agg(first=value.filter(is_first).max(), low=later.min(), high=later.max(), count=later.count())
        .filter(pl.col("count") > 1)
        .drop_nulls("first")
    )
    is_cold = (tries["first"] > tries["high"] * 1.2) & (tries["high"] < tries["low"] * 1.2)
    return is_cold.sum() * 2 > max(len(tries), 2) and not (tries["first"] * 1.2 < tries["low"]).any()
