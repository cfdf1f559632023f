"""Which metrics a reader wants first, and which are no measurements to compare."""

from collections.abc import Iterable

import polars as pl

from reports.analysis.data import has_any
from results.formats.combine import UPLOAD
from results.formats.rows import Metric, metric_column
from results.formats.values.name_directions import is_difference, is_throughput, is_time
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import is_spread, words

MOST_LEADING = 3
GAINS, TIMES, COSTS, EXTREMES, OTHERS = range(5)
MONITORED = (
    "us",
    "sy",
    "wa",
    "cs",
    "r/s",
    "w/s",
    "%util",
    "usr",
    "%usr",
    "%sys",
    "dsk.read",
    "dsk.writ",
)  # of their many columns
_EXTREMES = {"min", "max", "minimum", "maximum"}
_EPOCH_SECONDS = 1.2e9, 2.2e9


def by_interest(metrics: Iterable[Metric], rows: pl.DataFrame) -> list[Metric]:
    """Return the metrics that these rows have, the headline first, without times of day and ids."""
    found = {metric: rows[metric_column(metric.name)].drop_nulls() for metric in metrics}
    found = {metric: values for metric, values in found.items() if len(values)}
    found = {metric: values for metric, values in found.items() if not _is_stamp(metric, values)} or found
    files = rows[UPLOAD].n_unique()
    most = max(map(len, found.values()), default=0)

    def key(metric: Metric) -> tuple[bool | int, ...]:
        values, rank = found[metric], standing(metric)
        is_flat = values.min() == values.max() and (len(values) > 3 or not values[0])
        is_rare, is_partial = 4 * (values != 0).sum() < most, len(values) < 0.9 * most
        if (
            rank == GAINS
            and len(values) == rows.filter(has_any([metric]))[UPLOAD].n_unique() >= 0.9 * files > 1
        ):
            is_rare = is_partial = False  # a run's one overall throughput, beside the times of its parts
        return is_flat, is_aside(metric), is_rare, max(rank, COSTS), is_partial, rank

    return sorted(found, key=key)


def standing(metric: Metric) -> int:
    """Return how often such a metric is a study's headline, the likeliest first."""
    is_extreme = not _EXTREMES.isdisjoint(words(metric.name))
    if not metric.sign:
        return OTHERS + is_extreme
    if is_extreme:
        return EXTREMES
    return GAINS if metric.sign > 0 else TIMES if is_time(metric.name, metric.unit) else COSTS


def is_aside(metric: Metric) -> bool:
    """Return whether it only qualifies or restates other metrics."""
    return is_spread(metric.name) or is_difference(metric.name)


def leading(metrics: list[Metric], rows: pl.DataFrame) -> list[Metric]:
    """Return the few that get a section: the headline, and others that tell something else."""
    chosen = metrics[:1]
    for metric in metrics[1:20]:
        values = rows[metric_column(metric.name)]
        is_telling = (
            standing(metric) <= max(COSTS, standing(metrics[0]))
            and 2 * (values != 0).sum() > values.count() > 1
        )
        is_telling &= not rows.select(pl.col(values.name).std() < 0.005 * pl.col(values.name).mean()).item()
        is_telling |= len(metrics) <= MOST_LEADING and bool(metric.sign)
        kin = [each for each in chosen if _kind(each) == _kind(metric)]
        kin = [each for each in kin if len(metrics) > MOST_LEADING or metric.name.startswith(each.name)]
        if is_telling and not is_aside(metric) and not any(_overlap(each, metric, rows) for each in kin):
            chosen.append(metric)
    return chosen[:MOST_LEADING]


def _kind(metric: Metric) -> tuple[bool, bool]:
    return is_throughput(metric.name, metric.unit), is_time(metric.name, metric.unit)


def _overlap(one: Metric, other: Metric, rows: pl.DataFrame) -> bool:
    """Return whether two metrics of one kind rise and fall together, so that one stands for both."""
    first, second = (pl.col(metric_column(metric.name)) for metric in (one, other))
    both = rows.select(first, second).drop_nulls()
    return both.height > 0 and not both.select(pl.corr(first, second, method="spearman")).item() < 0.8


def _is_stamp(metric: Metric, values: pl.Series) -> bool:
    if name_kind(metric.name) is Kind.STAMP or words(metric.name)[-1:] in (("id",), ("pid",)):
        return True
    low, high = _EPOCH_SECONDS
    is_named = metric.sign > 0 or not {"time", "start", "end", "at", "reset"}.intersection(words(metric.name))
    return not is_named and any(values.is_between(low * x, high * x).all() for x in (1, 1e3, 1e6, 1e9))
