"""The order of what is compared, which chooses the baseline where a block names none."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, METRIC, Data, dim_columns
from reports.analysis.language.spec import Compare
from reports.analysis.layout import Layout
from reports.analysis.ordering import has_own_order
from reports.analysis.runs import COMMIT
from reports.analysis.table import Axis
from results.formats.combine import UPLOAD
from results.formats.globs import indexes_in_list
from results.formats.rows import dim_column, name_key

_AGES = dict.fromkeys(["old", "before", "base", "baseline", "main", "master"], -1) | {"new": 1, "after": 1}
_WORD = re.compile(r"[A-Za-z]+Base|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")  # `HBase` is one
_PART = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"[0-9]+")
_UNNAMED = re.compile(r"[0-9a-f]{64}")


class Precedence(NamedTuple):
    listed: int  # which of the front matter's globs brought its file; or its run's rank
    age: int  # below 0 where its name says old, and above where new
    file: str


def with_listed_files(data: Data, globs: list[str]) -> Data:
    """Note where the front matter lists each file, and what it lists in vain."""
    listed, absent = indexes_in_list(globs, data.files)
    # Where none matches, the files were uploaded under other names.
    if len(absent) < len(globs):
        why = "is listed under `data`, but holds no results, is a copy of another file, or is excluded"
        data = data.not_judged(*(f"`{glob}` {why}" for glob in absent))
    return replace(data, listed=listed)


def first_rows(data: Data, name: str) -> pl.DataFrame:
    """Return where each value first comes: in each file, if the front matter puts those in order."""
    rows = data.frame.select(dim_column(name), UPLOAD)
    if len(set(data.listed)) > 1:
        return rows.unique(maintain_order=True)
    return rows[rows.to_series().arg_unique()]


def precedences(data: Data, name: str, firsts: pl.DataFrame) -> dict[str, Precedence]:
    """Return a dimension's values in their order; none where they are numbers, dates or versions."""
    column, found = dim_column(name), firsts.drop_nulls()
    listed = pl.Series("listed", data.listed or [0] * len(data.files), pl.UInt32)
    found = found.with_columns(listed.gather(found[UPLOAD])).sort("listed", maintain_order=True)
    levels, uploads, ranks = found.unique(column, keep="first", maintain_order=True).get_columns()
    files = [data.files[upload] for upload in uploads]
    if runs := data.run_ranks.get(name):
        return _of_runs(runs, levels.to_list(), ranks.to_list(), files) if name_key(name) == COMMIT else {}
    if has_own_order(name, levels) and not (name in (FILE, FILE_GROUP) and ranks.n_unique() > 1):
        return {}
    ages = _ages(levels.to_list())
    if not any(ages):
        ages = _ages(files)
    elif uploads.n_unique() == 1 and not _has_new_before_old(ages):
        # The order of a file's rows stands, and only a value that is just such a word casts doubt on it.
        return {level: Precedence(ranks[0], _AGES.get(level.lower(), 0), files[0]) for level in levels}
    ordered = sorted(
        zip(levels, map(Precedence, ranks, ages, files), strict=True), key=lambda pair: pair[1][:2]
    )
    return dict(ordered)


def _of_runs(
    runs: dict[str, int], commits: list[str], listed: list[int], files: list[str]
) -> dict[str, Precedence]:
    """Return commits in their runs' order, unless their files give each a place of its own.

    A gate's `old.csv` stays the baseline of `new.csv`, even if it was measured later.
    """
    ages = _ages(commits)
    sides = dict(
        zip(commits, map(Precedence, listed, ages if any(ages) else _ages(files), files), strict=True)
    )
    if len({side[:2] for side in sides.values()}) == len(sides):
        return dict(sorted(sides.items(), key=lambda pair: pair[1]))
    return {
        commit: Precedence(rank, 0, sides[commit].file) for commit, rank in runs.items() if commit in sides
    }


def doubts(
    data: Data, compare: Compare, layout: Layout, axis: Axis, found: dict[str, Precedence]
) -> list[str]:
    """Say why a baseline may be the wrong one. `data` holds indexes on the axes."""
    if not found or compare.pairs or compare.display == "share":
        return []
    cure = "name it with `base`" if compare.base != "previous" else "name a `base`, or give an `order`"
    for later, earlier in _divided(data, compare, layout, axis):
        if earlier not in found or later not in found:
            continue
        of, to = found[later], found[earlier]
        if to.age > of.age and (of.age < 0 or earlier == next(iter(found))):
            return [f"`{earlier}` is the baseline of `{later}` only because it is listed first; {cure}"]
        if to[:2] == of[:2] and not _are_in_sequence(to.file, of.file):
            return [f"only the alphabet makes `{earlier}` the baseline of `{later}`; {cure}"]
    return []


def _divided(data: Data, compare: Compare, layout: Layout, axis: Axis) -> Iterator[tuple[str, str]]:
    """Yield the values that are divided by one which their order chose."""
    if compare.base not in (None, "first", "previous"):
        return
    within = dim_columns(name for name in layout.within if name != METRIC)
    groups = data.frame.group_by(pl.lit(0), *within).agg(pl.col(axis.column).unique().sort())
    for codes in sorted(groups[axis.column].to_list()):
        levels = [level for code in codes if (level := axis.levels[code]) is not None]
        if compare.base == "previous":
            yield from ((later, earlier) for earlier, later in pairwise(levels))
        else:
            yield from ((later, levels[0]) for later in levels[1:])


def _ages(names: list[str]) -> list[int]:
    """Score each name as old or new. A word that all have cancels out, as in `new-order/old.csv`."""
    sums = [sum(_AGES.get(word.lower(), 0) for word in _WORD.findall(name)) for name in names]
    return sums if len(set(sums)) > 1 else [0] * len(names)


def _has_new_before_old(ages: list[int]) -> bool:
    return any(age < 0 < newest for age, newest in zip(ages, accumulate(ages, max), strict=True))


def _are_in_sequence(first: str, second: str) -> bool:
    """Return whether two files are in a true order: they are one, arrived in turn, or differ in a number."""
    if _UNNAMED.fullmatch(first) or _UNNAMED.fullmatch(second):
        return True
    for one, other in zip(_PART.findall(first), _PART.findall(second), strict=False):
        if one != other:
            return _NUMBER.sub("0", one) == _NUMBER.sub("0", other)
    return first == second
