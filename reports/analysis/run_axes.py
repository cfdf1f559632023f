"""How a block places a history's runs: in their order, and by their commit or their date alone."""

from collections.abc import Collection, Sequence

import polars as pl

from reports.analysis.data import dim_columns
from reports.analysis.ordering import are_dates
from reports.analysis.runs import (
    BRANCH,
    COMMIT,
    DATE,
    TESTBED,
    by_arrival,
    in_order,
    moment,
    run_dimensions,
)
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import dim_column, name_key

_SHORT_HASH, _DAY, _MINUTE = 10, len("2026-03-01"), len("2026-03-01T02:00")


def run_ranks(frame: pl.DataFrame, dataset: Dataset, wanted: Collection[str]) -> dict[str, dict[str, int]]:
    """Return these rows' commits and dates, if `wanted`, oldest first and each with a rank.

    A commit stands where its first run does. Those that came together, on one date or none, share a rank.
    """
    names, found = run_dimensions(dataset.shape), {}
    if COMMIT in names and COMMIT in wanted:
        arrival = pl.Series(dataset.arrival or [0] * len(dataset.files), dtype=pl.Int64)
        arrived = frame.select(dim_column(names[COMMIT]), came=arrival.gather(frame[UPLOAD]))
        came = dict(arrived.group_by(pl.first()).min().iter_rows())
        when: dict[str, object] = {}
        for run in in_order(by_arrival(frame, dataset.shape, dataset.arrival)):
            if run.commit is not None and run.commit not in when:
                when[run.commit] = moment(run.date), came[run.commit]
        ranks = {each: rank for rank, each in enumerate(dict.fromkeys(when.values()))}
        found[names[COMMIT]] = {commit: ranks[each] for commit, each in when.items()}
    if DATE in names and DATE in wanted:
        dates = frame[dim_column(names[DATE])].drop_nulls().unique(maintain_order=True)
        moments = {date: at for date in dates if (at := moment(date))}
        if len(moments) == len(dates):
            oldest_first = sorted(moments, key=moments.__getitem__)
            found[names[DATE]] = {date: rank for rank, date in enumerate(oldest_first)}
    return found


def moving_with(placed: Collection[str], frame: pl.DataFrame, dimensions: Sequence[str]) -> list[str]:
    """Return the run dimensions that go with the commit or the date among `placed`, and so need no place.

    Those have one value wherever the placed ones do. A commit may also have several dates: its reruns.
    """
    names = {name_key(name): name for name in dimensions}
    if not {COMMIT, DATE} & names.keys() & {*placed}:
        return []
    keys = dim_columns(name for key, name in names.items() if key in placed or key == TESTBED)
    found = []
    for key in (COMMIT, BRANCH, DATE):
        if key in placed or key not in names or frame[column := dim_column(names[key])].n_unique() < 2:
            continue
        rows = frame.filter(pl.col(dim_column(names[COMMIT])).is_null()) if key == DATE else frame
        if rows.select(*keys, column).n_unique() == rows.select(keys).n_unique():
            found.append(names[key])
    return found


def label_length(name: str, levels: Sequence[str | None]) -> int | None:
    """Return how much of each whole hash or timestamp is enough to tell them apart; None for other values."""
    if name_key(name) not in (COMMIT, DATE):
        return None
    values = pl.Series(levels, dtype=pl.String).drop_nulls()
    if name_key(name) == COMMIT:
        lengths = [_SHORT_HASH] if values.str.contains("^(?:[0-9a-f]{40}|[0-9a-f]{64})$").all() else []
    else:
        lengths = [_DAY, _MINUTE] if len(values) > 1 and are_dates(values) else []
        lengths = lengths if values.str.contains(":").any() else lengths[:1]  # not inside `T020000Z`
    return next((length for length in lengths if values.str.head(length).n_unique() == len(values)), None)
