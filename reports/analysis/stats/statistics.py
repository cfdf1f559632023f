"""Intervals and verdicts: Welch's t-test on logarithms, corrected over the table by Benjamini-Hochberg.

Where repeats shared a process, the test is of the processes, with the variance that `processes` gives them.
"""

from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.polynomial import Chebyshev

from reports.analysis.data import MARKS, finite
from reports.analysis.groups import Floats, in_pieces
from reports.analysis.language.spec import Thresholds
from reports.analysis.margins import MARGIN
from reports.analysis.processes import PROCESSES, least_variance
from reports.analysis.stages.fold import LOG_MEAN, LOG_VARIANCE

UPPER_TAIL = 0.975  # of a 95% interval
ROUNDING = 1e-9  # so that 102 / 100 counts as an effect of 2%
NORMAL = 1e9  # degrees of freedom for a variance that rests on the prior
UNTESTABLE = "no verdict: a repeat is zero or negative"
OVERLAP = "the stated ranges overlap"

MAY_BE_NOISE = (pl.col("verdict") == "inconclusive") | (pl.col("note") == UNTESTABLE)


def may_be_noise(cell: dict[str, Any]) -> bool:
    return bool(cell["verdict"] == "inconclusive" or cell["note"] == UNTESTABLE)


def with_value_intervals(values: pl.DataFrame) -> pl.DataFrame:
    """Add the 95% interval of each geometric mean that has repeats with some spread."""
    spread = pl.col(LOG_VARIANCE) > 0
    if not values.select(spread.any()).item():
        return values
    margin = pl.when(spread).then(_margin_by_deviation(values) * pl.col(LOG_VARIANCE).sqrt())
    return values.with_columns(_interval(pl.col(LOG_MEAN), margin))


def from_value_intervals(values: pl.DataFrame) -> pl.DataFrame:
    """Recover what `with_value_intervals` started from, which a stored table does not keep."""
    low, high, repeats = pl.col("low").log(), pl.col("high").log(), pl.col("repeats").list
    least, most = pl.coalesce(repeats.min(), "value"), pl.coalesce(repeats.max(), "value")
    variance = ((high - low) / 2 / _margin_by_deviation(values)) ** 2
    is_constant = low.is_null() & (least > 0) & (least == most)
    return values.with_columns(
        finite(pl.when(is_constant).then(least.log()).otherwise((low + high) / 2)).alias(LOG_MEAN),
        finite(pl.when(is_constant).then(0.0).otherwise(variance)).alias(LOG_VARIANCE),
    )


def _margin_by_deviation(values: pl.DataFrame) -> pl.Expr:
    """Return half the width of a value's interval, for each standard deviation of its logarithms."""
    degrees = values.select(_freedom("").unique()).to_series().drop_nulls()
    degrees = degrees.filter(degrees > 0)
    quantiles = pl.Series(t_quantile(degrees.to_numpy()))
    return (
        _freedom("").replace_strict(degrees, quantiles, default=None, return_dtype=pl.Float64)
        / _count("").sqrt()
    )


def _count(side: str) -> pl.Expr:
    """Count what is independent: processes where the repeats shared them, or else runs."""
    return pl.coalesce(f"{side}{PROCESSES}", f"{side}n")


def _freedom(side: str) -> pl.Expr:
    return pl.when(pl.col(f"{side}{PROCESSES}").is_null()).then(pl.col(f"{side}n") - 1.0).otherwise(NORMAL)


def squared_errors() -> list[pl.Expr]:
    """Return the variance of each side's log mean."""
    return [
        (
            pl.col(f"{side} {LOG_VARIANCE}").clip(least_variance(pl.col(f"{side} {PROCESSES}")).fill_null(0))
            / _count(f"{side} ")
        ).alias(f"{side} error")
        for side in ("of", "to")
    ]


def is_single() -> pl.Expr:
    return (_freedom("of ") == 0) | (_freedom("to ") == 0)


def with_verdicts(ratios: pl.DataFrame, thresholds: Thresholds, band: float) -> pl.DataFrame:
    sides = ("of", "to")
    is_constant = pl.col(f"of {LOG_VARIANCE}") + pl.col(f"to {LOG_VARIANCE}") == 0
    shift = pl.col(f"of {LOG_MEAN}") - pl.col(f"to {LOG_MEAN}")
    unsigned = pl.any_horizontal(pl.col(f"{s} {LOG_MEAN}").is_null() & (_freedom(f"{s} ") > 0) for s in sides)
    judged = (
        pl.col("value").is_not_null() & pl.col(MARKS).is_null() & (pl.col("of") != pl.col("to")) & ~unsigned
    )
    tested = (judged & ~is_single() & ~is_constant).fill_null(False)
    ratios = ratios.with_columns(welch(ratios, tested, shift, squared_errors()))
    ratios = ratios.with_columns(_interval(shift, pl.col("margin")))

    # With a median or an extreme for a centre, the ratio shown could point the other way than the test.
    agrees = (pl.col("value") - 1) * shift > 0
    large = (shift.exp() - 1).abs() >= thresholds.effect - ROUNDING
    found = verdict(
        is_constant,
        (pl.col("q") <= thresholds.alpha) & large & agrees,
        (pl.col("low") >= 1 - band) & (pl.col("high") <= 1 + band),
    )
    why_not = pl.when(unsigned).then(pl.lit(UNTESTABLE))
    return ratios.with_columns(
        pl.when(judged).then(found).alias("verdict"), pl.coalesce("note", why_not).alias("note")
    )


def within_stated_ranges(ratios: pl.DataFrame) -> pl.DataFrame:
    """Call a ratio or a difference that no test has judged inconclusive, if its sides' ranges overlap."""
    of, to = (
        pl.col(f"{side} value").abs() * pl.col(f"{side} {MARGIN}").fill_null(0) for side in ("of", "to")
    )
    apart = (pl.col("of value") - pl.col("to value")).abs()
    overlap = pl.col("verdict").is_in(["single-run", "constant"]) & (apart < (of + to) * (1 + ROUNDING))
    return ratios.with_columns(
        pl.when(overlap).then(pl.lit("inconclusive")).otherwise("verdict").alias("verdict"),
        pl.when(overlap).then(pl.lit(OVERLAP)).otherwise("note").alias("note"),
    )


def verdict(is_constant: pl.Expr, has_changed: pl.Expr, is_within_band: pl.Expr) -> pl.Expr:
    return (
        pl.when(is_single())
        .then(pl.lit("single-run"))
        .when(is_constant)
        .then(pl.lit("constant"))
        .when(has_changed)
        .then(pl.lit("changed"))
        .when(is_within_band)
        .then(pl.lit("equivalent"))
        .otherwise(pl.lit("inconclusive"))
    )


def welch(cells: pl.DataFrame, tested: pl.Expr, shift: pl.Expr, errors: list[pl.Expr]) -> list[pl.Series]:
    """Return `p`, `q` and the `margin` of the `tested` shifts, whose sides have the variances `errors`."""
    variance = errors[0] + errors[1]
    freedom = variance**2 / (errors[0] ** 2 / _freedom("of ") + errors[1] ** 2 / _freedom("to "))
    inputs = cells.with_row_index("index").filter(tested)
    inputs = inputs.select("index", freedom=freedom, shift=shift, error=variance.sqrt())
    p, q, margin = (np.full(cells.height, np.nan) for _ in range(3))
    if not inputs.is_empty():
        from scipy.special import stdtr

        indexes, degrees, difference, error = (column.to_numpy() for column in inputs.get_columns())
        tails = in_pieces(stdtr, degrees, -np.abs(difference) / error)
        p[indexes], q[indexes] = 2 * tails, benjamini_hochberg(2 * tails)
        margin[indexes] = in_pieces(t_quantile, degrees) * error
    return [
        pl.Series(name, each, nan_to_null=True) for name, each in (("p", p), ("q", q), ("margin", margin))
    ]


def t_quantile(degrees: Floats) -> Floats:
    """Return the t quantiles for one degree of freedom or more, to 13 digits."""
    quantiles: Floats = _t_quantile_by_inverse()(1 / degrees)
    return quantiles


@cache
def _t_quantile_by_inverse() -> Chebyshev:
    from scipy.special import stdtrit  # it finds each by a search, ten times slower than this curve

    return Chebyshev.interpolate(lambda inverse: stdtrit(1 / inverse, UPPER_TAIL), 24, domain=[0, 1])


def benjamini_hochberg(p: Floats) -> Floats:
    # scipy.stats has this too, but takes most of a second to import.
    order = np.argsort(p)
    scaled = p[order] * p.size / np.arange(1, p.size + 1)
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(q, 1.0)


def _interval(log_center: pl.Expr, margin: pl.Expr) -> list[pl.Expr]:
    return [
        finite((log_center - margin).exp()).alias("low"),
        finite((log_center + margin).exp()).alias("high"),
    ]
