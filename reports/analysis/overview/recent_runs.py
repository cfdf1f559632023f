"""The overview of a history: its main line's newest runs, as they were measured and with no verdicts.

Everything here rests on the rows that its blocks select, so older uploads need not be loaded.
"""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from reports.analysis.data import FILE_GROUP, METRIC, dim_columns, has_any, is_result
from reports.analysis.history.series import constants, describing
from reports.analysis.kinds import WORKLOAD
from reports.analysis.overview.markdown import Blocks, Keys, code, listed, prose, slug
from reports.analysis.overview.metrics import by_interest, is_aside
from reports.analysis.repeats.file_groups import Files
from reports.analysis.runs import (
    BRANCH,
    COMMIT,
    DATE,
    TESTBED,
    is_main_line,
    moment,
    run_columns,
    run_dimensions,
)
from reports.analysis.stages.last import newest_runs
from reports.analysis.stages.select import rows_for_blocks
from results.formats.combine import Dataset
from results.formats.rows import Metric, dim_column, metric_column

RUNS_CHARTED, RUNS_LISTED = 30, 5  # of each testbed
FEWEST_RUNS = 3
IDLE_DAYS = 10  # two commits that were run on fewer days are two sides, and no history
MANY_COMMITS = 8
MOST_SECTIONS = 4
MOST_LINES = 6  # in a panel
MOST_PANELS = 400  # in all
WIDE = 10  # lines that are so many times apart need a logarithmic axis


class RecentRuns:
    def __init__(self, dataset: Dataset, main_branch: str = "") -> None:
        """`dataset` is a history."""
        self._dataset, self._names = dataset, run_dimensions(dataset.shape)
        rows = rows_for_blocks(dataset).filter(is_result(dataset))
        self._all_branches = newest_runs(rows, dataset, RUNS_CHARTED)
        if BRANCH in self._names:
            branches = rows[dim_column(self._names[BRANCH])]
            found = branches.unique().to_list()
            main = [each for each in found if len(found) == 1 or is_main_line(each, main_branch)]
            rows = rows.filter(branches.is_in(pl.Series(main, dtype=pl.String).implode(), nulls_equal=True))
        self._rows = newest_runs(rows, dataset, RUNS_CHARTED)
        main_line, every = (
            each.select(run_columns(dataset.shape)) for each in (self._rows, self._all_branches)
        )
        self._commits = main_line[COMMIT].drop_nulls().n_unique()
        # Pull requests show that two commits of the main line are the start of a history.
        others = every.join(main_line, BRANCH, "anti", nulls_equal=True)
        self._has_branches = self._commits > 1 and others[COMMIT].count() > 0
        is_tracked = self._has_branches or self._commits >= MANY_COMMITS  # and no study of a few versions
        self._describing = describing([*constants(self._rows, dataset.shape).items()]) if is_tracked else []
        self._metrics = by_interest(dataset.shape.metrics, self._rows)
        files = Files(replace(dataset, frame=self._rows))
        self._apart = files.apart(self._rows, self._metrics)
        if self._apart == FILE_GROUP:
            self._rows = files.with_groups(self._rows)

    @classmethod
    def of(cls, dataset: Dataset, main_branch: str = "") -> "RecentRuns | None":
        """Return None for a dataset that is better shown as a comparison."""
        if not dataset.shape.is_history:
            return None
        found = cls(dataset.in_order(), main_branch)
        return found if found._metrics and (found._has_branches or found._recur()) else None

    def _recur(self) -> bool:
        """Return whether there are runs enough, and the same series come back from one to the next."""
        runs = self._rows.select(run_columns(self._dataset.shape))
        dates = runs[DATE].drop_nulls().unique()
        day_of = {date: at.date().isoformat() for date in dates if (at := moment(date))}
        days = runs[DATE].replace_strict(day_of, default=None, return_dtype=pl.String)
        commits = self._commits
        by_commit = commits >= FEWEST_RUNS
        steps = runs[COMMIT] if by_commit else days
        count = steps.drop_nulls().n_unique()
        if not by_commit and count < (IDLE_DAYS if commits == 2 else FEWEST_RUNS):
            return False
        names = [*self._testbed, *self._varying(self._rows)]
        series = self._rows.select(
            pl.struct(steps.is_null(), *dim_columns(names)).alias("series"), step=steps
        )
        runs_of_a_series = series.n_unique() / series["series"].n_unique()
        # With dates alone, sides that were each measured on a few days are still sides.
        return runs_of_a_series > (min(count / 2, 2) if by_commit else max(count / 2, 2))

    def parts(self, name: str, blocks: Blocks) -> Iterator[str]:
        """Yield the report's paragraphs, headings and blocks."""
        keys: Keys = {"from": name, **({"repeats": self._describing} if self._describing else {})}
        said = f"Up to {RUNS_CHARTED} of the newest runs"
        said += " of each testbed" if self._count(self._rows, self._testbed) > 1 else ""
        if branch := self._names.get(BRANCH):
            branches = self._rows[dim_column(branch)].unique().sort(nulls_last=True).to_list()
            keys["where"] = {branch: branches}
            said += f" on {listed([code(each) for each in branches if each])}" if any(branches) else ""
        yield f"{said}, oldest first in the charts and newest first in the tables."

        newest = newest_runs(self._rows, self._dataset, RUNS_LISTED)
        current = [each for each in self._metrics if newest[metric_column(each.name)].count()]
        leading = ([each for each in current if not is_aside(each)] or current)[:MOST_SECTIONS]
        room = MOST_PANELS
        for metric in leading:
            chart = self._chart(metric)
            panels = self._count(self._rows.filter(has_any([metric])), chart["facet"])
            yield f"## {prose(metric.name)} over time"
            if panels <= room:
                room -= panels
                yield blocks.add("chart", f"{slug(metric)}-chart", keys | chart)
            else:
                yield f"Its {panels:,} series are too many to chart here."
            yield f"## {prose(metric.name)} in the newest runs"
            yield blocks.add("table", slug(metric), keys | self._table([metric]))
        if others := [each for each in current if each not in leading]:
            yield "## Other metrics"
            yield blocks.add("table", "other-metrics", keys | self._table(others))

    def _table(self, metrics: list[Metric]) -> Keys:
        rows = self._rows.filter(has_any(metrics))
        cols = self._telling_runs_apart(fewest=2)
        return {
            "last": RUNS_LISTED,
            "metrics": [metric.name for metric in metrics],
            "order": dict.fromkeys(cols, "reverse"),
            "changes": "none",
            "facet": self._testbed,
            "rows": [*self._varying(rows), *([METRIC] if len(metrics) > 1 else [])] or [METRIC],
            "cols": cols,
        }

    def _chart(self, metric: Metric) -> Keys:
        """Return a chart with a panel, and so a scale, for each test. A few settings are lines within it."""
        rows, value = self._rows.filter(has_any([metric])), pl.col(metric_column(metric.name))
        names = self._varying(rows)
        few = [
            each for each in names if not WORKLOAD.search(each) and self._count(rows, [each]) <= MOST_LINES
        ]
        facet = [*self._testbed, *(each for each in names if each not in few[-1:])]
        levels = rows.group_by(pl.lit(0), *dim_columns([*facet, *few[-1:]])).agg(value.median())
        is_wide = (value.max() > WIDE * value.min()).over(pl.first(), *dim_columns(facet)).any()
        is_log = rows.select(value.min() > 0).item() and levels.select(is_wide).item()
        return {
            "last": RUNS_CHARTED,
            "metrics": [metric.name],
            "changes": "none",
            "type": "line",
            "x": self._telling_runs_apart(fewest=1),
            "series": few[-1:],
            "facet": facet,
            "log": ["y"] if is_log else [],
        }

    def _telling_runs_apart(self, fewest: int) -> list[str]:
        """Return the date, and then the commit and the branch as far as they are needed."""
        rows = self._rows
        names = [self._names[each] for each in (DATE, COMMIT, BRANCH) if each in self._names]
        names = [name for name in names if rows[dim_column(name)].count()]
        if DATE in self._names and not all(map(moment, rows[dim_column(self._names[DATE])].unique())):
            names.sort(key=lambda name: name != self._names.get(COMMIT))  # such dates give no order
        fewest = min(fewest, sum(name != self._names.get(BRANCH) for name in names))
        runs = self._count(rows, [*self._testbed, *names])
        choices = (names[:count] for count in range(fewest, len(names) + 1))
        return next(each for each in choices if self._count(rows, [*self._testbed, *each]) == runs)

    @property
    def _testbed(self) -> list[str]:
        return [self._names[TESTBED]] if TESTBED in self._names else []

    def _varying(self, rows: pl.DataFrame) -> list[str]:
        """Return what tells the series of one testbed apart, the tests first."""
        names = [*self._dataset.shape.key_dimensions.values(), *filter(None, [self._apart])]
        about_runs = [*self._names.values(), *self._describing]
        names = [each for each in names if each not in about_runs and self._count(rows, [each]) > 1]
        return sorted(names, key=lambda name: not WORKLOAD.search(name))

    @staticmethod
    def _count(rows: pl.DataFrame, names: list[str]) -> int:
        return rows.select(dim_columns(names)).n_unique() if names else 1
