"""The first stages: which rows a block reads (`from`, `where`, `last`), and `group`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl

from reports.analysis.data import FAILED_RUN, FILE, FILE_GROUP, FILE_LINE, MARKS, PERIOD, Data, is_result
from reports.analysis.errors import MOST_VALUES_SEARCHED, BlockError, likely_typos
from reports.analysis.language.spec import Block, Condition
from reports.analysis.layout import placed_names
from reports.analysis.ordering import are_dates, are_versions, sizes
from reports.analysis.repeats.file_groups import Files
from reports.analysis.repeats.second_rows import with_conflicting_lines
from reports.analysis.run_axes import run_ranks
from reports.analysis.stages.last import keep_last
from reports.analysis.stages.names import with_parts
from results.formats.combine import UPLOAD, Dataset
from results.formats.problems import no_such
from results.formats.rows import FAILED, NUMBERED, SAMPLE, TIME, dim_column, name_key, note_column
from results.formats.values.natural import natural_key
from results.formats.values.warmups import is_warmup_flag, may_mark_warmups, warmups


def rows_for_blocks(dataset: Dataset, asked: Collection[str] = ()) -> pl.DataFrame:
    """Return the rows with their files' names, and without the warm-ups of dimensions not in `asked`."""
    for name in dataset.shape.dimensions:
        if (
            name_key(name) not in asked
            and (found := warmups(dataset.frame, name, pl.col(UPLOAD))) is not None
        ):
            dataset = replace(dataset, frame=dataset.frame.filter(~found))
    if FILE in dataset.shape.dimensions:
        return dataset.frame
    if len(dataset.files) == 1:  # polars stores a constant once
        return dataset.frame.with_columns(pl.lit(dataset.files[0], pl.String).alias(dim_column(FILE)))
    names = pl.Series(dim_column(FILE), dataset.files, dtype=pl.String)
    return dataset.frame.with_columns(names.gather(dataset.frame[UPLOAD]))


class Lookup:
    """Finds a dimension's rows in a frame that many blocks filter, without reading its text for each."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame
        self._distinct: dict[str, pl.Series] = {}
        self._indexes: dict[str, pl.Series] = {}
        self._asked: set[str] = set()

    def distinct(self, column: str) -> pl.Series:
        if column not in self._distinct:
            self._distinct[column] = self.frame[column].unique(maintain_order=True)
        return self._distinct[column]

    def rows_with(self, column: str, is_kept: pl.Series) -> pl.DataFrame:
        """Return the rows whose value is kept. `is_kept` has an entry for each distinct value."""
        values, distinct = self.frame[column], self.distinct(column)
        if column not in self._asked:  # numbering the values pays only from the second time
            self._asked.add(column)
            return self.frame.filter(values.is_in(distinct.filter(is_kept).implode(), nulls_equal=True))
        if column not in self._indexes:
            self._indexes[column] = values.replace_strict(
                distinct, range(len(distinct)), return_dtype=pl.UInt32
            )
        return self.frame.filter(is_kept.gather(self._indexes[column]))


class Source:
    """A dataset, with what the blocks that read it can share."""

    def __init__(self, dataset: Dataset, warnings: Sequence[str] = ()) -> None:
        self.whole, self._warnings = dataset, warnings  # its rows may be in any order
        self._rows: dict[tuple[bool, bool, frozenset[str]], Lookup] = {}
        self._with_parts: dict[str, Source] = {}

    @cached_property
    def dataset(self) -> Dataset:
        self.whole = self.whole.in_order()
        return self.whole

    @cached_property
    def files(self) -> Files:
        return Files(self.dataset)

    def with_parts(self, spec: Block, named: set[str]) -> "Source":
        """Return the dataset after the block's `paths` and `split`."""
        if not (spec.paths or spec.split):
            return self
        key = repr((spec.paths, spec.split, [name_key(name) in named for name in spec.split]))
        if key not in self._with_parts:
            dataset, warnings = with_parts(self.whole, spec.paths, spec.split, named)
            self._with_parts = {key: Source(dataset, warnings)}  # each may copy the rows
        return self._with_parts[key]

    def rows(self, spec: Block, named: set[str]) -> Data:
        """Return the summary rows, or the per-interval samples if the block names `time`; never both."""
        wants_samples = TIME in named and not any(
            name_key(name) == TIME and condition.any_of == [None] for name, condition in spec.where.items()
        )
        marking = (name_key(name) for name in self.dataset.shape.dimensions if may_mark_warmups(name))
        kind = (
            wants_samples,
            PERIOD in named,
            frozenset(key for key in marking if _asks_for_warmups(spec, key)),
        )
        if kind not in self._rows:
            self._rows[kind] = Lookup(self._frame(spec.dataset, *kind))
        lookup = self._rows[kind]
        if FILE_GROUP in named:
            lookup = Lookup(self.files.with_groups(lookup.frame))
        if FILE_LINE in named and dim_column(FILE_LINE) not in lookup.frame.columns:
            lookup = Lookup(lookup.frame.with_columns(pl.lit(None, pl.String).alias(dim_column(FILE_LINE))))
        data = _as_data(self.dataset, lookup.frame).warned(*self._warnings)
        if not wants_samples:
            why = "has samples but no summary, unlike its repeats; make that run again, or remove the file"
            data = data.not_judged(*(f"`{name}` {why}" for name in self.files.unfinished))
        if FILE_GROUP in data.implicit and FILE_GROUP in placed_names(spec):  # so that `join` matches on it
            data = replace(data, dimensions=[*data.dimensions, FILE_GROUP])
        data = keep_last(_where(data, spec, lookup), spec.last, self.dataset)
        data = replace(data, labels=_time_label(data.frame))
        return replace(data, run_ranks=run_ranks(data.frame, self.dataset, placed_names(spec)))

    def _frame(
        self, slug: str, wants_samples: bool, names_period: bool, asked: frozenset[str]
    ) -> pl.DataFrame:
        frame = rows_for_blocks(self.dataset, asked)
        if frame[SAMPLE].any():
            has_time = pl.col(dim_column(TIME)).is_not_null()
            results = ~pl.col(SAMPLE) if names_period else is_result(self.dataset)
            frame = frame.filter(has_time if wants_samples else results)
            if frame.is_empty():
                raise BlockError(
                    f"`{slug}` holds only per-interval samples, which a block reads if it names `time`; "
                    "add `reduce: {over: time, stat: median}` or `x: time`",
                    "from",
                )
        frame = with_conflicting_lines(frame, self.dataset.shape)
        failed = pl.when(pl.col(FAILED).is_not_null()).then(pl.lit(FAILED_RUN))
        return frame.with_columns((failed if frame[FAILED].count() else pl.lit(None, pl.String)).alias(MARKS))


def _asks_for_warmups(spec: Block, key: str) -> bool:
    """Return whether the block names the dimension. To place `phase` is not to ask for all its values."""
    return key in map(name_key, spec.where) or (is_warmup_flag(key) and key in placed_names(spec))


def chosen_rows(dataset: Dataset, spec: Block) -> Data:
    """Apply only `where` and `last`."""
    return keep_last(
        _where(_as_data(dataset, dataset.frame), spec, Lookup(dataset.frame)), spec.last, dataset
    )


def _time_label(frame: pl.DataFrame) -> dict[str, str]:
    """Return another name for `time` where it only numbers the samples."""
    numbered = sum(frame[column].count() for column in map(note_column, NUMBERED) if column in frame.columns)
    if not numbered:
        return {}
    return {TIME: "sample number" if numbered == frame.height else "time or sample number"}


def _as_data(dataset: Dataset, frame: pl.DataFrame) -> Data:
    shape = dataset.shape
    return Data(
        frame=frame,
        dimensions=[name for name in shape.dimensions if name not in shape.repeats],
        repeats=shape.repeats,
        metrics=shape.metrics,
        files=dataset.files,
        facts=dataset.facts,
        implicit=[name for name in (FILE, FILE_GROUP, FILE_LINE) if name not in shape.dimensions],
        unjudged=dataset.lost,
    )


def _where(data: Data, spec: Block, lookup: Lookup) -> Data:
    for written, condition in spec.where.items():
        name = data.dimension(written, "where", written)
        if data.frame.is_empty():
            continue
        distinct = lookup.distinct(dim_column(name))
        is_kept = _satisfied(name, distinct, condition, written)
        kept = distinct.filter(is_kept)
        absent = [value for value in condition.any_of or [] if not _matching(distinct, [value]).any()]
        known = distinct.drop_nulls().head(MOST_VALUES_SEARCHED)
        hints = [no_such(f"`{name}` value", value or "null", known) for value in absent]
        if kept.is_empty():
            raise BlockError(f"no row is left: {hints[0]}" if hints else "no row is left", "where", written)
        data = data.not_judged(*(f"`where`: {hint}" for hint in hints))
        unmet = [value for value in condition.none_of if not _matching(distinct, [value]).any()]
        hints += likely_typos(f"`{name}` value", unmet, kept)
        data = data.warned(*(f"`where`: {hint}" for hint in hints))
        lookup = Lookup(lookup.rows_with(dim_column(name), is_kept))
        data = data.with_frame(lookup.frame)
    return data


def group(data: Data, spec: Block) -> Data:
    for name, rule in spec.group.items():
        if name_key(name) in {"metric", *map(name_key, data.nameable)}:
            raise BlockError(f"there is already a dimension `{name}`", "group", name)
        if not rule.patterns:
            raise BlockError('a group needs patterns, such as `reads: ["read-*"]`', "group", name)
        source = data.frame[dim_column(data.dimension(rule.by, "group", name, "by"))]
        choices = [
            pl.when(_matching(source, each)).then(pl.lit(value)) for value, each in rule.patterns.items()
        ]
        data = replace(
            data,
            frame=data.frame.with_columns(pl.coalesce(choices).alias(dim_column(name))),
            dimensions=[name, *data.dimensions],
            groups=data.groups | {name: list(rule.patterns)},
        )
    return data


def drop_unused(data: Data, named: Iterable[str]) -> Data:
    """Forget the dimensions that only other rows of the dataset have."""
    if data.frame.is_empty():
        return data

    def used(name: str) -> bool:
        return name_key(name) in named or data.frame[dim_column(name)].null_count() < data.frame.height

    return replace(
        data, dimensions=list(filter(used, data.dimensions)), repeats=list(filter(used, data.repeats))
    )


def _satisfied(name: str, distinct: pl.Series, condition: Condition, written: str) -> pl.Series:
    keep = ~_matching(distinct, condition.none_of)
    if condition.any_of is not None:
        keep &= _matching(distinct, condition.any_of)
    for bound, sign in ((condition.min, 1), (condition.max, -1)):
        if bound is not None:
            present = distinct.drop_nulls()
            inside = present.filter(_compared(name, present, bound, written) * sign >= 0)
            keep &= distinct.is_in(inside.implode()).fill_null(False)
    return keep


def _compared(name: str, values: pl.Series, bound: str, written: str) -> pl.Series:
    """Return a negative number for a value below the bound, 0 at it, and a positive one above."""
    both = pl.concat([values, pl.Series([bound])])
    if are_dates(both):
        # The whole of a day is within `max: 2026-03-01`.
        values = values.str.head(len(bound))
    elif not are_versions(name, values):
        if (numbers := sizes(both)) is not None:
            return numbers.head(-1) - float(numbers[-1])
        if not values.is_empty() and sizes(values) is not None and not are_versions(name, both):
            raise BlockError(f"`{bound}` cannot be compared with `{values[0]}`", "where", written)
    limit = natural_key(bound)
    return pl.Series(
        [((key := natural_key(value)) > limit) - (key < limit) for value in values], dtype=pl.Int8
    )


def _matching(values: pl.Series, patterns: Sequence[str | None]) -> pl.Series:
    found = values.is_in(pl.Series(patterns, dtype=pl.String).implode(), nulls_equal=True)
    for pattern in patterns:
        if pattern and ("*" in pattern or "?" in pattern):
            regex = pl.escape_regex(pattern).replace(r"\*", ".*").replace(r"\?", ".")
            found |= values.str.contains(f"(?s)^{regex}$").fill_null(False)
    return found
