"""The `±` that a file states beside a value, from the rows to the cells.

With a count, it is the deviation of so many runs, which are tested like any others. Without one its meaning
is unknown, so it only bounds a range.
"""

from collections.abc import Iterable

import polars as pl

from reports.analysis.data import finite
from results.formats.rows import count_column, margin_column, metric_column

MARGIN = "stated margin"  # a column of cells: a share of the value; of a ratio, the sum of its sides'
COUNTED = "counted margin"  # a column of cells: true where `n` has runs that the file only sums up
MOST_COUNTED = 2**32 - 1  # the largest `n` that a cell holds
_NUDGE = 1e-6


def with_margin(frame: pl.DataFrame, metric: str, formula: pl.Expr, inputs: Iterable[str]) -> pl.DataFrame:
    """Give a derived metric the most that its inputs' margins can move it by, and their least count.

    `frame` does not have the metric's new values yet.
    """
    stated = [name for name in dict.fromkeys(inputs) if margin_column(name) in frame.columns]
    if not stated:
        return frame.drop(margin_column(metric), count_column(metric), strict=False)
    value, moves = frame.select(formula).to_series(), []
    for name in stated:
        nudged = pl.col(metric_column(name)) * (1 + _NUDGE * pl.col(margin_column(name)))
        moves.append((frame.with_columns(nudged).select(formula).to_series() - value).abs().rename(name))
    moved = pl.DataFrame(moves)
    margin = (moved.sum_horizontal() / value.abs() / _NUDGE).set(moved.max_horizontal().is_null(), None)
    counts = [_count(frame, name).fill_null(0) for name in stated]
    return frame.with_columns(
        finite(pl.lit(margin)).alias(margin_column(metric)),
        pl.min_horizontal(counts).replace(0, None).alias(count_column(metric)),
    )


def folded_margins(
    frame: pl.DataFrame, old: str, new: str, stat: str, result: pl.Expr | None = None
) -> list[pl.Expr]:
    """Aggregate the margin and count of `result`, which is the statistic `stat` of the metric `old`."""
    if margin_column(old) not in frame.columns:
        return []
    value = pl.col(metric_column(old))
    margin, count = pl.col(margin_column(old)), _count(frame, old)
    if stat in ("sum", "mean"):
        folded = (margin * value.abs()).sum() / value.sum().abs()
    elif stat == "geomean":
        folded = margin.mean()
    else:
        folded = margin.sort_by((value - result).abs(), nulls_last=True).first()
    return [
        pl.when(margin.count() > 0).then(finite(folded)).alias(margin_column(new)),
        pl.when(count.count() == value.count()).then(count.min()).alias(count_column(new)),
    ]


def pooled(frame: pl.DataFrame, cell: str, metric: str) -> pl.DataFrame:
    """Return each cell's MARGIN, and if it is COUNTED, the statistics of the runs that its rows sum up."""
    value, margin = pl.col(metric_column(metric)), pl.col(margin_column(metric))
    weight = pl.when(margin.is_not_null()).then(_count(frame, metric)).fill_null(1).clip(1)
    n = weight.sum()

    def mean_and_variance(centers: pl.Expr, deviations: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        mean = (weight * centers).sum() / n
        squares = (weight - 1) * deviations.fill_null(0) ** 2 + weight * (centers - mean) ** 2
        return mean, squares.sum() / (n - 1)

    mean, variance = mean_and_variance(value, margin * value)
    log_mean, log_variance = mean_and_variance(value.log(), margin)
    return frame.group_by(cell, maintain_order=True).agg(
        (n > pl.len()).alias(COUNTED),
        margin.mean().alias(MARGIN),
        n=n.clip(upper_bound=MOST_COUNTED).cast(pl.UInt32),
        mean=mean,
        stdev=variance.sqrt(),
        log_mean=log_mean.fill_nan(None),
        log_variance=log_variance.fill_nan(None),
    )


def _count(frame: pl.DataFrame, metric: str) -> pl.Expr:
    column = count_column(metric)
    return (
        pl.col(column).cast(pl.Float64) if column in frame.columns else pl.col(margin_column(metric)) * None
    )
