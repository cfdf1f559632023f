"""Rows that share a key, sorted into groups. Over many small ones numpy is ten times faster than group_by."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Keys = NDArray[np.int64]
_LARGEST_KEY = 2**62
_SPARSEST_COUNTED = 4  # keys further apart than this are sorted instead
PIECE = 2**15  # rows that fit in a processor's cache
Made = TypeVar("Made")


def on_cores(work: Callable[..., Made], *arguments: Iterable[object], rows: int) -> list[Made]:
    """Map over the arguments, on as many cores as polars uses if there are enough rows to gain."""
    if rows <= PIECE:
        return list(map(work, *arguments))
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(work, *arguments))


def in_pieces(work: Callable[..., Floats], *columns: Floats) -> Floats:
    """Apply a function of each row, a piece at a time."""
    rows = columns[0].size
    pieces = (np.array_split(column, rows // PIECE + 1) for column in columns)
    return np.concatenate(on_cores(work, *pieces, rows=rows))


def gathered(frame: pl.DataFrame, indexes: pl.Series) -> pl.DataFrame:
    """Return these rows. A column without values stays a constant, which takes no memory."""
    return pl.DataFrame(
        [
            # Lists in several chunks are ten times slower to reorder.
            each.rechunk().gather(indexes) if each.count() else each.clear(1).new_from_index(0, len(indexes))
            for each in frame
        ]
    )


def packed(frame: pl.DataFrame, columns: Sequence[str]) -> Keys:
    """Return one number for each row, which sorts as its indexes on these axes do."""
    keys, span = np.zeros(frame.height, np.int64), 1
    for name in columns:
        indexes = frame[name].to_numpy()
        size = int(indexes.max(initial=0)) + 1
        if span * size > _LARGEST_KEY:
            distinct, keys = np.unique(keys, return_inverse=True)
            span = distinct.size
        keys *= size
        keys += indexes
        span *= size
    return keys


def ranks(keys: Keys) -> tuple[Keys, Keys]:
    """Return each key's index among the distinct ones, and for each of those a row that has it."""
    if keys.max(initial=0) > _SPARSEST_COUNTED * keys.size:
        _, rows, indexes = np.unique(keys, return_index=True, return_inverse=True)
        return indexes, rows
    indexes = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    rows = np.empty(indexes.max(initial=-1) + 1, np.int64)
    rows[indexes] = np.arange(keys.size)
    return indexes, rows


def positions(wanted: pl.Series, keys: pl.Series) -> pl.Series:
    """Return the index of each of `wanted` in `keys`, which are distinct and not negative; or null."""
    sought, known = wanted.fill_null(-1).to_numpy(), keys.to_numpy()
    if not known.size:
        return pl.Series(dtype=pl.Int64).clear(sought.size)
    if (size := max(known.max(), sought.max(initial=0)) + 2) <= _SPARSEST_COUNTED * known.size:
        indexes = np.full(size, -1)
        indexes[known] = np.arange(known.size)
        found = pl.Series(indexes[sought])
        return found.set(found < 0, None)
    order = np.argsort(known, kind="stable")
    nearest = order[np.searchsorted(known[order], sought).clip(max=known.size - 1)]
    return pl.Series(nearest).set(pl.Series(known[nearest] != sought), None)


@dataclass(frozen=True)
class SortedGroups:
    keys: Keys  # sorted

    @cached_property
    def starts(self) -> Keys:
        is_first = np.ones(self.keys.size, np.bool_)
        is_first[1:] = self.keys[1:] != self.keys[:-1]
        return np.flatnonzero(is_first)

    @cached_property
    def counts(self) -> Keys:
        return np.diff(self.starts, append=self.keys.size)

    def least(self, values: Floats) -> Floats:
        return np.minimum.reduceat(values, self.starts)

    def most(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def mean(self, values: Floats) -> Floats:
        return self.total(values) / self.counts

    def mean_and_variance(self, values: Floats) -> tuple[Floats, Floats]:
        """Return each group's mean and sample variance, which is NaN for a group of one."""
        mean = self.mean(values)
        squares = np.repeat(mean, self.counts)
        np.square(np.subtract(values, squares, out=squares), out=squares)
        return mean, self.total(squares) / (self.counts - 1)
