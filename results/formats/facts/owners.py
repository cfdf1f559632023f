"""Finds the results that a side file describes, by the folders and the words of their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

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
        for index, name in enumerate(names):
            for word in _WORD.findall(name.lower()):
                self._by_word[word].add(index)

    def mentioned_in(self, file: str) -> set[int] | None:
        """Return the indexes of the names that have the file's words. None if no word tells names apart."""
        found = (self._with(word) for word in set(_WORD.findall(file.lower())) - _PLAIN_WORDS)
        telling = sorted((each for each in found if 0 < len(each) < len(self._names)), key=len)
        return set.intersection(*telling) if telling else None

    def _with(self, word: str) -> set[int]:
        if word not in self._by_word and _VERSION.fullmatch(word):  # `8.4.6` is also in `my8406` and `v8.4.6`
            pattern = re.compile(r"(?<![\d.])" + r"[._-]?0?".join(word.split(".")) + r"(?!\d)")
            self._by_word[word] = {i for i, name in enumerate(self._names) if pattern.search(name)}
        return self._by_word.get(word, set())


def side_files_of(results: Sequence[str], side_files: Iterable[Facts]) -> list[tuple[Facts, ...]]:
    """Return each result's side files. Those nearest to it come last, and so do dumps after written ones."""
    under = defaultdict[PurePosixPath, list[int]](list)
    for index, name in enumerate(results):
        for folder in PurePosixPath(name).parents:
            under[folder].append(index)
    names: dict[PurePosixPath, Names] = {}
    found, placed = [], set()
    for side in side_files:
        path = PurePosixPath(side.file)
        # One in a folder of its own, such as `conf/`, describes the results beside that.
        if (folder := next((each for each in path.parents if each in under), None)) is None:
            continue
        if folder not in names:
            names[folder] = Names([results[index][len(str(folder).strip(".")) :] for index in under[folder]])
        mentioned = names[folder].mentioned_in(str(path.relative_to(folder)))
        is_placed = mentioned is not None or folder == path.parent
        # Beside `Tier2G.cnf` and `pg15/my.cnf`, `Tier8G.cnf` and `pg16/my.cnf` are of runs that are not here.
        kind = re.sub(r"\d[\d.]*", "0", path.name), folder if folder == path.parent else None
        placed |= {kind} if mentioned is not None else set()
        placed |= {(kind[0], None)} if is_placed else set()
        owners = under[folder] if mentioned is None else [under[folder][index] for index in mentioned]
        found.append((side, owners, kind if mentioned is None else None, (len(folder.parts), -len(owners))))
    owned: list[list[Facts]] = [[] for _ in results]
    for side, owners, kind, _ in sorted(found, key=lambda each: (each[3], len(each[0].texts), each[0].file)):
        for index in () if kind in placed else owners:
            owned[index].append(side)
    return [tuple(each) for each in owned]
