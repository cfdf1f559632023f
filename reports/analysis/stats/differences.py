"""`compare` with `as: difference`: `of - to`, judged by the test that judges their ratio."""

import numpy as np
import polars as pl

from reports.analysis.data import MARKS, finite
from reports.analysis.language.spec import Thresholds
from reports.analysis.margins import COUNTED, MARGIN
from reports.analysis.processes import PROCESSES
from reports.analysis.stages.compare import direction, subtracted
from reports.analysis.stages.fold import LOG_MEAN
from reports.analysis.stats import statistics
from reports.analysis.table import RATIO, RATIO_HIGH, RATIO_LOW

_SIDES = ("of", "to")
_STEPS = 6  # of the search for an end of an interval


def from_ratios(
    ratios: pl.DataFrame, values: pl.DataFrame, thresholds: Thresholds, band: float
) -> pl.DataFrame:
    """Turn judged ratios into differences. Each keeps its ratio, for its colour and for `benchsite check`."""
    of, to = pl.col("of value"), pl.col("to value")
    value, is_whole = pl.col("value"), pl.col(MARKS).is_null()
    cells = ratios.with_columns(
        finite(subtracted(of, to)).alias("value"),
        (1 + (of - to) / to.abs()).fill_nan(None).alias(RATIO),
        pl.col("low").alias(RATIO_LOW),
        pl.col("high").alias(RATIO_HIGH),
        *(_end(way).alias(name) for name, way in (("low", -1), ("high", 1))),
    )
    note = (
        pl.when(value.is_null())
        .then(pl.when(of.is_null() | to.is_null()).then("note").otherwise(pl.lit("too large to show")))
        .when(~is_whole)
        .then(pl.lit("rests on a failed run"))
    )
    cells = cells.with_columns(
        note.alias("note"), pl.when(is_whole).then(direction(value, pl.col("sign"))).alias("direction")
    )
    return _with_unsigned_tested(cells, values, thresholds, band)


def _end(way: int) -> pl.Expr:
    """Return the extreme difference of any two geometric means that the ratio's test would accept.

    Their logarithms fill an ellipse. The search starts where the ratio is extreme, so the interval holds 0
    exactly when the ratio's holds 1.
    """

    def search(cells: pl.Series) -> pl.Series:
        of, to, of_error, to_error, margin = (each.to_numpy() for each in cells.struct.unnest().get_columns())
        with np.errstate(all="ignore"):
            quantile = way * margin / np.sqrt(of_error + to_error)
            upper, lower, end = np.ones(len(cells)), np.ones(len(cells)), np.full(len(cells), np.nan)
            for _ in range(_STEPS):
                step = quantile / np.hypot(upper * np.sqrt(of_error), lower * np.sqrt(to_error))
                upper, lower = np.exp(of + step * upper * of_error), np.exp(to - step * lower * to_error)
                end = np.fmax(end, way * (upper - lower))
        return pl.Series(way * end)

    inputs = [*(pl.col(f"{side} {LOG_MEAN}") for side in _SIDES), *statistics.squared_errors(), "margin"]
    return finite(pl.struct(inputs).map_batches(search, return_dtype=pl.Float64))


def _with_unsigned_tested(
    cells: pl.DataFrame, values: pl.DataFrame, thresholds: Thresholds, band: float
) -> pl.DataFrame:
    """Test the repeats themselves where they have no logarithms.

    These are corrected among themselves, so that every other verdict stays that of its ratio.
    """
    is_open = (
        pl.col("value").is_not_null()
        & pl.col(MARKS).is_null()
        & (pl.col("of") != pl.col("to"))
        & pl.col("verdict").is_null()
    ).fill_null(False)
    if not cells.select(is_open.any()).item():
        return cells
    repeats = pl.col("repeats").list
    are_independent = pl.col(PROCESSES).is_null() & (repeats.len() == pl.col("n"))
    spread = pl.when(repeats.min() == repeats.max()).then(0.0).otherwise(repeats.var())
    is_counted, value = pl.col(COUNTED).is_not_null(), pl.col("value")
    known = values.filter(are_independent | is_counted).select(
        "id",
        mean=pl.when(is_counted).then(value).otherwise(repeats.mean()),
        error=pl.when(is_counted).then((value * pl.col(MARGIN)) ** 2).otherwise(spread) / pl.col("n"),
    )
    for side in _SIDES:
        named = known.select(pl.all().name.prefix(f"{side} "))
        cells = cells.join(named, on=f"{side} id", how="left", maintain_order="left")

    errors = [pl.col(f"{side} error") for side in _SIDES]
    shift, scale = pl.col("of mean") - pl.col("to mean"), pl.col("to mean").abs()
    is_single, is_constant = statistics.is_single(), errors[0] + errors[1] == 0
    tested = (is_open & ~is_single & ~is_constant).fill_null(False)
    p, q, margin = statistics.welch(cells, tested, shift, errors)
    low, high = finite(shift - pl.lit(margin)), finite(shift + pl.lit(margin))
    is_large = shift.abs() >= (thresholds.effect - statistics.ROUNDING) * scale
    verdict = statistics.verdict(
        is_constant,
        (pl.lit(q) <= thresholds.alpha) & is_large & (pl.col("value") * shift > 0),
        (low >= -band * scale) & (high <= band * scale),
    )
    is_judged = is_single | shift.is_not_null()
    found = {
        "p": pl.lit(p),
        "q": pl.lit(q),
        "low": low,
        "high": high,
        "verdict": pl.when(is_judged).then(verdict),
        "note": pl.when(~is_judged).then(pl.lit(statistics.UNTESTABLE)),
    }
    return cells.with_columns(
        pl.when(is_open).then(each).otherwise(name).alias(name) for name, each in found.items()
    )
