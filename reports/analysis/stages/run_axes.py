"""How a block places a history's runs: commits and dates in the runs' order."""

import polars as pl

from reports.analysis.history.runs import COMMIT, DATE, by_arrival, in_order, moment, run_dimensions
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import dim_column


def run_ranks(frame: pl.DataFrame, dataset: Dataset) -> dict[str, dict[str, int]]:
    """Return the commits and the dates of these rows, oldest first, each with a rank.

    A commit stands where its first run does. Those that came together, on one date or none, share a rank.
    """
    names, found = run_dimensions(dataset.shape), {}
    if COMMIT in names:
        arrival = pl.Series(dataset.arrival or [0] * len(dataset.files), dtype=pl.Int64)
        arrived = frame.select(dim_column(names[COMMIT]), came=arrival.gather(frame[UPLOAD]))
        came = dict(arrived.group_by(pl.first()).min().iter_rows())
        when: dict[str, object] = {}
        for run in in_order(by_arrival(frame, dataset.shape, dataset.arrival)):
            if run.commit is not None and run.commit not in when:
                when[run.commit] = moment(run.date), came[run.commit]
        ranks = {each: rank for rank, each in enumerate(dict.fromkeys(when.values()))}
        found[names[COMMIT]] = {commit: ranks[each] for commit, each in when.items()}
    if DATE in names:
        dates = frame[dim_column(names[DATE])].drop_nulls().unique(maintain_order=True)
        moments = {date: at for date in dates if (at := moment(date))}
        if len(moments) == len(dates):
            found[names[DATE]] = {
                date: rank for rank, date in enumerate(sorted(moments, key=moments.__getitem__))
            }
    return found
