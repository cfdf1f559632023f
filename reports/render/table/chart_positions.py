"""Where a line's points fall along x, where results are missing between them, and which are drawn."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reports.analysis.data import MARKS
from reports.analysis.groups import Floats, Keys
from reports.analysis.ordering import are_versions
from reports.analysis.runs import moment
from results.formats.rows import name_key
from results.formats.values.name_kinds import DATE_WORDS

MOST_POINTS = 2000  # of one series
GAPS = "gaps"  # a column: how many gaps the series has had, up to this point
LATE, PAUSED = 1.5, 10  # times the usual step: of a regular series, and of any other
_DAY = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?(?=$|[T ])")


def instants(name: str, labels: Sequence[str]) -> Floats | None:
    """Return dates as milliseconds since 1970, whatever their forms; None unless all are dates."""
    found = []
    for label in labels:
        if day := _DAY.match(label):
            iso = f"{day[1]}-{day[2]:0>2}-{day[3] or 1:0>2}{label[day.end() :].removesuffix(' UTC')}"
        else:  # 20260301 is a date only if the dimension says so
            iso = label if name_key(name) in DATE_WORDS and len(label.partition("T")[0]) == 8 else ""
        if (at := moment(iso)) is None:
            return None
        found.append(at.timestamp() * 1000)
    return np.array(found)


def numbers(name: str, labels: Sequence[str]) -> Floats | None:
    """Return rising numbers as such; None for any other labels."""
    texts = pl.Series(labels, dtype=pl.String)
    found = texts.cast(pl.Float64, strict=False)
    if found.has_nulls() or not found.is_finite().all() or are_versions(name, texts) or not found.is_sorted():
        return None
    return found.to_numpy()


def gaps(
    own: Keys, blank: Keys, series_at: Keys, times: Floats | None, *, are_dates: bool
) -> NDArray[np.bool_]:
    """Return for each of a series's points whether a result is missing just before it.

    `own` are its places along x, in order, and `blank` those where its cell has no value. `series_at`
    counts the series at each place, and `times` has each place's time, if x is one.
    """
    # Series that were measured at places of their own do not lack each other's.
    is_in_step = (series_at[own] > 1).mean() > 0.5 or series_at.sum() == own.size + blank.size
    skips = (np.diff(own) > 1) & is_in_step
    if times is not None and own.size > 2:
        steps = np.diff(times[own])
        usual = np.quantile(steps, 0.5, method="lower")
        is_regular = (np.abs(steps - usual) <= 0.25 * usual).mean() >= 2 / 3
        is_late = (steps > LATE * usual) & (skips | is_regular | (steps > PAUSED * usual))
        skips = is_late | (skips & are_dates)  # along `time`, it may only be sampled less often
    return np.append(False, skips | (np.diff(np.searchsorted(np.sort(blank), own)) > 0))


def thinned(points: pl.DataFrame) -> pl.DataFrame:
    """Keep the ends, and the lowest and highest of each stretch, so that a stall stays visible."""
    if points.height <= MOST_POINTS:
        return points
    index = pl.int_range(pl.len(), dtype=pl.Int64)
    points = points.with_columns(
        index.alias("index"),
        (index * (MOST_POINTS // 2 - 1) // pl.len()).alias("stretch"),
        pl.when(pl.col(GAPS).diff() > 0).then(pl.col("x").diff()).alias("skipped"),
    )
    extremes = points.group_by("stretch").agg(
        lowest=pl.col("index").get(pl.col("value").arg_min()),
        highest=pl.col("index").get(pl.col("value").arg_max()),
        failed=pl.col("index").filter(pl.col(MARKS).is_not_null()).first(),
        resumed=pl.col("index").filter(pl.col("skipped") == pl.col("skipped").max()).first(),
    )
    ends = [extremes["resumed"] - 1, pl.Series([0, points.height - 1])]
    kept = pl.concat([*extremes.drop("stretch").get_columns(), *ends])
    return points.filter(pl.col("index").is_in(kept.implode()) | pl.col("change").is_not_null())
