"""Files of one kind have much the same columns. They share roles and units, and others do not."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import PurePosixPath

from results.formats.column_hints import Column, ColumnHints
from results.formats.folders.attempts import ReadFile
from results.formats.rows import Metric, Rows, dim_column, name_key
from results.formats.tables.table import TABLE_FORMATS
from results.formats.unit_gaps import apart_name, measure_of, measured
from results.formats.values.name_kinds import Kind as NameKind
from results.formats.values.name_kinds import name_kind

MOST_KINDS_COMPARED = 200
_NUMBER = re.compile(r"(?<![a-z0-9])(?=[a-f]*\d)[0-9a-f]{7,}(?![a-z0-9])|\d+(?:\.\d+)*")  # or a commit


@dataclass(eq=False)
class Kind:
    columns: frozenset[str]  # of its first file; for a tool, its name
    hints: ColumnHints
    files: list[ReadFile] = field(default_factory=list)


class Kinds:
    def __init__(self, hints: ColumnHints) -> None:
        self._hints = hints
        self.all: list[Kind] = []
        self._by_columns: dict[frozenset[str], Kind] = {}
        self._by_name: dict[str, Kind] = {}  # of tables

    def of(self, file: ReadFile) -> Kind:
        """Return the file's kind, which is new if no file so far is like it."""
        columns, is_table = columns_of(file.rows), file.rows.format in TABLE_FORMATS
        if columns not in self._by_columns:
            alike = (
                kind
                for kind in self.all[-MOST_KINDS_COMPARED:]
                if len(kind.columns & columns) * 2 > max(len(kind.columns), len(columns))
            )
            kind = next(alike, None)
            namesake = self._by_name.get(masked_name(file.name)) if is_table else None
            if not kind and namesake and len(namesake.columns & columns) * 2 >= len(columns):
                kind = namesake
            if not kind:
                self.all.append(kind := Kind(columns, self._hints))
            self._by_columns[columns] = kind
        if is_table:
            self._by_name.setdefault(masked_name(file.name), self._by_columns[columns])
        return self._by_columns[columns]


def masked_name(name: str) -> str:
    """Return a file's own name with 0 for each number, which the files of a set have in common."""
    return _NUMBER.sub("0", name.rpartition("/")[2].lower())


def agrees(rows: Rows, hints: ColumnHints) -> bool:
    """Return whether the rows have the roles, spellings, directions and layout that the hints give."""
    own = ColumnHints().learn(rows)
    known = {key: each for key, each in own.columns.items() if hints.role(key)}
    return (
        all(
            (each.name, each.role) == (hints.columns[key].name, hints.role(key))
            for key, each in known.items()
        )
        and all(each == hints.metrics.get(key, each) for key, each in own.metrics.items())
        and hints.across in (None, own.across)
    )


def remembered(hints: ColumnHints, readings: Sequence[Rows]) -> ColumnHints:
    """Learn from a folder's files, but no guess that would make one of them read otherwise."""
    learnt = reduce(ColumnHints.learn, readings, hints)
    if len(readings) < 2:
        return learnt
    doubtful = {
        key
        for rows in readings
        for key, column in ColumnHints().learn(rows).columns.items()
        if learnt.columns[key].is_guess and learnt.role(key) not in (None, column.role)
    }
    # A guess of `note` binds no file, and keeps the name known.
    open_again = {key: Column(learnt.columns[key].name, "note", is_guess=True) for key in doubtful}
    learnt = replace(learnt, columns=learnt.columns | open_again)
    is_long = any(rows.format in TABLE_FORMATS and not rows.across for rows in readings)
    return (
        replace(learnt, across=hints.across, value=hints.value, headers=hints.headers) if is_long else learnt
    )


def names_apart(kinds: Sequence[Kind], hints: ColumnHints) -> dict[int, dict[str, Metric]]:
    """Return, by each file's `id`, the metrics to add to its hints so that unlike things get different names.

    The name stays with what the dataset has under it, or else with most files.
    """
    holders = defaultdict[str, list[tuple[Kind, ReadFile, Metric]]](list)
    for kind in kinds:
        for file in kind.files:
            for metric in measured(file.rows):
                holders[name_key(metric.name)].append((kind, file, metric))
    added = defaultdict[int, dict[str, Metric]](dict)
    for key, held in holders.items():
        counts = Counter(measure_of(metric.unit) for _, _, metric in held)
        if len(counts) == 1 or not _are_unlike(held):
            continue
        known = next((metric for _, file, metric in held if file.is_stored), hints.metrics.get(key))
        kept = (
            measure_of(known.unit)
            if known and measure_of(known.unit) in counts
            else max(counts, key=counts.__getitem__)
        )
        keeper = next(metric for _, _, metric in held if measure_of(metric.unit) == kept)
        for _, file, metric in held:
            if measure_of(metric.unit) != kept:
                apart = replace(metric, name=apart_name(metric.name, metric.unit))
                added[id(file)] |= {key: keeper, name_key(apart.name): apart}
    return added


def _are_unlike(held: list[tuple[Kind, ReadFile, Metric]]) -> bool:
    """Return whether each measure has files of its own kind, or of its own names: `time.txt`, `mem.txt`."""
    by_kind, by_name = defaultdict[Kind, set[str]](set), defaultdict[str, list[str]](list)
    for kind, file, metric in held:
        by_kind[kind].add(measure_of(metric.unit))
        by_name[masked_name(file.name)].append(measure_of(metric.unit))
    if all(len(measures) == 1 for measures in by_kind.values()):
        return True
    if not all(metric.unit for _, _, metric in held) or any(len(set(each)) > 1 for each in by_name.values()):
        return False
    paths = [PurePosixPath(name) for name in by_name]
    return (
        min(map(len, by_name.values())) > 1
        or len({path.suffix for path in paths}) == len(paths)
        or any(name_kind(path.stem) in (NameKind.MEASURE, NameKind.EITHER) for path in paths)
    )


def columns_of(rows: Rows) -> frozenset[str]:
    if rows.format not in TABLE_FORMATS:
        return frozenset([f"from {rows.format}"])  # a name_key has no space
    names = [name for name in (*rows.dimensions, *rows.notes, *rows.ignored) if name not in rows.labels]
    names += [metric.name for metric in rows.metrics]
    if rows.across:
        names = [name for name in names if name not in (rows.across, rows.metrics[0].name)]
        names.extend(rows.frame[dim_column(rows.across)].drop_nulls().unique())
    return frozenset(map(name_key, names))
