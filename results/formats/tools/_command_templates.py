"""Finds where hyperfine put a parameter's value into a command."""

import re
from collections import defaultdict
from itertools import combinations, pairwise
from typing import NamedTuple

MOST_OCCURRENCES = 8  # every subset of them is tried


class _Occurrence(NamedTuple):
    start: int
    end: int
    name: str
    stands_alone: bool  # not part of a longer number or word


def templates(commands: list[tuple[str, dict[str, str]]]) -> list[str]:
    """Return each command with `{name}` for its parameters.

    A value may occur by chance too, as 1 does in `gzip -1 -p 1`. The right template is the one that the most
    parameter values share.
    """
    candidates = [_candidates(command, params) for command, params in commands]
    sharers = defaultdict(set)
    for (_, params), scores in zip(commands, candidates, strict=True):
        for template in scores:
            sharers[template].add(frozenset(params.items()))
    return [max(scores, key=lambda each: (len(sharers[each]), scores[each])) for scores in candidates]


def _candidates(command: str, params: dict[str, str]) -> dict[str, int]:
    """Return possible templates, each scored by how likely it is on its own."""
    occurrences = [
        _Occurrence(*found.span(), name, _stands_alone(command, *found.span()))
        for name, value in params.items()
        if value
        for found in re.finditer(re.escape(value), command)
    ]
    occurrences = sorted(sorted(occurrences, key=lambda each: not each.stands_alone)[:MOST_OCCURRENCES])
    scores = {}
    for count in range(len(occurrences) + 1):
        for chosen in combinations(occurrences, count):
            if all(left.end <= right.start for left, right in pairwise(chosen)):
                named = {each.name for each in chosen if each.stands_alone}
                score = len(named) + sum(1 if each.stands_alone else -1 for each in chosen)
                scores[_filled(command, chosen)] = score
    return scores


def _stands_alone(command: str, start: int, end: int) -> bool:
    edges = [(command[start], command[start - 1 : start]), (command[end - 1], command[end : end + 1])]
    return not any((own + other).isdigit() or (own + other).isalpha() for own, other in edges if other)


def _filled(command: str, occurrences: tuple[_Occurrence, ...]) -> str:
    for each in reversed(occurrences):
        command = f"{command[: each.start]}{{{each.name}}}{command[each.end :]}"
    return command
