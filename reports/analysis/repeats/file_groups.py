"""Which files are repeats of one another, and how to tell apart those that are not."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, dim_columns
from reports.analysis.repeats.file_names import ANY, NAMELESS, patterns
from results.formats.combine import UPLOAD, Dataset
from results.formats.duplicates import hashed, rows_by_metric
from results.formats.rows import SAMPLE, STATED, TIME, Metric, dim_column, name_key

CELL, ROW = "cell", "row"
_NUMBER, _NAME, _PATTERN = "number", "name", "pattern"
_patterns_of = lru_cache(1)(patterns)  # each block of a report asks, for the same thousands of names


class Files:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.names = dataset.files

    def unlike(
        self,
        frame: pl.DataFrame,
        keys: Sequence[str],
        repeats: Sequence[str],
        metrics: Sequence[Metric],
        pooled: Collection[str] = (),
    ) -> pl.DataFrame:
        """Return the ROW and CELL of rows that share `keys` with another file's, and may not repeat them.

        `pooled` has the name_keys of what a block says makes no difference.
        """
        if frame.is_empty() or self._are_all_repeats:
            return pl.DataFrame(schema={ROW: pl.UInt32, CELL: pl.UInt64, UPLOAD: pl.UInt32})
        # Two logs' samples are of one thing even where their clocks differ.
        key_columns = [
            pl.when(~pl.col(SAMPLE)).then(dim_column(name)) if name == TIME else pl.col(dim_column(name))
            for name in keys
        ]
        cells = hashed(frame, key_columns)
        is_numbered = pl.any_horizontal(
            pl.lit(False), *(pl.col(c).is_not_null() for c in dim_columns(repeats))
        )
        rows = frame.select(
            pl.int_range(pl.len(), dtype=pl.UInt32).alias(ROW),
            cells.alias(CELL),
            UPLOAD,
            pl.when(is_numbered).then(hashed(frame, dim_columns(repeats))).alias(_NUMBER),
            _stated_without(frame[STATED], pooled),
        )
        by_name = {FILE, FILE_GROUP}.isdisjoint(pooled)
        names, groups = (
            (self.names, self._patterns) if by_name else (range(len(self.names)), [0] * len(self.names))
        )
        rows = rows.with_columns(
            pl.Series(_NAME, names).rank("dense").gather(rows[UPLOAD]),
            pl.Series(_PATTERN, groups).rank("dense").gather(rows[UPLOAD]),
        )
        return pl.concat(
            _unlike(rows.filter(measured).with_columns(pl.col(CELL).hash(seed)))
            for seed, measured in enumerate(rows_by_metric(frame, metrics))
        )

    def apart(self, frame: pl.DataFrame, metrics: Sequence[Metric]) -> str | None:
        """Return the dimension that a table of these rows must place beside the dataset's own, if any."""
        shape = self._dataset.shape
        unlike = self.unlike(frame, [*shape.key_dimensions.values()], shape.repeats, metrics)
        return None if unlike.is_empty() else self.telling(unlike, frame[UPLOAD])

    def with_groups(self, frame: pl.DataFrame) -> pl.DataFrame:
        if FILE_GROUP in self._dataset.shape.dimensions:
            return frame
        return frame.with_columns(
            pl.Series(dim_column(FILE_GROUP), self.groups, pl.String).gather(frame[UPLOAD])
        )

    def telling(self, unlike: pl.DataFrame, uploads: pl.Series) -> str:
        """Return what sets `unlike` rows apart: `file`, unless that would part repeats among `uploads`."""
        indexes = uploads.unique().to_list()
        is_enough = FILE not in self._dataset.shape.dimensions and are_apart(unlike, self.names)
        are_alone = len({self.groups[index] for index in indexes}) == len(indexes)
        return FILE if is_enough and (are_alone or not are_apart(unlike, self.groups)) else FILE_GROUP

    @cached_property
    def groups(self) -> list[str]:
        """Return each file's `file_group`: the least of its name that parts it from unlike files."""
        shape = self._dataset.shape
        unlike = self.unlike(
            self._dataset.frame, [*shape.key_dimensions.values()], shape.repeats, shape.metrics
        )
        if unlike.is_empty():
            return self._patterns
        return next((labels for labels in self._labels() if are_apart(unlike, labels)), self._numbered())

    @cached_property
    def unfinished(self) -> list[str]:
        """Return the files that have only samples, though their repeats went on to a summary."""
        frame = self._dataset.frame
        if not frame[SAMPLE].any():
            return []
        ended = set(frame[UPLOAD].filter(~frame[SAMPLE]).unique())
        expected = {self._patterns[index] for index in ended} - {NAMELESS}
        indexes = sorted(set(frame[UPLOAD].unique()) - ended)
        return [self.names[index] for index in indexes if self._patterns[index] in expected]

    @cached_property
    def _are_all_repeats(self) -> bool:
        if len(self.names) < 2:
            return True
        stated = self._dataset.frame[STATED].drop_nulls()
        return (
            len(set(self._patterns)) == 1
            and len(set(self.names)) == len(self.names)
            and stated.n_unique() < 2
        )

    @cached_property
    def _patterns(self) -> list[str]:
        by_name = _patterns_of((*self.names, *self._dataset.excluded))
        return [by_name[name] for name in self.names]

    def _labels(self) -> Iterator[list[str]]:
        """Yield ways to label the files, from the fewest groups to the most."""
        paths = [pattern.split("/") for pattern in self._patterns]
        for depth in range(1, max(map(len, paths))):
            yield ["/".join(path[:depth]) for path in paths]
        by_file = self._dataset.frame.group_by(UPLOAD)
        columns = pl.col(dim_columns(self._dataset.shape.key_dimensions.values()))
        constant = by_file.agg(pl.when(columns.n_unique() == 1).then(columns.first()))
        values = {index: rest for index, *rest in constant.iter_rows()}
        yield [_without(pattern, values.get(index, [])) for index, pattern in enumerate(self._patterns)]
        yield self._patterns
        stated = dict(by_file.agg(pl.col(STATED).drop_nulls().first()).iter_rows())
        differences = differing([stated.get(index) for index in range(len(self.names))])
        yield [
            " ".join([pattern, *map("=".join, own.items())])
            for pattern, own in zip(self._patterns, differences, strict=True)
        ]

    def _numbered(self) -> list[str]:
        seen, labels = Counter[str](), []
        for name in self.names:
            seen[name] += 1
            labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return labels


def are_apart(unlike: pl.DataFrame, labels: Sequence[str]) -> bool:
    """Return whether a label for each file leaves only repeats together."""
    label = pl.Series(labels).gather(unlike[UPLOAD])
    return _unlike(unlike.with_columns(hashed(unlike, [CELL, pl.lit(label)]).alias(CELL))).is_empty()


def differing(stated: Sequence[str | None]) -> list[dict[str, str]]:
    """Return the part of what each run states that is not the same in all."""
    parsed = {text: json.loads(text) for text in stated if text is not None}
    counts = Counter(item for each in parsed.values() for item in each.items())
    return [
        dict(item for item in parsed.get(text or "", {}).items() if counts[item] < len(parsed))
        for text in stated
    ]


def _unlike(rows: pl.DataFrame) -> pl.DataFrame:
    def varies(column: str) -> pl.Expr:
        return pl.col(column).min() != pl.col(column).max()

    def shared_by_files(rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
        return rows.join(rows.group_by(keys).agg(varies(UPLOAD)).filter(UPLOAD), on=keys, how="semi")

    if (rows := shared_by_files(rows, CELL)).is_empty():
        return rows
    # One name twice is no count.
    by_name = varies(_PATTERN) | (pl.col(UPLOAD).n_unique() > pl.col(_NAME).n_unique())
    unnumbered = rows.filter(pl.col(CELL).is_in(rows.filter(pl.col(_NUMBER).is_null())[CELL].implode()))
    found = [
        unnumbered.group_by(CELL).agg(unlike=by_name),
        shared_by_files(rows, CELL, _NUMBER).group_by(CELL, _NUMBER).agg(unlike=by_name).drop(_NUMBER),
        rows.drop_nulls(STATED).group_by(CELL).agg(unlike=varies(STATED) & varies(UPLOAD)),
    ]
    return rows.join(pl.concat(found).filter("unlike"), on=CELL, how="semi").sort(ROW)


def _stated_without(stated: pl.Series, pooled: Collection[str]) -> pl.Series:
    if not pooled or not stated.count():
        return stated
    kept = {
        text: json.dumps(
            {name: value for name, value in json.loads(text).items() if name_key(name) not in pooled}
        )
        for text in stated.drop_nulls().unique()
    }
    return stated.replace(kept)


def _without(pattern: str, values: list[str | None]) -> str:
    """Blank out what the file's rows say too, such as the 64 of `64th.txt` in a run of 64 threads."""
    for value in filter(None, values):
        edge = r"[0-9]" if value.isdigit() else r"[^\W_]"
        if found := list(re.finditer(rf"(?<!{edge})(?<!\d\.){re.escape(value)}(?!{edge}|\.\d)", pattern)):
            pattern = pattern[: found[-1].start()] + ANY + pattern[found[-1].end() :]
    return pattern
