"""What varies among some rows, and which of that is there to be compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import inf

import polars as pl

from reports.analysis.data import FILE_GROUP, dim_columns, has_any
from reports.analysis.kinds import BUILD, LOAD, WORKLOAD, is_work
from reports.analysis.ordering import are_dates, are_versions, has_own_order, ordered, sizes
from reports.analysis.repeats.file_groups import Files
from reports.analysis.stages.select import rows_for_blocks
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import SAMPLE, TIME, Metric, dim_column, metric_column
from results.formats.run_files import CONFIG, given_orders
from results.formats.text import word_set
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import words

FAMILY = "family"  # the reader's name for the groups between separator lines
MOST_TRIED = 12  # dimensions to compare along
MOST_MOMENTS = 30  # more times than this in a file are a series
MOST_SWITCHED = 4  # among more values, one that has a word such as `old` in it is no baseline
LEAST_FILL, MOSTLY = 0.3, 0.9
OLD_AND_NEW, BUILDS, SWITCHES, SETTINGS, PLACES, LOADS, LAST, NEVER = range(8)  # to compare along, best first
_LOGS, _COUNT = "logs", "count"
_PART_OF_A_RUN = re.compile(r"^(?:direction|phase|rw|user|thread|title|try|position(?:_\d+)?|period)$")
_PLACE = re.compile(r"^(?:host|hostname|machine|testbed|cpu|arch|os|platform)$")
_RIVAL = re.compile(
    r"^(?:framework|library|lib|server|database|db|compiler|language|lang|backend|algorithm|algo|codec)$",
    re.I,
)
_PARALLEL = word_set("procs processes cores cpus nodes ranks gpus")
_WORK = r"(?i)^(?:load|run|prepare|read|write|insert|update|select|workload)"  # starts a test's name
_TASK = re.compile(r"^(?:path|url|endpoint|route|dataset|input|problem|task)$", re.I)
_BASELINE = re.compile(
    r"(?<![a-z])(?:base|baseline|old|before|control|stock|vanilla|main|master|default|off|disabled|^no)(?![a-z])",
    re.IGNORECASE,
)


def is_load(name: str) -> bool:
    return bool(LOAD.search(name) or _PARALLEL.intersection(words(name)))


@dataclass(frozen=True)
class Comparison:
    along: str | None
    rest: list[str]  # these tell its rows apart
    implied: list[str] = field(default_factory=list)  # these have one value on each side
    incidental: list[str] = field(default_factory=list)  # these differ from run to run, and part no rows
    pooled: list[str] = field(default_factory=list)  # times and ids, which are all that parts repeats
    fill: float = 0  # the share of the possible ratios that there are


class Design:
    def __init__(
        self,
        dataset: Dataset,
        metrics: Sequence[Metric],
        parts: Sequence[str],
        preferred: str | None = None,
    ) -> None:
        """`dataset` has the rows of one set of files, and `parts` are its dimensions that came from names."""
        self._given = given_orders(dataset.files)
        self.metric, self.parts = metrics[0], parts
        self._preferred = preferred or (CONFIG if self._given[CONFIG] else None)
        files, rows = Files(dataset), rows_for_blocks(dataset)
        if all(rows[metric_column(metric.name)].has_nulls() for metric in metrics):
            rows = rows.filter(has_any(metrics))
        self.apart = files.apart(rows, metrics)
        self.rows = files.with_groups(rows) if self.apart == FILE_GROUP else rows
        names = [*dataset.shape.key_dimensions.values(), *filter(None, [self.apart])]
        self._cells = _cells(self.rows, names, self.metric)
        self._values = {
            name: self._with(name)[dim_column(name)].unique(maintain_order=True) for name in names
        }
        self.is_numeric, self._is_stamp = cache(self._has_amounts), cache(self._has_stamps)
        self._is_of_files = cache(self._has_one_value_a_file)
        self._counted: dict[frozenset[str], int] = {}
        self.constant = [name for name in names if len(self._values[name]) == self._values[name].count() == 1]
        varying = [name for name in names if self.count(name) > 1]
        self.over = TIME if self.rows[SAMPLE].any() else next(filter(self._is_series, varying), None)
        self.varying = [name for name in varying if name != self.over]

    def count(self, *names: str) -> int:
        """Return how many combinations of their values there are."""
        if len(names) < 2:
            return len(self._values[names[0]]) if names else 1
        if (key := frozenset(names)) not in self._counted:
            self._counted[key] = self._with(*key).select(dim_columns(key)).n_unique()
        return self._counted[key]

    def _with(self, *names: str) -> pl.DataFrame:
        """Return the fewest rows that have every combination of these dimensions."""
        return self._cells if {*dim_columns(names)} <= {*self._cells.columns} else self.rows

    def values(self, name: str) -> pl.Series:
        return self._values[name].drop_nulls()

    def _has_amounts(self, name: str) -> bool:
        return sizes(self.values(name)) is not None and not are_versions(name, self.values(name))

    @cached_property
    def comparison(self) -> Comparison:
        """Return the likeliest comparison, among those whose sides share rows."""
        usual = (name for name in self.varying if 4 * self.rows[dim_column(name)].count() >= self.rows.height)
        ranks = {name: self.rank(name) for name in usual if len(self.values(name)) > 1}
        found = []
        for name in sorted(ranks, key=ranks.__getitem__)[:MOST_TRIED]:
            if ranks[name] < NEVER and (each := self._along(name)).fill > LEAST_FILL * (ranks[name] >= LOADS):
                is_sparse = each.fill < LEAST_FILL and FAMILY not in self.varying
                rank = max(ranks[name], PLACES) if is_sparse else ranks[name], is_sparse, ranks[name]
                # Rivals do the same work, and so lie closer than tests do. More often they have a file each,
                # and most often a folder.
                spread = self.spread(name) * ((1 + self.parts.index(name)) / 10 if name in self.parts else 1)
                tie = (spread if spread > 1e-9 else inf) if ranks[name] == SETTINGS else self.count(name)
                has_own_name = name in self.parts and any(
                    other not in self.parts and self.count(other) == self.count(name)
                    for other in each.implied
                )
                found.append(((name != self._preferred, rank, has_own_name, -len(each.implied), tie), each))
        return min(found, key=lambda pair: pair[0])[1] if found else self._along(None)

    @cached_property
    def variants(self) -> list[str]:
        """Return the compared values in the order that `benchsite run` was given them, if it was."""
        along = self.comparison.along or ""
        return [name for name in self._given.get(along, []) if name in self.values(along)]

    @cached_property
    def base(self) -> str | None:
        """Return the value whose name says that it is the baseline; or among gaps, the most complete."""
        if self.variants:
            return self.variants[0]
        along = self.comparison.along
        levels = ordered(along, self.values(along), None) if along else []
        named = [level for level in levels if level and _BASELINE.search(level)]
        named = [level for level in named if len(levels) <= MOST_SWITCHED or _BASELINE.fullmatch(level)]
        if 0 < len(named) < len(levels):
            return min(named, key=len)
        if not (along and self.is_ranked and self.comparison.fill < MOSTLY):
            return None
        cells = self.rows.select(dim_columns([along, *self.comparison.rest])).unique(maintain_order=True)
        return str(cells.drop_nulls(dim_column(along)).to_series().mode().min())

    @cached_property
    def by_date(self) -> list[str]:
        """Return the compared values in the order of their dates, where they are commits."""
        along, implied = self.comparison.along, self.comparison.implied
        dates = [name for name in implied if are_dates(self.values(name))]
        if not (along and dates and name_kind(along) is Kind.STAMP):
            return []
        pairs = self.rows.select(dim_columns([dates[0], along])).unique().drop_nulls()
        return pairs.sort(pairs.columns).to_series(1).to_list()

    @cached_property
    def is_ranked(self) -> bool:
        """Return whether the rivals have no order of their own: neither numbered, nor old and new."""
        if (along := self.comparison.along) is None or self.variants:
            return False
        values = self.values(along)
        are_numbered = 2 * values.str.replace_all(r"[\d.]+", "0").n_unique() <= len(values)
        is_dated = any(are_dates(self.values(name)) for name in self.comparison.implied)
        is_history = name_kind(along) is Kind.STAMP or (is_dated and self.rank(along) > BUILDS)
        return len(values) > 2 and not (are_numbered or is_history or has_own_order(along, values))

    def rank(self, name: str) -> int:
        values = self.values(name)
        is_switch = (
            len(values) <= MOST_SWITCHED and len({bool(_BASELINE.search(value)) for value in values}) > 1
        )
        if is_switch and (name == self.apart or name in self.parts):
            return OLD_AND_NEW
        if BUILD.search(name) or _RIVAL.search(name) or (name in self.parts and are_versions(name, values)):
            return BUILDS
        if _PART_OF_A_RUN.search(name):
            return NEVER
        if self._is_stamp(name):
            return LAST if are_dates(values) and self._is_of_files(name) else NEVER
        if self.is_numeric(name):
            return LOADS if is_load(name) else LAST if name in self.parts else NEVER
        if WORKLOAD.search(name) and name != self.apart:
            # Beside a dimension that names the work, this one may name what did it.
            beside = {"test": "title", "name": "test", "device": "test"}.get(name)
            return SETTINGS if beside in self.varying else NEVER
        if _PLACE.search(name) or _TASK.search(name) or 2 * values.str.contains(_WORK).sum() > len(values):
            return PLACES
        return SWITCHES if is_switch else SETTINGS

    def _along(self, along: str | None) -> Comparison:
        side = [along] if along else []
        others = [name for name in self.varying if name != along]
        # A load that implies a build is confounded with it.
        is_rival = along is not None and self.rank(along) <= PLACES
        implied = [
            name for name in others if (is_rival or self._is_stamp(name)) and along and self._is_label(name)
        ]
        implied = [name for name in implied if self._follows(name, side)]
        rest, incidental = [name for name in others if name not in implied], list[str]()
        if along == CONFIG and self._given[CONFIG]:  # they were run to be compared, whatever they differ in
            incidental = [name for name in rest if self._follows(name, side)]
            rest = [name for name in rest if name not in incidental]
        for name in sorted(rest, key=self._is_stamp)[::-1]:
            left = [
                each for each in rest if each != name and (self._is_stamp(name) or not self._is_stamp(each))
            ]
            is_aside = self._is_stamp(name) or (name not in self.parts and self._is_of_files(name))
            is_twin = any(self._are_twins(name, each) for each in left)
            if is_twin or (is_aside and not is_work(name) and self._follows(name, left)):
                rest.remove(name)
            elif (
                is_aside
                and (is_rival or self._is_stamp(name))
                and self._is_label(name)
                and self._follows(name, [*side, *left])
            ):
                rest.remove(name)
                incidental.insert(0, name)
        stamps = [name for name in rest if self._is_stamp(name)]
        left = [name for name in rest if name not in stamps]
        pooled = stamps if along and self._fill(along, rest) < LEAST_FILL <= self._fill(along, left) else []
        rest = sorted(left if pooled else rest, key=lambda name: (not WORKLOAD.search(name), is_load(name)))
        return Comparison(along, rest, implied, incidental, pooled, self._fill(along, rest) if along else 0)

    def _fill(self, along: str, rest: list[str]) -> float:
        return (self.count(along, *rest) / self.count(*rest) - 1) / (self.count(along) - 1)

    def _follows(self, name: str, others: list[str]) -> bool:
        return self.count(name, *others) == self.count(*others)

    def _are_twins(self, one: str, other: str) -> bool:
        """Return whether two amounts were set together, as pgbench's clients and threads often are."""
        are_amounts = self.is_numeric(one) and self.is_numeric(other)
        return are_amounts and 2 < self.count(one) == self.count(other) == self.count(one, other)

    def _is_label(self, name: str) -> bool:
        """Return whether two sides of a ratio may differ in it. In a size or a test they may not."""
        is_amount = self.is_numeric(name) and not BUILD.search(name)
        return self._is_stamp(name) or not (
            _TASK.search(name) or is_work(name) or is_amount or name == FAMILY or _PART_OF_A_RUN.search(name)
        )

    def _has_stamps(self, name: str) -> bool:
        is_named_so = name_kind(name) is Kind.STAMP or words(name)[-1:] in (("id",), ("uuid",), ("pid",))
        is_taken = BUILD.search(name) or WORKLOAD.search(name) or words(name)[-1:] in (("sha",), ("hash",))
        return are_dates(self.values(name)) or (is_named_so and not is_taken)

    def _has_one_value_a_file(self, name: str) -> bool:
        return self._with(name).select(UPLOAD, dim_column(name)).n_unique() == self._cells[UPLOAD].n_unique()

    def _is_series(self, name: str) -> bool:
        """Return whether it is the clock of a long log, in which nothing else changes with it."""
        is_clock = name == TIME or are_dates(self.values(name)) or words(name)[-1:] == ("timestamp",)
        if not is_clock or self.count(name) <= MOST_MOMENTS or self._is_of_files(name):
            return False
        others = [each for each in self._values if each != name]
        return self.rows.height > MOST_MOMENTS * self.count(*others)

    def spread(self, name: str) -> float:
        """Return how far apart the results of its values lie."""
        sums = self._cells.group_by(dim_column(name)).agg(pl.sum(_LOGS, _COUNT)).filter(pl.col(_COUNT) > 0)
        return float(sums.select((pl.col(_LOGS) / pl.col(_COUNT)).std()).item() or 0)


def _cells(rows: pl.DataFrame, names: list[str], metric: Metric) -> pl.DataFrame:
    """Return the dimensions, with the sum and count of the logarithms. Samples over time become one row."""
    value = pl.col(metric_column(metric.name))
    logs = pl.when(value > 0).then(value.log())
    cells = rows.select(
        UPLOAD, *dim_columns(dict.fromkeys(names)), logs.alias(_LOGS), logs.is_not_null().alias(_COUNT)
    )
    if not rows[SAMPLE].any():
        return cells
    keys = cells.drop(dim_column(TIME), _LOGS, _COUNT, strict=False).columns
    return cells.group_by(keys, maintain_order=True).agg(pl.sum(_LOGS, _COUNT))
