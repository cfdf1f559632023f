"""The arguments of `benchsite compare` as one dataset."""

import glob
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from benchsite.client.files import local_files
from reports.analysis.data import FILE
from reports.analysis.local import STDIN, as_listed, read_files
from results.formats.column_hints import ColumnHints
from results.formats.combine import UPLOAD, Dataset, combine_files
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem, quoted
from results.formats.rows import Rows, dim_column, name_key
from results.formats.values.natural import natural_key


@dataclass(frozen=True)
class Sides:
    dataset: Dataset
    warnings: list[Problem]
    names: list[str]  # of the arguments, in their order, where those are what is compared
    dimension: str = FILE

    def named(self, base: str) -> str:
        return _name_of(base) if _name_of(base) in self.names else base


def read_sides(paths: list[str], options: ReadOptions, *, by_file: bool) -> Sides:
    """Read the arguments. With `by_file` each is one side, and a folder's files are its tests or repeats."""
    if not by_file:
        files, _, warnings = read_files(local_files(paths), options, ColumnHints())
        dataset = combine_files([(file.name, file.rows) for file in files])
        return Sides(as_listed(dataset, [_glob(path) for path in paths]), warnings, [])
    names = [_name_of(path) for path in paths]
    if len(set(names)) < len(names):
        raise InputError("a file is given twice")
    sided: list[tuple[str, str, Rows]] = []
    hints, warnings = ColumnHints(), []
    for side, path in zip(names, paths, strict=True):
        files, _, own_warnings = read_files(local_files([path]), options, hints)
        warnings += own_warnings
        for file in files:
            hints = hints.learn(file.rows)
            sided.append((side, _inside(path, file.name), file.rows))
    dataset = combine_files([(side, rows) for side, _, rows in sided])
    inner_names = [name for _, name, _ in sorted(sided, key=lambda each: natural_key(each[0]))]
    # The results may have a column `file` of their own.
    dimension = "compared file" if FILE in map(name_key, dataset.shape.dimensions) else FILE
    sides = pl.Series(dim_column(dimension), dataset.files).gather(dataset.frame[UPLOAD])
    dataset = _without_aliases(dataset, sides, len(names), warnings)
    shape = replace(dataset.shape, dimensions=[*dataset.shape.dimensions, dimension])
    dataset = Dataset(shape, inner_names, dataset.frame.with_columns(sides), facts=dataset.facts)
    return Sides(dataset, warnings, names, dimension)


def _inside(path: str, name: str) -> str:
    """Return a file's name within its folder, which is the same on every side."""
    return name.removeprefix("".join(f"{part}/" for part in _parts(path)))


def _glob(path: str) -> str:
    """Return what matches the names of an argument's files."""
    return "/".join([*map(glob.escape, _parts(path)), *(["**"] if Path(path).is_dir() else [])])


def _parts(path: str) -> list[str]:
    return [part for part in Path(path).parts if part not in ("..", Path(path).anchor)]


def _name_of(path: str) -> str:
    return STDIN if path == "-" else Path(path).as_posix()


def _without_aliases(dataset: Dataset, side: pl.Series, sides: int, warnings: list[Problem]) -> Dataset:
    """Drop each dimension with one value a file, such as a commit: their rows would never meet."""
    aliases = []
    for name in dataset.shape.dimensions:
        values = dataset.frame.select(side, dim_column(name)).unique(maintain_order=True)[dim_column(name)]
        if name not in dataset.shape.repeats and len(values) == sides and values.n_unique() > 1:
            aliases.append(name)
            warnings.append(Problem(f"the files also differ in `{name}`: {quoted(values)}"))
    shape = replace(
        dataset.shape, dimensions=[name for name in dataset.shape.dimensions if name not in aliases]
    )
    return replace(dataset, shape=shape, frame=dataset.frame.drop(map(dim_column, aliases)))
