"""Shortens long names to what tells them apart. Tables, charts and the overview's prose share the result."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from posixpath import commonprefix

import polars as pl

from reports.analysis.ordering import are_dates

# Characters that a name may have before it is shortened: as a column's heading, and as a row's label.
LONGEST_ACROSS, LONGEST_DOWN = 16, 30
LEAST_SHARED = 4
LONGEST_UNCUT, CUT_TO = 24, 21
MOST_CUT = 1000  # names that are cut word by word
CUT = "…"
# `8.0.45`, `-1` and `range=100` are one word each.
_WORD = re.compile(r"(?:[^\s_\-.,:;/\\|()[\]<>]|(?<=\d)\.(?=\d)|(?<![^\W_])-(?=\d))+")


@dataclass(frozen=True)
class ShortNames:
    names: list[str]
    shared: str = ""  # what all of them had, with `*` for the rest


def shortened(names: Sequence[str], *, across: bool) -> ShortNames:
    """Return the names without the ends that they share. Those that go `across` may lose more words.

    Names that differ still do. An empty one stays so, and counts for nothing.
    """
    longest = LONGEST_ACROSS if across else LONGEST_DOWN
    known = list(dict.fromkeys(filter(None, names)))
    if len(known) < 2 or max(map(len, known)) <= longest or are_dates(pl.Series(known[:MOST_CUT])):
        return ShortNames(list(names))
    start, end = _shared_ends(known)
    short = [name[start : len(name) - end] for name in known]
    if across and len(known) <= MOST_CUT:
        short = _cut(short)
    by_name = dict(zip(known, short, strict=True))
    shared = f"{known[0][:start]}*{known[0][len(known[0]) - end :]}" if start or end else ""
    return ShortNames([by_name.get(name, name) for name in names], shared)


def _shared_ends(names: list[str]) -> tuple[int, int]:
    """Return the lengths of the start and the end that all have, in whole words."""
    shortest, size = min(names, key=len), min(map(len, names))
    words = [word.span() for word in _WORD.finditer(shortest)]
    first, last = len(commonprefix(names)), len(commonprefix([name[::-1] for name in names]))
    start = max((begin for begin, _ in words if begin <= first), default=0)
    end = max((size - stop for _, stop in words if size - stop <= last and stop > start), default=0)
    for ends in ((start, end), (start, 0), (0, end)):
        rest = shortest[ends[0] : size - ends[1]]
        if sum(ends) >= LEAST_SHARED and _is_balanced(rest):
            return ends
    return 0, 0


def _is_balanced(text: str) -> bool:
    return all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]", "<>"))


def _cut(names: list[str]) -> list[str]:
    """Keep each word at which some names part, and then what fits of those that not all have."""
    words = [_WORD.findall(name) for name in names]
    # The words so far, as a number, and the words that come next in some name.
    starts: dict[tuple[int, str], int] = {}
    following: dict[int, set[str]] = defaultdict(set)
    for each in words:
        start = 0
        for word in [*each, ""]:
            following[start].add(word)
            start = starts.setdefault((start, word), len(starts) + 1)
    telling = {word for choices in following.values() if len(choices) > 1 for word in choices}
    in_all = set.intersection(*map(set, words))
    short = []
    for name, each in zip(names, words, strict=True):
        kept = [word in telling for word in each]
        room = CUT_TO - sum(len(word) + 1 for word in each if word in telling)
        for index, word in enumerate(each):
            if not kept[index] and word not in in_all:
                room -= len(word) + 1
                kept[index] = room >= -1
        cut = _with_words(name, kept)
        is_worth_it = any(kept) and len(name) > max(LONGEST_UNCUT, len(cut) + LEAST_SHARED)
        short.append(cut if is_worth_it and _is_balanced(cut) else name)
    return short if len(set(short)) == len(names) else names


def _with_words(name: str, kept: list[bool]) -> str:
    """Put one mark for each stretch of words that are not kept, and for what joins it to the rest."""
    starts = [0, *(word.end() for word in _WORD.finditer(name))]
    ends = [*(word.start() for word in _WORD.finditer(name)), len(name)]
    parts, at = [], 0
    for is_kept, run in groupby(range(len(kept)), key=kept.__getitem__):
        if not is_kept:
            indexes = list(run)
            parts += [name[at : starts[indexes[0]]], CUT]
            at = ends[indexes[-1] + 1]
    return "".join([*parts, name[at:]])
