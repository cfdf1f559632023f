"""Finds the files that their author made from others: second formats, extracts, summaries and ratios.

The evidence is in the numbers. Where many lie close together some match by chance, so each test is also run
on numbers that were moved a little, and counts only if it does far better on the real ones.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from math import comb

import numpy as np
import polars as pl

from reports.analysis.groups import Floats
from reports.analysis.overview.file_sets import FileSet
from reports.analysis.repeats.file_names import patterns
from results.formats.combine import UPLOAD, Dataset
from results.formats.duplicates import hashed
from results.formats.rows import dim_column, metric_column
from results.formats.values.names import COMPARISONS, is_spread, words

MOST_NUMBERS = 300_000  # of one set; a larger one is taken for no summary, and for no source of one
MOST_SETS = 24  # the largest; each is set against all the others
MOST_TRIED = 40  # numbers of a file
MOST_MISSES = 8  # files of a set that prove to be no ratios, before the rest are let be
LEAST_SHARE, MOST_CHANCE = 0.8, 1e-4
_MOVES = np.array([-11, -7, -5, -3, 3, 5, 7, 11])  # in steps of a number's last digit
_SCALES = (1, 1e3, 1e-3, 1e6, 1e-6, 1e9, 1e-9)  # a summary may be in another unit
_METRIC, _VALUE, _CELL = "metric", "value", "cell"
_EMPTY = np.array([np.inf])
Way = tuple[int, str]  # to divide: along which label, and on which side the likest cell stands
Found = Callable[[int, Floats], np.ndarray]  # which of these stand-ins for the nth number have a match


def derived_files(dataset: Dataset, sets: list[FileSet]) -> list[int]:
    """Return the indexes of the derived files."""
    if len(set(dataset.files)) < 2:
        return []
    sizes = {
        each: each.narrowed(dataset).frame.height * len(each.metrics) for each in sets if not each.are_samples
    }
    searched = sorted(
        (each for each in sizes if 0 < sizes[each] <= MOST_NUMBERS), key=lambda each: -sizes[each]
    )
    kept = [_Numbers(dataset, each) for each in searched[:MOST_SETS]]
    derived, sources = list[int](), list(kept)
    # Of two that have the same numbers, the one that says less about them goes.
    for own in sorted(kept, key=lambda each: (each.frame.height, each.label_length)):
        others = [each.pool for each in kept if each is not own and not own.is_headline_of(each)]
        copies = own.copies(np.sort(np.concatenate([_EMPTY, *others])))
        derived += copies
        kept[kept.index(own)] = own.without(copies)
    for _ in range(2):  # ratios in one format can hide the source of those in another
        count = len(derived)
        for nth in sorted(range(len(kept)), key=lambda nth: kept[nth].frame.height):
            derived += (ratios := kept[nth].ratios(sources))
            kept[nth], sources[nth] = kept[nth].without(ratios), sources[nth].without(ratios)
        if len(derived) == count:
            break
    is_shared = pl.Series(dataset.files).is_duplicated()  # no pattern could leave out just one of them
    return sorted({index for index in derived if not is_shared[index]})


class _Numbers:
    """The numbers of a set of files, a row each."""

    def __init__(self, dataset: Dataset, files: FileSet) -> None:
        self._dataset, self.files = dataset, files
        self.keys = [dim_column(n) for n in dataset.shape.key_dimensions.values() if n in files.dimensions]
        rows = files.narrowed(dataset).frame
        self.frame = (
            rows.with_columns(hashed(rows, self.keys).alias(_CELL))
            .unpivot(
                [metric_column(name) for name in sorted(files.metrics)],
                index=[UPLOAD, _CELL, *self.keys],
                variable_name=_METRIC,
            )
            .drop_nulls(_VALUE)
        )

    def without(self, indexes: list[int]) -> "_Numbers":
        left = tuple(index for index in self.files.files if index not in indexes)
        return self if left == self.files.files else _Numbers(self._dataset, replace(self.files, files=left))

    @property
    def label_length(self) -> int:
        return sum(int(self.frame[key].str.len_bytes().sum()) for key in self.keys)

    def is_headline_of(self, other: "_Numbers") -> bool:
        """Return whether the author picked one metric out of other tables, and lost nothing by that."""
        is_plain = len(other.files.files) <= len(self.files.files) and not other.files.is_of_a_tool
        is_picked = bool(self.files.measure) and len(other.files.metrics) > 1
        return is_picked and is_plain and other.cells.height == other.frame.height

    @cached_property
    def cells(self) -> pl.DataFrame:
        by_cell = self.frame.group_by(UPLOAD, _CELL, _METRIC, maintain_order=True)
        return by_cell.agg(pl.col(self.keys).first(), pl.col(_VALUE).mean())

    @cached_property
    def pool(self) -> Floats:
        """Return the numbers, and the means and medians of each cell: in a file, and over its repeats."""
        names, value = self._dataset.files, pl.col(_VALUE)
        # A number that never changes is a setting, which unrelated files have too.
        frame = self.frame.filter((value.n_unique() > 1).over(_METRIC) | (pl.len() == 1).over(_METRIC))
        group = pl.Series("group", [*map(patterns(names).get, names)]).gather(frame[UPLOAD])
        found = [frame[_VALUE]]
        for files in (UPLOAD, "group"):
            cells = frame.with_columns(group).group_by(files, _CELL, _METRIC)
            found += cells.agg(a=value.mean(), b=value.median()).select("a", "b").get_columns()
        return pl.concat(found).unique().to_numpy()

    def copies(self, pool: Floats) -> list[int]:
        """Return the files that have mostly numbers of the pool, or just those of several of their set."""
        found = []
        for (index,), own in self.frame.group_by(UPLOAD) if pool.size > 1 else ():
            columns = [
                each[_VALUE].unique(maintain_order=True).to_numpy()
                for (name,), each in own.group_by(_METRIC)
                if name in self._telling
            ]
            if _are_in(pool, columns):
                found.append(index)
        return found + self._concatenations() + self._rewritten()

    @cached_property
    def _telling(self) -> set[str]:
        """Return the columns that decide whether a file is a copy: those with a direction, if any has one."""
        metrics = [
            m for m in self._dataset.shape.metrics if m.name in self.files.metrics and not is_spread(m.name)
        ]
        return {metric_column(metric.name) for metric in [each for each in metrics if each.sign] or metrics}

    def _concatenations(self) -> list[int]:
        row = pl.struct(_CELL, _METRIC, _VALUE)
        files = self.frame.with_columns(twice=pl.col(UPLOAD).n_unique().over(row) > 1).group_by(UPLOAD)
        sizes = files.agg(pl.len(), pl.col("twice").all())
        is_long = pl.col("len") >= 1.5 * pl.col("len").median()
        return sizes.filter("twice", is_long)[UPLOAD].to_list() if sizes.height > 2 else []

    def _rewritten(self) -> list[int]:
        """Return the files with another's rows, in any order, under its name with more or another ending."""
        row = pl.struct(_CELL, _METRIC, _VALUE).hash() // 2**24
        contents = self.frame.group_by(UPLOAD, maintain_order=True).agg(content=row.sum())
        names, found = self._dataset.files, []
        for twins in contents.group_by("content").agg(UPLOAD)[UPLOAD].to_list():
            stems = {names[index].rpartition(".")[0]: index for index in reversed(twins)}
            known = {names[index]: index for index in twins}
            for index in twins:
                stem, _, ending = names[index].rpartition(".")
                is_second = stem and ending.isalpha() and len(twins) == 2 and stems[stem] != index
                found += [index] if stem in known or (is_second and self.frame.height > MOST_TRIED) else []
        return found

    def ratios(self, sets: list["_Numbers"]) -> list[int]:
        """Return the files whose numbers are quotients of two others, or changes in percent."""
        if self.files.is_of_a_tool:
            return []
        if all(not COMPARISONS.isdisjoint(words(name)) for name in self.files.metrics):
            has_source = any(set(each.files.files).difference(self.files.files) for each in sets)
            return list(self.files.files) if has_source else []
        value = pl.col(_VALUE).filter(pl.col(_VALUE) != 0)
        away, are_counts = value.abs().log10().abs().median(), (value % 1 == 0).all()
        files = self.cells.group_by(UPLOAD).agg(away=away, are_counts=are_counts).sort("away", UPLOAD)
        found, misses = list[int](), 0
        for index in files.filter(pl.col("away") < 2, ~pl.col("are_counts"))[UPLOAD]:
            own = self.cells.filter(pl.col(UPLOAD) == index, ~pl.col(_VALUE).is_in([0.0, 1.0]))
            own = own.gather_every(own.height // MOST_TRIED + 1)
            labels, values = own.select(_METRIC, *self.keys).rows(), own[_VALUE].to_numpy()
            if any(each.divides_into(values, labels, [index, *found]) for each in sets):
                found.append(index)
            else:
                misses += 1
            if misses == MOST_MISSES:
                break
        if not found:
            return []
        # Ratios that are all about 1 prove nothing, but their files are named like those that do.
        said = {index: set(words(self._dataset.files[index])) for index in self.files.files}
        furthest = files.drop_nulls()[UPLOAD][-1]
        shared = set.intersection(*(said[index] for index in found)) - said[furthest]
        return [
            *found,
            *(index for index in said if index not in found and len(found) > 1 and shared & said[index]),
        ]

    def divides_into(self, values: Floats, labels: list[tuple[str, ...]], files: list[int]) -> bool:
        """Return whether one way to divide these cells, less those of `files`, gives the values."""
        if not values.size or self.cells[UPLOAD].is_in(files).all():
            return False
        step = max(_steps(values).min(), 1e-4)
        quotients = cache(lambda nth: self._quotients(labels[nth], files))

        def found(way: Way, offset: float, scale: float, nth: int, tried: Floats) -> np.ndarray:
            return _are_near((quotients(nth).get(way, _EMPTY) - offset) * scale, tried, step)

        ways = {way for nth in range(min(values.size, 3)) for way in quotients(nth)}
        forms = ((0, 1), (1, 100), (1, -100))
        steps = np.full(values.size, step)
        return any(_beats_chance(values, steps, partial(found, way, *form)) for way in ways for form in forms)

    @cached_property
    def _coordinates(self) -> tuple[dict[str | None, int], np.ndarray]:
        """Return a code for each label, and each cell's codes with its file last."""
        labels = self.cells.select(_METRIC, *self.keys)
        codes = {text: code for code, text in enumerate(pl.concat(labels.get_columns()).unique())}
        coded = labels.select(pl.all().replace_strict(codes, return_dtype=pl.Int64))
        return codes, coded.with_columns(self.cells[UPLOAD].cast(pl.Int64)).to_numpy()

    def _quotients(self, labels: tuple[str, ...], files: list[int]) -> dict[Way, Floats]:
        """Divide the cells whose labels and file are most like these by those that differ in one thing."""
        (codes, places), values = self._coordinates, self.cells[_VALUE].to_numpy()
        said = {
            *words(self._dataset.files[files[0]]),
            *(word for text in labels for word in words(text or "")),
        }
        names = [said.intersection(words(name)) for name in self._dataset.files]
        counts = Counter(word for name in names for word in name)
        in_names = np.array([sum(1 / counts[word] for word in name) for name in names])
        is_usable = ~np.isin(places[:, -1], files) & (values != 0)
        scores = np.isin(places[:, :-1], [codes[text] for text in labels if text in codes]).sum(axis=1)
        scores = np.where(is_usable, 2 * scores + in_names[places[:, -1]], -1)
        found = defaultdict[Way, list[Floats]](lambda: [_EMPTY])
        for best in np.flatnonzero(is_usable & (scores == scores.max()))[:MOST_MISSES]:
            differs = places != places[best]
            distances = differs.sum(axis=1)
            for axis in range(places.shape[1]):
                if (line := values[is_usable & (distances == differs[:, axis])]).size > 1:
                    found[axis, "of"].append(values[best] / line)
                    found[axis, "to"].append(line / values[best])
                    found[axis, "first"].append(line / line[0])
        return {way: np.sort(np.concatenate(each)) for way, each in found.items()}


def _are_in(pool: Floats, columns: list[Floats]) -> bool:
    """Return whether at least half of the numbers with three digits are in columns that the pool has."""
    matched, count = [], 0
    for whole in columns:
        tried = whole[:: whole.size // MOST_TRIED + 1]
        values = tried[np.abs(tried) >= 100 * _steps(tried)]
        steps, count = _steps(values), count + values.size
        for scale in _SCALES if values.size else ():
            if _are_near(pool, values * scale, steps * scale).mean() >= LEAST_SHARE:
                matched.append((values * scale, steps * scale))
                break
    if not matched or 2 * sum(values.size for values, _ in matched) < count:
        return False
    values, steps = map(np.concatenate, zip(*matched, strict=True))
    return _beats_chance(values, steps, lambda nth, tried: _are_near(pool, tried, steps[nth]))


def _beats_chance(values: Floats, steps: Floats, found: Found) -> bool:
    count, misses, by_chance = min(values.size, 4 * MOST_TRIED), 0, 0
    for nth in range(count):
        real, *moved = found(nth, values[nth] + steps[nth] * np.array([0, *_MOVES]))
        misses, by_chance = misses + (not real), by_chance + int(sum(moved))
        if misses > (1 - LEAST_SHARE) * count:
            return False
    chance = (by_chance + 0.5) / (count * _MOVES.size + 1)
    return bool(comb(count, misses) * chance ** (count - misses) < MOST_CHANCE)


def _are_near(pool: Floats, values: Floats, steps: Floats | float) -> np.ndarray:
    """Return which values are one of a sorted pool that ends in infinity, rounded or cut short."""
    nearest = pool[np.searchsorted(pool, values - steps * 0.51).clip(max=pool.size - 1)]
    return np.asarray((values - steps * 0.51 <= nearest) & (nearest < values + steps))


def _steps(values: Floats) -> Floats:
    """Return what the last digit of each number stands for, up to the seventh."""
    texts = (f"{value:.6e}".partition("e") for value in values)
    steps = [10.0 ** (int(power) - len(digits.rstrip("0").partition(".")[2])) for digits, _, power in texts]
    return np.minimum(np.array(steps, np.float64), np.maximum(1, np.abs(values) * 1e-6))
