"""Which files a block needs, by its `last` and its `where` on runs, found without their rows.

The block's own stages choose among one row for each run of each file. Wherever the other files could still
show in its table, even in a warning, there is no selection, and the block reads them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from reports.analysis.data import FILE_GROUP, Data, dim_columns
from reports.analysis.errors import BlockError
from reports.analysis.language.spec import Block, Condition, TableBlock
from reports.analysis.layout import all_names, is_distribution
from reports.analysis.ordering import are_dates
from reports.analysis.overview.recent_runs import RUNS_CHARTED
from reports.analysis.repeats.file_groups import Files
from reports.analysis.repeats.file_names import patterns
from reports.analysis.runs import (
    BRANCH,
    COMMIT,
    DATE,
    RUN_DIMENSIONS,
    is_main_line,
    moment,
    run_dimensions,
)
from reports.analysis.stages.select import Source, chosen_rows
from results.dimension_values import DimensionValues
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import SAMPLE, dim_column, find_name, name_key

_ENTRY = "entry"


def may_select(spec: Block) -> bool:
    has_filter = spec.last is not None or any(name_key(name) in RUN_DIMENSIONS for name in spec.where)
    return has_filter and not (
        spec.paths or spec.split or FILE_GROUP in all_names(spec) or is_distribution(spec)
    )


@dataclass(frozen=True)
class Selection:
    files: list[int]
    patterns: list[str]  # which of them are named as repeats, which other files' names help to decide
    newest: pl.DataFrame | None  # the runs or values that `last` has to keep
    unsure: list[str]  # the keys of `where` that see other rows than one for each run

    def is_enough(self, spec: Block, source: Source) -> bool:
        """Return whether the files' rows bear the selection out. A test may be missing from a run."""
        # `not` warns of a value that no row has, by the values of all files.
        probes = [
            spec.model_copy(update={"where": spec.where | {name: Condition(**{"in": absent})}, "last": None})
            for name in self.unsure
            if (absent := spec.where[name].none_of)
        ]
        data, *probed = (source.rows(each, all_names(spec)) for each in (spec, *probes))
        if any(each.warnings for each in (data, *probed)):
            return False
        return self.newest is None or data.frame.select(self.newest.columns).n_unique() == len(
            self.newest.join(data.frame, self.newest.columns, "semi", nulls_equal=True)
        ) == len(self.newest)


class Catalog:
    """A dataset without its rows, and the dimension values of each of its files."""

    def __init__(self, dataset: Dataset, values: Sequence[DimensionValues]) -> None:
        self.dataset, self._values = dataset, values
        self._names = run_dimensions(dataset.shape)
        self._sampled = {index for index, each in enumerate(values) if True in each["is_sample"]}
        self._made: dict[str, Selection | None] = {}

    def select(self, spec: Block) -> Selection | None:
        """Return the files that a block needs, or None for all."""
        if not may_select(spec):
            return None
        if (key := repr((spec.where, spec.last))) not in self._made:
            try:
                self._made[key] = self._select(spec)
            except BlockError:
                self._made[key] = None
        return self._made[key]

    def recent_runs(self, main_branch: str) -> list[Block]:
        """Return blocks that select all that the overview of a history looks at, or none."""
        if not self.dataset.shape.is_history or self._runs is None:
            return []
        conditions: list[dict[str, list[str | None]]] = [{}]
        if branch := self._names.get(BRANCH):
            found = self._runs[dim_column(branch)].unique().to_list()
            conditions.append(
                {branch: [each for each in found if len(found) == 1 or is_main_line(each, main_branch)]}
            )
        return [
            TableBlock.model_validate({"from": "", "where": each, "last": RUNS_CHARTED})
            for each in conditions
        ]

    def _select(self, spec: Block) -> Selection | None:
        over = spec.last.over if spec.last else None
        if (entries := self._entries(over)) is None or self._has_unfinished_files:
            return None
        on_runs = {name: each for name, each in spec.where.items() if name_key(name) in self._names}
        first_other = next((at for at, name in enumerate(spec.where) if name not in on_runs), len(spec.where))
        unsure = list(spec.where)[0 if self._sampled else first_other :]
        if not all(self._compares_alike(name, spec.where[name]) for name in unsure):
            return None

        def chosen(frame: pl.DataFrame, **changes: None) -> Data:
            narrowed = spec.model_copy(update={"where": on_runs, **changes})
            return chosen_rows(replace(self.dataset, frame=frame), narrowed)

        data = chosen(entries)
        files = data.frame[UPLOAD].unique().sort().to_list()
        if data.warnings or len(files) in (0, len(self._values)):
            return None
        if self._sampled and self._sampled.isdisjoint(files):
            return None
        trials, newest = [entries.filter(pl.col(UPLOAD).is_in(files))], None
        if spec.last:
            keys = dim_columns([data.dimension(over)] if over else self._names.values())
            newest = data.frame.select(keys).unique()
            if (unsure or self._sampled) and self._has_undated(data.frame, among=entries):
                return None  # its place depends on which rows of earlier runs are left
            if (unsure or self._sampled) and entries.select(keys).n_unique() < entries.height:
                trials.append(self._at_their_latest(chosen(entries, last=None).frame, data.frame, keys))
        if not all(chosen(each).frame[_ENTRY].equals(data.frame[_ENTRY]) for each in trials):
            return None
        return Selection(
            files, [self._patterns[self.dataset.files[index]] for index in files], newest, unsure
        )

    def _entries(self, over: str | None) -> pl.DataFrame | None:
        """Return the runs of each file, with their value of `over`; or None if that is not known."""
        if self._runs is None or over is None or (key := name_key(over)) in self._names:
            return self._runs
        name = find_name(over, self.dataset.shape.dimensions)
        if name is None or any(key in each["varying"] for each in self._values):
            return None
        values = pl.Series(dim_column(name), [each["constant"].get(key) for each in self._values], pl.String)
        return self._runs.with_columns(values.gather(self._runs[UPLOAD]))

    def _compares_alike(self, name: str, condition: Condition) -> bool:
        """Return whether `min` and `max` mean the same among any of the values."""
        bounds = [each for each in (condition.min, condition.max) if each is not None]
        if not bounds or self._runs is None or name_key(name) not in self._names:
            return not bounds
        values = self._runs[dim_column(self._names[name_key(name)])].drop_nulls()
        return are_dates(pl.concat([values, pl.Series(bounds)]))

    def _has_undated(self, kept: pl.DataFrame, among: pl.DataFrame) -> bool:
        """Return whether a kept run has no date, where others have."""
        if DATE not in self._names:
            return False
        own, every = (map(moment, each[dim_column(self._names[DATE])].unique()) for each in (kept, among))
        return not all(own) and any(every)

    def _at_their_latest(self, entries: pl.DataFrame, kept: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
        """Leave each run that is not kept only its latest entry, as a condition on its rows might."""
        order = [pl.Series(self.dataset.arrival).gather(entries[UPLOAD])]
        if DATE in self._names and COMMIT in self._names:
            moments = (moment(date) for date in entries[dim_column(self._names[DATE])])
            order.insert(0, pl.Series("at", [at.timestamp() if at else None for at in moments], pl.Float64))
        latest = entries.sort(order, nulls_last=True, maintain_order=True).unique(keys, keep="last")
        return pl.concat([kept, latest]).unique(_ENTRY).sort(_ENTRY)

    @cached_property
    def _runs(self) -> pl.DataFrame | None:
        if any(each["runs"] is None for each in self._values):
            return None
        rows = [(*run, index) for index, each in enumerate(self._values) for run in each["runs"] or []]
        schema = {**dict.fromkeys(RUN_DIMENSIONS, pl.String), UPLOAD: pl.UInt32}
        named = (pl.col(key).alias(dim_column(name)) for key, name in self._names.items())
        return pl.DataFrame(rows, schema, orient="row").select(*named, UPLOAD).with_row_index(_ENTRY)

    @cached_property
    def _has_unfinished_files(self) -> bool:
        if not self._sampled:
            return False
        rows = [(index, flag) for index, each in enumerate(self._values) for flag in each["is_sample"]]
        frame = pl.DataFrame(rows, {UPLOAD: pl.UInt32, SAMPLE: pl.Boolean}, orient="row")
        return bool(Files(replace(self.dataset, frame=frame)).unfinished)

    @cached_property
    def _patterns(self) -> dict[str, str]:
        return patterns({*self.dataset.files, *self.dataset.excluded})
