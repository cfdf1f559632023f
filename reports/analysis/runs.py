"""Which rows are a run, in what order runs come, and which of them are the main line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import polars as pl

from results.formats.combine import UPLOAD
from results.formats.rows import RUN_DIMENSIONS as RUN_DIMENSIONS
from results.formats.rows import dim_column, name_key
from results.formats.shape import Shape

MAIN_BRANCHES = ("main", "master")
LONGEST_KEY = 200  # characters of a commit, a branch, a date or a testbed
_REF_PREFIXES = ("refs/heads/", "refs/remotes/", "origin/")
BEFORE_ALL_DATES = datetime(1900, 1, 1, tzinfo=UTC)


class RunKey(NamedTuple):
    """What the rows of a run share. Each is None where they do not have it."""

    commit: str | None
    branch: str | None
    date: str | None
    testbed: str | None

    @property
    def is_a_run(self) -> bool:
        return bool(self.commit or self.date)


COMMIT, BRANCH, DATE, TESTBED = RUN_DIMENSIONS


def run_dimensions(shape: Shape) -> dict[str, str]:
    """Return the dataset's spelling of each of RUN_DIMENSIONS that it has."""
    spellings = {name_key(name): name for name in shape.dimensions}
    return {name: spellings[name] for name in RUN_DIMENSIONS if name in spellings}


def run_columns(shape: Shape) -> list[pl.Expr]:
    """Return a column for each of RUN_DIMENSIONS, under that name; null where the dataset lacks it."""
    spellings = run_dimensions(shape)
    return [
        (pl.col(dim_column(spellings[name])) if name in spellings else pl.lit(None, pl.String)).alias(name)
        for name in RUN_DIMENSIONS
    ]


def is_main_line(branch: str | None, main_branch: str = "") -> bool:
    """Return whether a run is on the main line. One with no branch is, so an imported history goes on."""
    for prefix in _REF_PREFIXES:
        branch = branch and branch.removeprefix(prefix)
    return not branch or branch in ([main_branch] if main_branch else MAIN_BRANCHES)


def moment(date: str | None) -> datetime | None:
    """Return the instant that a run's `date` names, or None if it is no ISO 8601 date."""
    try:
        found = datetime.fromisoformat(date or "")
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def run_name(commit: str | None, date: str | None) -> str:
    """Return what a page calls a run: its commit, short if that is a hash, or else its date."""
    return commit[:7] if commit and re.fullmatch("[0-9a-f]{12,}", commit) else commit or date or ""


def by_arrival(frame: pl.DataFrame, shape: Shape, arrival: Sequence[int] = ()) -> list[RunKey]:
    """Return the rows' runs as they arrived. `arrival` ranks the files, if not their own order."""
    firsts = frame.select(*run_columns(shape), UPLOAD).unique(maintain_order=True)
    if arrival:
        firsts = firsts.sort(pl.Series(arrival).gather(firsts[UPLOAD]), maintain_order=True)
    return list(dict.fromkeys(map(RunKey._make, firsts.drop(UPLOAD).iter_rows())))


def places(arrived: Iterable[RunKey], latest: datetime = BEFORE_ALL_DATES) -> Iterator[datetime]:
    """Yield what runs are sorted by. One with no date follows all that arrived before it, up to `latest`."""
    for run in arrived:
        place = moment(run.date) or latest
        latest = max(latest, place)
        yield place


def in_order(arrived: Sequence[RunKey]) -> list[RunKey]:
    """Sort runs by date, oldest first. Those of one date keep their order."""
    return [run for _, run in sorted(zip(places(arrived), arrived, strict=True), key=lambda pair: pair[0])]
