"""Cells whose repeats shared a process: each process counts once, and a prior stands in for those not run.

The constants are fitted to real JMH results; `docs/statistics.md` has the measurements.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from reports.analysis.groups import Floats, Keys, SortedGroups
from results.formats.combine import UPLOAD
from results.formats.processes import BATCHES, MOST_RUNS, numbers_iterations, numbers_runs
from results.formats.rows import PROCESS, TIME, dim_column, spread_column

LEAST_DEVIATION = 0.035  # of a process's log mean, however steady its iterations
SHARE_OF_SPREAD = 0.2  # of its iterations' variance, which is added to that
PRIOR_WEIGHT = 4  # as degrees of freedom, against the variance that the processes show
PROCESSES = "processes"  # a column of cells: how many the repeats came from; null for independent runs


def process_keys(frame: pl.DataFrame, repeats: Sequence[str], cells: SortedGroups) -> pl.Series | None:
    """Return a number that the rows of one process in one of `cells` have in common.

    It is null for an independent run. Where every row is one, return None.
    """
    runs = [dim_column(name) for name in repeats if numbers_runs(name)]
    iterations = [dim_column(name) for name in repeats if name == TIME or numbers_iterations(name)]
    cell = pl.lit(pl.Series("cell", cells.keys))
    shared = [pl.col(name).is_not_null() for name in iterations]
    if (is_long := cells.counts > MOST_RUNS).any():
        numbered = pl.any_horizontal(False, *(pl.col(name).is_not_null() for name in runs))
        shared.append(numbered & pl.Series(np.repeat(is_long, cells.counts)))
        if not frame.select(numbered.all()).item():
            shared.append(pl.len().over(cell, UPLOAD) > MOST_RUNS)
    keys = [pl.when(pl.any_horizontal(shared)).then(pl.struct(cell, UPLOAD, *runs).hash())] if shared else []
    if PROCESS in frame.columns:  # what a reader says comes first: its `run` may number iterations
        keys.insert(0, pl.when(pl.col(PROCESS).is_not_null()).then(pl.struct(cell, UPLOAD, PROCESS).hash()))
    if not keys:
        return None
    found = frame.select(pl.coalesce(keys)).to_series()
    return found if found.drop_nulls().n_unique() < found.count() else None


def by_process(cells: Keys, keys: pl.Series, values: Floats, spreads: Floats) -> tuple[Floats, ...]:
    """Return each cell's processes, the mean and log mean of their means, and one's log variance.

    The count is NaN where the cell has only independent runs. `spreads` is NaN where a row states none.
    """
    codes = keys.fill_null(pl.Series(np.arange(cells.size, dtype=np.uint64))).to_numpy().view(np.int64)
    order = np.lexsort((codes, cells))
    cells, codes, values, spreads = cells[order], codes[order], values[order], spreads[order]
    numbers = np.cumsum((np.diff(cells, prepend=0) != 0) | (np.diff(codes, prepend=0) != 0))
    processes, logs = SortedGroups(numbers), np.log(values)
    within = np.where(processes.counts > 1, _spreads(processes, logs), spreads[processes.starts])

    by_cell = SortedGroups(cells[processes.starts])
    count, is_known = by_cell.counts, ~np.isnan(within)
    within = by_cell.total(np.where(is_known, within, 0)) / by_cell.total(is_known.astype(np.float64))
    log_mean, between = by_cell.mean_and_variance(processes.mean(logs))
    between = np.nan_to_num(between)
    prior = LEAST_DEVIATION**2 + SHARE_OF_SPREAD * within
    blended = (PRIOR_WEIGHT * prior + (count - 1) * between) / (PRIOR_WEIGHT + count - 1)
    is_shared = by_cell.most(processes.counts.astype(np.float64)) > 1
    return (
        np.where(is_shared | ~np.isnan(within), count, np.nan),
        by_cell.mean(processes.mean(values)),
        log_mean,
        np.maximum(blended, between),
    )


def _spreads(processes: SortedGroups, logs: Floats) -> Floats:
    """Return the variance of each process's iterations, or of BATCHES stretches of them."""
    starts, counts = (np.repeat(each, processes.counts) for each in (processes.starts, processes.counts))
    batches = SortedGroups(
        (processes.keys * BATCHES + (np.arange(logs.size) - starts) * BATCHES // counts).astype(np.int64)
    )
    return SortedGroups(processes.keys[batches.starts]).mean_and_variance(batches.mean(logs))[1]


def least_variance(processes: pl.Expr) -> pl.Expr:
    """Return what `by_process` gives where every iteration is the same."""
    return PRIOR_WEIGHT * LEAST_DEVIATION**2 / (PRIOR_WEIGHT - 1 + processes)


def with_spread(frame: pl.DataFrame, metric: str, inputs: Iterable[str]) -> pl.DataFrame:
    """Give a metric that is computed from others the sum of their stated spreads."""
    known = sorted({spread_column(name) for name in inputs}.intersection(frame.columns))
    if not known:
        return frame.drop(spread_column(metric), strict=False)
    stated = pl.any_horizontal(pl.col(name).is_not_null() for name in known)
    return frame.with_columns(pl.when(stated).then(pl.sum_horizontal(known)).alias(spread_column(metric)))


def folded_processes(frame: pl.DataFrame, metrics: Mapping[str, str]) -> list[pl.Expr]:
    """Aggregate a group's process, and the spreads that `metrics` take from their sources."""
    sources = {PROCESS: PROCESS} | {spread_column(new): spread_column(old) for new, old in metrics.items()}
    return [
        (pl.col(old).min() if old == PROCESS else pl.col(old).mean()).alias(new)
        for new, old in sources.items()
        if old in frame.columns
    ]
