"""Many files' rows as one dataset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from results.formats.problems import InputError
from results.formats.rows import (
    BOOKKEEPING,
    STATED,
    Facts,
    Rows,
    dim_column,
    metric_column,
    name_key,
    note_column,
    optional_columns,
)
from results.formats.shape import Shape
from results.formats.unit_gaps import find_unit_gap, measured
from results.formats.values.natural import natural_key
from results.formats.values.units import conversion_factor

UPLOAD = "upload"  # a column: the row's index in Dataset.files
MOST_CHUNKS = 32  # joining them takes a second copy of the rows, so a few are left as they are
Alike = tuple[Shape, pl.DataFrame]  # the rows of several files of one shape, with the UPLOAD column


@dataclass(frozen=True)
class Part:
    name: str
    shape: Shape
    frame: pl.DataFrame
    format: str = ""
    facts: tuple[Facts, ...] = ()


@dataclass(frozen=True)
class Dataset:
    shape: Shape
    files: list[str]
    frame: pl.DataFrame
    excluded: list[str] = field(default_factory=list)  # files that are left out, for their names' counts
    lost: list[str] = field(default_factory=list)  # a sentence for each run whose file holds no results
    formats: list[str] = field(default_factory=list)  # of each file, where they are known
    ids: list[int] = field(default_factory=list)  # of each file's upload, on a site
    # A rank for each file, the same for files that came together. Without it they came in their own order.
    arrival: list[int] = field(default_factory=list)
    facts: list[tuple[Facts, ...]] = field(default_factory=list)  # of each file, where they are known

    def format_of(self, index: int) -> str:
        return self.formats[index] if self.formats else ""

    def in_order(self) -> "Dataset":
        """Return it with its rows in the order of its files, which every stage expects.

        Until then, the columns that a tool lacks take no memory. So choose files first, where possible.
        """
        is_sorted = self.frame[UPLOAD].is_sorted()
        return self if is_sorted else replace(self, frame=self.frame.sort(UPLOAD, maintain_order=True))

    @classmethod
    def without_rows(cls, shape: Shape) -> "Dataset":
        """Return an empty dataset, to check a block's names against."""
        schema: dict[str, pl.DataType] = {dim_column(name): pl.String() for name in shape.dimensions}
        schema |= {note_column(name): pl.String() for name in shape.notes}
        schema |= {metric_column(metric.name): pl.Float64() for metric in shape.metrics}
        return cls(
            shape, [], pl.DataFrame(schema=schema | BOOKKEEPING | {STATED: pl.String(), UPLOAD: pl.UInt32()})
        )


def combine(parts: Sequence[Part], shape: Shape, *, in_order: bool = True) -> Dataset:
    """Return the parts, in the order given, under the spellings and units of `shape`."""
    indexes = defaultdict[tuple[str, ...], list[int]](list)
    for index, part in enumerate(parts):
        indexes[repr(part.shape), *part.frame.columns].append(index)
    groups = []
    for alike in indexes.values():
        frame = pl.concat([parts[index].frame for index in alike], rechunk=len(alike) > 1)
        groups.append((parts[alike[0]].shape, numbered(frame, {i: parts[i].frame.height for i in alike})))
    dataset = combine_alike(groups, [part.name for part in parts], shape, in_order=in_order)
    return replace(dataset, formats=[part.format for part in parts], facts=[part.facts for part in parts])


def numbered(frame: pl.DataFrame, counts: dict[int, int]) -> pl.DataFrame:
    """Add the UPLOAD column. `counts` has each file's index, and how many rows it has."""
    indexes: pl.Expr | pl.Series = pl.lit(next(iter(counts)), pl.UInt32)  # a Series would rechunk the frame
    if len(counts) > 1:
        indexes = pl.Series(np.repeat(np.array(list(counts), np.uint32), list(counts.values())))
    return frame.with_columns(indexes.alias(UPLOAD))


def combine_alike(groups: Sequence[Alike], files: list[str], shape: Shape, *, in_order: bool) -> Dataset:
    frames = [_conformed(*group, shape) for group in groups]
    if frames[1:]:  # polars would copy every column, the empty ones too, if their chunks did not line up
        frames = [frame.rechunk() for frame in frames]
    frame = pl.concat([Dataset.without_rows(shape).frame, *frames], how="diagonal")
    if max(frame.n_chunks("all")) > MOST_CHUNKS:
        frame = frame.rechunk()
    dataset = Dataset(shape, files, frame)
    return dataset.in_order() if in_order else dataset


def combine_files(files: Sequence[tuple[str, Rows]], *, in_order: bool = True) -> Dataset:
    """Return what uploading these files to an empty dataset would give."""
    if gap := find_unit_gap((name, measured(rows)) for name, rows in files):
        raise InputError(gap)
    parts = [Part(name, Shape.of(rows), rows.frame, rows.format, rows.all_facts) for name, rows in files]
    shape = Shape.of_all(part.shape for part in parts)
    return combine(sorted(parts, key=lambda part: natural_key(part.name)), shape, in_order=in_order)


def _conformed(given: Shape, frame: pl.DataFrame, shape: Shape) -> pl.DataFrame:
    columns = [pl.col(name) for name in (*BOOKKEEPING, *optional_columns(frame), UPLOAD)]
    for column, own, shared in (
        (dim_column, given.dimensions, shape.dimensions),
        (note_column, given.notes, shape.notes),
    ):
        spelling = {name_key(name): name for name in shared}
        columns += [pl.col(column(name)).alias(column(spelling[name_key(name)])) for name in own]
    metrics = {name_key(metric.name): metric for metric in shape.metrics}
    for metric in given.metrics:
        target = metrics[name_key(metric.name)]
        values = pl.col(metric_column(metric.name))
        if metric.unit and target.unit and metric.unit != target.unit:
            values = values * conversion_factor(metric.unit, target.unit)
        columns.append(values.alias(metric_column(target.name)))
    return frame.select(columns)
