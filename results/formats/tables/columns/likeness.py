"""Whether numeric columns hold one quantity under several configurations, by their names and their cells."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, permutations
from math import inf, log
from statistics import fmean, median, pstdev

import numpy as np
import polars as pl

from results.formats.sheet import Column
from results.formats.text import word_set
from results.formats.values.names import words
from results.formats.values.numerals import parse_numeral

PRODUCTS = word_set(
    "mysql my mariadb maria percona innodb myrocks postgres postgresql pg sqlite duckdb clickhouse rocksdb "
    "leveldb mongodb mongo redis valkey memcached cassandra oracle spark trino pandas polars numpy pytorch "
    "tensorflow jax python cpython pypy java jdk go rust ruby php perl julia node deno bun cpp dotnet "
    "gcc clang llvm msvc cuda linux windows macos ubuntu nginx apache ext4 xfs btrfs zfs intel amd arm x86 "
    "fortran javascript lua matlab octave swift kotlin scala haskell zig"
)
_VARIANTS = word_set(
    "old new before after base baseline patched unpatched patch fix fixed main master trunk branch default "
    "tuned vanilla stock original optimized optimised candidate control treatment enabled disabled on off "
    "with without debug release ours theirs config cfg variant"
)
_WORK = re.compile(
    r"(?i)(?:q|query|test|case|task|workload)[ _-]?(?:\d+[a-z]?|[a-f])$"
    r"|(?:read|write|insert|update|delete|select|scan"
    r"|load|get|put|(?:de)?compress(?:ion)?|(?:en|de)cod(?:e|ing)|(?:de)?serialize|parse)(?![a-z])"
)
_SAMPLED_ROWS = 60
_MOST_SUBTRACTED = 6
_NEARLY_EQUAL = log(1.3)
_SAME_MAGNITUDE = log(10)


def are_config_names(names: Collection[str]) -> bool:
    """Return whether the names are like `old` and `new`, `mysql` and `pg16`, or `A` and `B`."""
    stems = [{word.rstrip("0123456789") or word for word in words(name)} | {*words(name)} for name in names]
    telling = sum(bool((stem - set.intersection(*stems)) & _VARIANTS or stem & PRODUCTS) for stem in stems)
    letters = "".join(names).lower()
    is_lettered = len(letters) == len(names) and "abcdefghijklmnopqrstuvwxyz".startswith(letters)
    return telling * 2 >= len(names) or is_lettered


def are_work_names(names: Collection[str]) -> bool:
    """Return whether the names are like `q1` and `q2`, or `read` and `write`."""
    return len({found[0] for name in names if (found := _WORK.match(name))}) * 2 > max(len(names), 2)


def are_numbered_names(names: Collection[str]) -> bool:
    """Return whether the names differ only in a number. `load1` and `load5` do too: it is weak evidence."""
    return len({re.sub(r"\d+", "0", name.lower()) for name in names}) == 1


def have_one_magnitude(columns: Sequence[Column]) -> bool:
    """Return whether each column is within a factor of ten of the one before it."""
    return all(abs(median(gaps)) <= _SAME_MAGNITUDE for gaps in _gaps(_logs(columns)) if gaps)


def move_together(columns: Sequence[Column]) -> bool:
    """Return whether a row's cells are much closer to each other than to other rows', or nearly equal."""
    rows = [found for row in _logs(columns) if len(found := [x for x in row if x is not None]) > 1]
    if not rows:
        return False
    within = median(max(row) - min(row) for row in rows)
    between = pstdev(map(fmean, rows))
    return within <= _NEARLY_EQUAL or (within <= _SAME_MAGNITUDE and median(map(pstdev, rows)) * 2 <= between)


def is_computed_from(column: Column, columns: Sequence[Column]) -> bool:
    """Return whether it is two earlier columns' difference or ratio, in three rows or with a sign."""
    before = columns[: columns.index(column)] if column in columns[:_MOST_SUBTRACTED] else []
    if len(before) < 2 or (len(column.sample) < 3 and not any(cell[0] == "-" for cell in column.sample)):
        return False
    cells = pl.concat(each.cells.head(_SAMPLED_ROWS) for each in (column, *before))
    numbers = cells.str.strip_chars_end("x×%").cast(pl.Float64, strict=False)
    own, *others = np.split(numbers.to_numpy(), len(before) + 1)
    rounding = 0.51 / 10 ** max(len(cell.partition(".")[2]) for cell in column.sample)
    is_precise = rounding * 10 < np.abs(own).mean()
    with np.errstate(all="ignore"):
        agreements = (
            (np.abs(computed - own) <= slack + np.abs(own) * 1e-6)[~np.isnan([own, a, b]).any(axis=0)]
            for a, b in permutations(others, 2)
            for computed, slack in ((a - b, 0), (a / b, rounding), (100 * a / b - 100, rounding))
            if is_precise or not slack
        )
        return np.unique(own).size > 1 and any(each.size > 1 and each.all() for each in agreements)


def _gaps(rows: list[list[float | None]]) -> list[list[float]]:
    return [
        [a - b for a, b in zip(left, right, strict=True) if a is not None and b is not None]
        for left, right in pairwise(zip(*rows, strict=True))
    ]


def _logs(columns: Sequence[Column]) -> list[list[float | None]]:
    step = len(columns[0].cells) // _SAMPLED_ROWS + 1
    sampled = [column.cells.gather_every(step).to_list() for column in columns]
    return [list(map(_log, row)) for row in zip(*sampled, strict=True)]


def _log(cell: str | None) -> float | None:
    numeral = parse_numeral(cell) if cell else None
    return log(numeral.likeliest) if numeral and 0 < numeral.likeliest < inf else None
