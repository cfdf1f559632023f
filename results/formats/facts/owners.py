"""Finds the results that a side file describes, by the folders and the words of their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from string import ascii_lowercase

from results.formats.facts.side_files import KIND_WORDS
from results.formats.rows import Facts

_WORD = re.compile(r"[^\W_]+(?:(?<=\d)\.\d+)*")
_VERSION = re.compile(r"\d{1,4}(?:\.\d{1,4}){1,3}")
_PLAIN_WORDS = KIND_WORDS | {"txt", "log", "out", "csv", "tsv", "json", "summary", "all"}


class Names:
    """Names of results, or values of a dimension, which a side file's name may mention."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._by_word = defaultdict[str, set[int]](set)
        self._by_number = defaultdict[str, set[int]](set)  # `15`, for `pg15`
        for index, name in enumerate(names):
            for word in _WORD.findall(name.lower()):
                self._by_word[word].add(index)
                self._by_number[word.lstrip(ascii_lowercase)].add(index)

    def mentioned_in(self, file: str) -> set[int] | None:
        """Return the indexes of the names that have the file's words. None if no word tells names apart."""
        words = set(_WORD.findall(file.lower())) - _PLAIN_WORDS
        numbers = filter(None, (word.lstrip(ascii_lowercase) for word in words))
        for found in (map(self._with, words), (self._by_number.get(each, set()) for each in numbers)):
            if telling := sorted((each for each in found if 0 < len(each) < len(self._names)), key=len):
                return set.intersection(*telling)
        return None

    def _with(self, word: str) -> set[int]:
        if word not in self._by_word and _VERSION.fullmatch(word):  # `8.4.6` is also in `my8406` and `v8.4.6`
            pattern = re.compile(r"(?<![\d.])" + r"[._-]?0?".join(word.split(".")) + r"(?!\d)")
            self._by_word[word] = {i for i, name in enumerate(self._names) if pattern.search(name)}
        return self._by_word.get(word, set())


@dataclass
class _Placed:
    side: Facts
    folder: PurePosixPath  # the nearest that has results
    owners: list[int]
    is_mentioning: bool  # its name chose them

    @property
    def kind(self) -> str:
        return re.sub(r"\d[\d.]*", "0", PurePosixPath(self.side.file).name)

    @property
    def is_beside_results(self) -> bool:
        return self.folder == PurePosixPath(self.side.file).parent


def side_files_of(results: Sequence[str], side_files: Iterable[Facts]) -> list[tuple[Facts, ...]]:
    """Return each result's side files. Those nearest to it come last."""
    placed = _without_strays(list(_placed(results, side_files)))
    _give_way_to_rivals(placed)
    placed.sort(key=lambda each: (len(each.folder.parts), -len(each.owners)))
    owned: list[list[Facts]] = [[] for _ in results]
    for each in placed:
        for index in each.owners:
            owned[index].append(each.side)
    return [tuple(each) for each in owned]


def _placed(results: Sequence[str], side_files: Iterable[Facts]) -> Iterator[_Placed]:
    under = defaultdict[PurePosixPath, list[int]](list)
    for index, name in enumerate(results):
        for folder in PurePosixPath(name).parents:
            under[folder].append(index)

    @cache
    def names_in(folder: PurePosixPath) -> Names:
        return Names([str(PurePosixPath(results[index]).relative_to(folder)) for index in under[folder]])

    for side in side_files:
        path = PurePosixPath(side.file)
        for folder in islice((each for each in path.parents if each in under), 1):
            mentioned = names_in(folder).mentioned_in(str(path.relative_to(folder)))
            owners = under[folder] if mentioned is None else [under[folder][index] for index in mentioned]
            yield _Placed(side, folder, owners, mentioned is not None)


def _without_strays(placed: list[_Placed]) -> list[_Placed]:
    """Leave out the side files of runs that are not here, which would seem to describe all the others.

    Such is `Tier8G.cnf` beside a `Tier2G.cnf` that names its results, or `pg16/my.cnf` beside `pg15/my.cnf`.
    """
    mentioning = {(each.kind, each.folder) for each in placed if each.is_mentioning}
    at_home = {each.kind for each in placed if each.is_mentioning or each.is_beside_results}
    return [
        each
        for each in placed
        if each.is_mentioning
        or not ((each.kind, each.folder) in mentioning if each.is_beside_results else each.kind in at_home)
    ]


def _give_way_to_rivals(placed: list[_Placed]) -> None:
    """Keep `my.cnf` from the results of a `mariadb.cnf` that sets much the same names, and so replaces it."""
    claimed = defaultdict[tuple[PurePosixPath, frozenset[str]], set[int]](set)
    for each in placed:
        if each.is_mentioning:
            claimed[each.folder, frozenset(each.side.texts)].update(each.owners)
    for each in (each for each in placed if not each.is_mentioning):
        own = each.side.texts.keys()
        for (folder, names), owners in claimed.items():
            if folder == each.folder and 2 * len(own & names) >= max(len(own), len(names)):
                each.owners = [index for index in each.owners if index not in owners]
