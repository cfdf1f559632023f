"""`paths` and `split`: dimensions from the parts of files' names, and of another dimension's values."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import polars as pl

from reports.analysis.data import METRIC, has_any
from reports.analysis.errors import BlockError, spelled
from results.formats.combine import UPLOAD, Dataset
from results.formats.name_patterns import NamePatterns
from results.formats.problems import InputError
from results.formats.rows import dim_column, find_name, metric_column, name_key, note_column
from results.formats.text import counted
from results.formats.values.name_kinds import Kind, name_kind


def part_names(paths: Sequence[str], split: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the dimensions that the patterns make."""
    return [name for each in (paths, *split.values()) for name in NamePatterns("paths", each).names]


def with_parts(
    dataset: Dataset, paths: Sequence[str], split: Mapping[str, Sequence[str]], named: Collection[str] = ()
) -> tuple[Dataset, list[str]]:
    """Return the rows after `paths` and then `split`; and warnings."""
    dataset, of_paths = with_paths(dataset, paths)
    dataset, of_split = _with_split(dataset, split, named)
    return dataset, [*of_paths, *of_split]


def with_paths(dataset: Dataset, written: Sequence[str]) -> tuple[Dataset, list[str]]:
    """Return the rows of the files that the patterns match, with the parts of their names; and warnings."""
    if not written:
        return dataset.in_order(), []
    patterns = parse_patterns(written, "paths")
    parts = _parts_of(tuple(written), tuple(dataset.files))
    is_kept = pl.Series([each is not None for each in parts], dtype=pl.Boolean).gather(dataset.frame[UPLOAD])
    if not is_kept.is_empty() and not is_kept.any():
        raise BlockError(f"no file's name matches; the first is `{dataset.files[0]}`", "paths")
    kept = dataset.in_order() if is_kept.all() else _with_rows(dataset, is_kept)
    for name in patterns.names:
        values = pl.Series([(each or {}).get(name) for each in parts], dtype=pl.String)
        kept = _with_dimension(kept, name, values.gather(kept.frame[UPLOAD]), "paths")
    if is_kept.all():
        return kept, []
    # Files of another kind, such as a run's vmstat, are not missed.
    alike = has_any(each for each in dataset.shape.metrics if kept.frame[metric_column(each.name)].count())
    others = dataset.frame[UPLOAD].filter(~is_kept & dataset.frame.select(alike).to_series()).unique().sort()
    formats = {dataset.format_of(index) for index, each in enumerate(parts) if each is not None}
    missed = [dataset.files[index] for index in others if dataset.format_of(index) in formats]
    missed = [name for name in missed if not patterns.covers(name)]
    count = counted(len(missed), "file")
    return kept, [
        f"`paths` matches no name of {count} with such results, like `{each}`" for each in missed[:1]
    ]


@lru_cache(4)
def _parts_of(written: tuple[str, ...], names: tuple[str, ...]) -> list[dict[str, str] | None]:
    """Match each name. Most blocks of a report have the patterns of another."""
    return list(map(parse_patterns(written, "paths").parts, names))


def _with_split(
    dataset: Dataset, split: Mapping[str, Sequence[str]], named: Collection[str]
) -> tuple[Dataset, list[str]]:
    """Return the rows with the parts of the values; and warnings.

    Parts that tell the values apart take their place, unless the block has `named` that dimension.
    """
    warnings = []
    for written, texts in split.items():
        source = spelled("dimension", written, dataset.shape.dimensions, "split", written)
        patterns, cells = parse_patterns(texts, "split", written), dataset.frame[dim_column(source)]
        values = cells.drop_nulls().unique(maintain_order=True)
        parts = {value: found for value in values if (found := patterns.parts(value))}
        if unmatched := [value for value in values if value not in parts]:
            if not parts:
                raise BlockError(
                    f"no value of `{source}` matches; the first is `{values[0]}`", "split", written
                )
            warnings.append(
                f"`split` does not match {counted(len(unmatched), 'value')}, like `{unmatched[0]}`"
            )
        own_name = find_name(source, patterns.names)
        keys = {value: frozenset(parts.get(value, {own_name: value}).items()) for value in values}
        counts = Counter(keys.values())
        alike = [value for value in values if counts[keys[value]] > 1]
        if own_name and alike:
            other = next(value for value in alike[1:] if keys[value] == keys[alike[0]])
            message = f"`{alike[0]}` and `{other}` would become one; give a name to what tells them apart"
            raise BlockError(message, "split", written)
        if own_name or not (alike or name_key(source) in named):
            rest = cells.replace(dict.fromkeys(parts)) if parts else cells
            dataset = replace(dataset, frame=dataset.frame.with_columns(rest))
        for name in patterns.names:
            column = {value: each.get(name) for value, each in parts.items()}
            part = cells.replace_strict(column, default=None, return_dtype=pl.String) if parts else cells
            dataset = _with_dimension(dataset, name, part, "split", written)
    return dataset, warnings


def _with_rows(dataset: Dataset, is_kept: pl.Series) -> Dataset:
    """Keep some rows. Other tools' metrics become constants, which polars stores once."""
    columns = [metric_column(metric.name) for metric in dataset.shape.metrics]
    empty = [name for name in columns if not (dataset.frame[name].is_not_null() & is_kept).any()]
    frame = replace(dataset, frame=dataset.frame.drop(empty).filter(is_kept)).in_order().frame
    return replace(dataset, frame=frame.with_columns(pl.lit(None, pl.Float64).alias(name) for name in empty))


def parse_patterns(written: Sequence[str], *path: str) -> NamePatterns:
    try:
        return NamePatterns(path[0], written, over_paths=path[0] == "paths")
    except InputError as error:
        raise BlockError(str(error), *path) from None


def _with_dimension(dataset: Dataset, name: str, values: pl.Series, *path: str) -> Dataset:
    """Add a dimension. A column of that name which says otherwise becomes, say, `sysbench_version`."""
    shape, frame = dataset.shape, dataset.frame
    if name_key(name) == METRIC:
        raise BlockError("a part may not be named `metric`: reports use that word", *path)
    if own := find_name(name, shape.dimensions):
        if (clashes := frame[UPLOAD].filter(frame[dim_column(own)] != values)).is_empty():
            return replace(dataset, frame=frame.with_columns(frame[dim_column(own)].fill_null(values)))
        new = f"{dataset.format_of(clashes[0]) or 'file'}_{own}"
        if find_name(new, shape.dimensions):
            raise BlockError(f"there are already dimensions `{own}` and `{new}`; choose another name", *path)
        frame = frame.rename({dim_column(own): dim_column(new)})
        dimensions, repeats = (
            [new if x == own else x for x in xs] for xs in (shape.dimensions, shape.repeats)
        )
        shape = replace(shape, dimensions=dimensions, repeats=repeats)
    if note := find_name(name, shape.notes):
        frame = frame.drop(note_column(note))
        shape = replace(shape, notes=[each for each in shape.notes if each != note])
    repeats = [*shape.repeats, name] if name_kind(name) is Kind.REPEAT else shape.repeats
    shape = replace(shape, dimensions=[*shape.dimensions, name], repeats=repeats)
    return replace(dataset, shape=shape, frame=frame.with_columns(values.alias(dim_column(name))))
