"""The arguments of `benchsite compare` as one dataset."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from benchsite.client.files import local_files
from reports.analysis.data import FILE
from reports.analysis.local import without_copies
from results.formats.bundle import ReadFile, read_bundle
from results.formats.combine import UPLOAD, Dataset, combine_files
from results.formats.memory import Memory
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem, quoted
from results.formats.rows import dim_column, name_key

STDIN = "stdin"


@dataclass(frozen=True)
class Sides:
    dataset: Dataset
    warnings: list[Problem]
    names: list[str]  # of the arguments, in their order, where those are what is compared
    dimension: str = FILE

    def named(self, base: str) -> str:
        return _name_of(base) if _name_of(base) in self.names else base


def read_sides(paths: list[str], options: ReadOptions, *, by_file: bool) -> Sides:
    """With `by_file` each argument is one side, so the files of a folder are its tests or repeats."""
    if not by_file:
        files, warnings = _read(paths, options, Memory())
        return Sides(combine_files([(file.name, file.rows) for file in files]), warnings, [])
    names = [_name_of(path) for path in paths]
    if len(set(names)) < len(names):
        raise InputError("a file is given twice")
    sided: list[tuple[str, ReadFile]] = []
    memory, warnings = Memory(), []
    for name, path in zip(names, paths, strict=True):
        files, own_warnings = _read([path], options, memory)
        warnings += own_warnings
        for file in files:
            memory = memory.learn(file.rows)
            sided.append((name, file))
    dataset = combine_files([(name, file.rows) for name, file in sided])
    dataset = _without_aliases(dataset, len(names), warnings)
    if FILE not in map(name_key, dataset.shape.dimensions):
        return Sides(dataset, warnings, names)
    # The results have a column `file` of their own.
    dimension = "compared file"
    column = pl.col(UPLOAD).replace_strict(dict(enumerate(dataset.files))).alias(dim_column(dimension))
    shape = replace(dataset.shape, dimensions=[*dataset.shape.dimensions, dimension])
    return Sides(
        Dataset(shape, dataset.files, dataset.frame.with_columns(column)), warnings, names, dimension
    )


def _name_of(path: str) -> str:
    return STDIN if path == "-" else Path(path).as_posix()


def _read(paths: list[str], options: ReadOptions, memory: Memory) -> tuple[list[ReadFile], list[Problem]]:
    bundle = read_bundle(local_files(paths), options, memory)
    kept, copies = without_copies(bundle.files)
    warnings = [replace(each, file=file.name or STDIN) for file in kept for each in file.rows.warnings]
    skipped = [replace(each, message=f"skipped: {each.message}") for each in bundle.skipped]
    return kept, [*warnings, *copies, *skipped]


def _without_aliases(dataset: Dataset, sides: int, warnings: list[Problem]) -> Dataset:
    """A dimension with one value in each file, such as a commit, would keep their rows from meeting."""
    side = pl.col(UPLOAD).replace_strict(dict(enumerate(dataset.files)))
    aliases = []
    for name in dataset.shape.dimensions:
        values = dataset.frame.select(side, dim_column(name)).unique(maintain_order=True)[dim_column(name)]
        if name not in dataset.shape.repeats and len(values) == sides and values.n_unique() > 1:
            aliases.append(name)
            warnings.append(Problem(f"the files also differ in `{name}`: {quoted(values)}"))
    shape = replace(
        dataset.shape, dimensions=[name for name in dataset.shape.dimensions if name not in aliases]
    )
    return Dataset(shape, dataset.files, dataset.frame.drop(map(dim_column, aliases)))
