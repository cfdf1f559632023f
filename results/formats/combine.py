"""Many files' rows as one dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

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

    @classmethod
    def without_rows(cls, shape: Shape) -> "Dataset":
        """Return an empty dataset, to check a block's names against."""
        schema: dict[str, pl.DataType] = {dim_column(name): pl.String() for name in shape.dimensions}
        schema |= {note_column(name): pl.String() for name in shape.notes}
        schema |= {metric_column(metric.name): pl.Float64() for metric in shape.metrics}
        return cls(
            shape, [], pl.DataFrame(schema=schema | BOOKKEEPING | {STATED: pl.String(), UPLOAD: pl.UInt32()})
        )


def combine(parts: Sequence[Part], shape: Shape) -> Dataset:
    """Return the parts, in the order given, under the spellings and units of `shape`."""
    groups = [
        (part.shape, part.frame.with_columns(pl.lit(index, pl.UInt32).alias(UPLOAD)))
        for index, part in enumerate(parts)
    ]
    dataset = combine_alike(groups, [part.name for part in parts], shape)
    return replace(dataset, formats=[part.format for part in parts], facts=[part.facts for part in parts])


def combine_alike(groups: Sequence[Alike], files: list[str], shape: Shape) -> Dataset:
    frames = [_conformed(*group, shape) for group in groups]
    frame = pl.concat([Dataset.without_rows(shape).frame, *frames], how="diagonal")
    if max(frame.n_chunks("all")) > MOST_CHUNKS:
        frame = frame.rechunk()
    in_order = frame if frame[UPLOAD].is_sorted() else frame.sort(UPLOAD, maintain_order=True)
    return Dataset(shape, files, in_order)


def combine_files(files: Sequence[tuple[str, Rows]]) -> Dataset:
    """Return what uploading these files to an empty dataset would give."""
    if gap := find_unit_gap((name, measured(rows)) for name, rows in files):
        raise InputError(gap)
    parts = [Part(name, Shape.of(rows), rows.frame, rows.format, rows.all_facts) for name, rows in files]
    shape = Shape.of_all(part.shape for part in parts)
    return combine(sorted(parts, key=lambda part: natural_key(part.name)), shape)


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
