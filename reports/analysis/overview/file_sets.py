"""Sorts a dataset's files by shape, since only files of one shape may share a table."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import polars as pl

from reports.analysis.data import is_result
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import SAMPLE, UNNAMED_METRIC, dim_column, metric_column
from results.formats.tools import tool_formats
from results.formats.values.name_directions import guess_better
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import STATISTICS, words

_FORM = re.compile(r"(json|csv|)$")


@dataclass(frozen=True)
class FileSet:
    files: tuple[int, ...]  # indexes in Dataset.files
    dimensions: frozenset[str]
    metrics: frozenset[str]
    format: str
    are_samples: bool  # it stands for the files' samples over time, and not for their other rows
    measure: str  # what the files' names call numbers that have no name inside them

    @property
    def is_of_a_tool(self) -> bool:
        return self.format in tool_formats()

    def kind(self, dataset: Dataset) -> pl.Expr:
        return pl.col(SAMPLE) if self.are_samples else is_result(dataset)

    def narrowed(self, dataset: Dataset) -> Dataset:
        """Return just these files' rows and metrics: a dataset of several tools is mostly empty."""
        metrics = [metric for metric in dataset.shape.metrics if metric.name in self.metrics]
        others = (metric_column(each.name) for each in dataset.shape.metrics if each.name not in self.metrics)
        frame = dataset.frame.drop(others)
        is_kept = frame.select(self.kind(dataset) & pl.col(UPLOAD).is_in(self.files)).to_series()
        frame = frame if is_kept.all() else frame.filter(is_kept)
        return replace(dataset, shape=replace(dataset.shape, metrics=metrics), frame=frame).in_order()

    def has_shape_of(self, other: "FileSet") -> bool:
        """Return whether the columns are the same, but for a few metrics that a run may lack."""
        is_close = 2 * len(self.metrics & other.metrics) >= len(self.metrics | other.metrics)
        return is_close and (self.dimensions, self.measure) == (other.dimensions, other.measure)


def by_format(dataset: Dataset) -> list[FileSet]:
    """Return the sets of files that one tool wrote, or that have one shape and one format."""
    shape = dataset.shape
    columns = [*map(dim_column, shape.dimensions), *(metric_column(each.name) for each in shape.metrics)]
    rows = dataset.frame.lazy().filter(pl.col(SAMPLE) | is_result(dataset))
    filled = rows.group_by(UPLOAD, SAMPLE).agg(pl.col(columns).count() > 0).sort(UPLOAD, SAMPLE)
    alike: dict[FileSet, list[int]] = {}
    for row in filled.collect().iter_rows(named=True):
        dimensions = frozenset(name for name in shape.dimensions if row[dim_column(name)])
        metrics = frozenset(metric.name for metric in shape.metrics if row[metric_column(metric.name)])
        measure = _measure_in(dataset.files[row[UPLOAD]]) if metrics == {UNNAMED_METRIC} else ""
        kind = FileSet((), dimensions, metrics, dataset.format_of(row[UPLOAD]), row[SAMPLE], measure)
        alike.setdefault(kind, []).append(row[UPLOAD])
    sets = (replace(kind, files=tuple(files)) for kind, files in alike.items())

    def belong(one: FileSet, other: FileSet) -> bool:
        # A tool may write the same results as text, JSON and CSV.
        forms = {_FORM.findall(dataset.files[each.files[0]].lower())[0] for each in (one, other)}
        return one.format == other.format and (
            len(forms) == 1 if one.is_of_a_tool else one.has_shape_of(other)
        )

    return _merged(sets, belong)


def for_tables(sets: Iterable[FileSet], names: list[str]) -> list[FileSet]:
    """Join the sets that are one tool's, or one shape in several formats, or that no name tells apart."""

    def belong(one: FileSet, other: FileSet) -> bool:
        is_failed = not one.metrics or not other.metrics
        if one.is_of_a_tool and one.format == other.format:
            return True
        has_same_names = not {names[i] for i in one.files}.isdisjoint(names[i] for i in other.files)
        return is_failed or one.has_shape_of(other) or (has_same_names and bool(one.metrics & other.metrics))

    return [each for each in _merged(sets, belong) if each.metrics]


def _merged(sets: Iterable[FileSet], belong: Callable[[FileSet, FileSet], bool]) -> list[FileSet]:
    merged: list[FileSet] = []
    for new in sorted(sets, key=lambda each: (not each.metrics, -len(each.files))):
        for index, known in enumerate(merged):
            if known.are_samples == new.are_samples and belong(known, new):
                merged[index] = replace(
                    known,
                    files=tuple(sorted(known.files + new.files)),
                    dimensions=known.dimensions | new.dimensions,
                    metrics=known.metrics | new.metrics,
                )
                break
        else:
            merged.append(new)
    return merged


def _measure_in(path: str) -> str:
    """Return the words of a file's name, or else of its folder's, that name a metric: `latency_p99`."""
    for name in reversed(path.split("/")[-2:]):
        found = [
            word
            for word in words(name)
            if guess_better(word, None) != "none" or word in STATISTICS or word == "size"
            if name_kind(word) is not Kind.LABEL
        ]
        if set(found) - STATISTICS:
            return "_".join(found)
    return ""
