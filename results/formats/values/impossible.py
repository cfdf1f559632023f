"""Numbers that the others show to be untrue: a wrapped counter, and a percentile out of its range."""

import re
from math import inf
from typing import cast

import polars as pl

from results.formats.rows import SAMPLE, Metric, Rows, metric_column
from results.formats.values.name_directions import is_throughput, is_time
from results.formats.values.names import words
from results.formats.values.units import canonical_unit, conversion_factor, unit_kind

WIDEST_BUCKET = 2  # a percentile is the edge of a bucket, and so may be out of range by this factor

_HUGE = 1e15  # 2**64 divided by an interval of hours is still more
_STATISTIC = re.compile(
    r"(?<!/ )\b(?:(?P<low>min|minimum)|(?P<high>p?max|maximum)|median|med"
    r"|(?:p|pct|percentile) ?\d{2,5}(?: \d{1,4})?|\d\d(?: \d{1,4})?(?:th|st| %)(?: percentile| pct)?)(?= |$)"
)


def is_within(values: pl.Series, least: float, limit: float) -> bool:
    """Return whether all values are from `least` to under `limit`. This takes no query, so it is quick."""
    return not values.count() or least <= cast(float, values.min()) <= cast(float, values.max()) < limit


def is_wrapped(rows: Rows, metric: Metric) -> pl.Series | None:
    """Return which cells are just below a counter's limit, or a rate of that, and far above the others."""
    values = rows.frame[metric_column(metric.name)]
    if is_within(values, -inf, 2**31 - 1):
        return None
    is_paced = is_time(metric.name, metric.unit) or is_throughput(metric.name, metric.unit)
    at_64 = values.is_between(2**64 * 0.997, 2**64 * 1.001) | values.is_between(2**63 * 0.999, 2**63 * 1.001)
    suspect = at_64.clone()
    if (is_paced or rows.frame[SAMPLE].any()) and not re.search("flop|hash", metric.name.lower()):
        suspect |= values >= _HUGE
    if is_paced or (metric.sign and unit_kind(metric.unit) != "size"):
        suspect |= values.is_between(2**32 - 1000, 2**32 - 1) | (values == 2**31 - 1)
    others = values.filter(~suspect)
    if others.len() >= suspect.sum():
        gap = pl.select(pl.when(values >= _HUGE).then(1e6).otherwise(1e3)).to_series()
        return (suspect & (values / gap > others.max())) | (at_64 & is_paced)
    return at_64 & is_paced


def out_of_range(rows: Rows) -> dict[str, pl.Series]:
    """Return which cells of each percentile are far below their row's minimum, or above its maximum."""
    families: dict[tuple[str, ...], list[tuple[str | None, Metric]]] = {}
    for metric in rows.metrics:
        name = " ".join(words(metric.name))
        if len(found := list(_STATISTIC.finditer(name))) == 1:
            stem = (word for word in _STATISTIC.sub("", name).split() if not _is_unit(word, metric))
            families.setdefault(tuple(stem), []).append((found[0].lastgroup, metric))
    outside = {}
    for family in (each for each in families.values() if any(end for end, _ in each)):
        for percentile in (metric for end, metric in family if not end):
            ends = {end: _in_unit(rows, metric, percentile.unit) for end, metric in family if end}
            cells = _outside(rows.frame[metric_column(percentile.name)], ends.get("low"), ends.get("high"))
            # Columns that never agree, and state no unit, are rather in different units.
            if percentile.unit or not cells.all() or cells.count() < 3:
                outside[percentile.name] = cells
    return outside


def _is_unit(word: str, metric: Metric) -> bool:
    return metric.unit is not None and canonical_unit(word) == metric.unit


def _in_unit(rows: Rows, metric: Metric, unit: str | None) -> pl.Series | None:
    factor = 1 if metric.unit == unit else conversion_factor(metric.unit or "", unit or "")
    return rows.frame[metric_column(metric.name)] * factor if factor else None


def _outside(values: pl.Series, lows: pl.Series | None, highs: pl.Series | None) -> pl.Series:
    value, low, high = pl.lit(values), pl.lit(lows, pl.Float64), pl.lit(highs, pl.Float64)
    below = (low > 0) & (value * WIDEST_BUCKET < low)
    above = (high > 0) & (value > high * WIDEST_BUCKET)
    is_range = (low <= high).fill_null(True)
    return pl.select(
        pl.when(value.is_not_null()).then((below | above).fill_null(False) & is_range)
    ).to_series()
