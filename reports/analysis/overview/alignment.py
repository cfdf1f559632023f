"""Lines names up: cuts them into pieces, each of which is the same in all or a part that varies."""

import re
from collections.abc import Iterator, Sequence
from posixpath import commonprefix

from reports.analysis.overview.parts import DATE, name_by_look

Piece = list[str]  # its text in each name
LEAST_FILL = 0.6  # of the combinations of two parts, for them to be two
MOST_CUTS = 12  # that are tried from each end
_TOKEN = re.compile(
    rf"{DATE}|\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{{7,40}}\b|\d+(?:\.\d+)*|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|.",
    re.DOTALL,
)
_SEPARATORS = re.compile(r"[^\w*]|_")


def aligned(names: Sequence[str]) -> list[Piece]:
    """Return the pieces from left to right. No two parts touch, and none is ever empty."""
    return [["".join(tokens) for tokens in piece] for piece in _pieces([_TOKEN.findall(n) for n in names])]


def varies(piece: Piece) -> bool:
    return len(set(piece)) > 1


Tokens = list[list[str]]


def _pieces(names: Tokens) -> list[Tokens]:
    if all(name == names[0] for name in names):
        return [names]
    start = _common_start(names)
    end = _common_start([name[start:][::-1] for name in names])
    middle = [name[start : len(name) - end] for name in names]
    before, after = [name[:start] for name in names], [name[len(name) - end :] for name in names]
    cuts = [(score, cut) for cut in _cuts(middle) if (score := _score(middle, cut, before[0], after[0]))]
    if not cuts:
        return [before, middle, after]
    cut = max(cuts, key=lambda each: each[0])[1]
    left = _pieces([name[: start + at + 1] for name, at in zip(names, cut, strict=True)])
    right = _pieces([name[start + at :] for name, at in zip(names, cut, strict=True)])
    # Each side had the separator, to be named by.
    return [*left[:-1], [one + other[1:] for one, other in zip(left[-1], right[0], strict=True)], *right[1:]]


def _common_start(names: Tokens) -> int:
    """Return how many tokens all names start with, less any that belong to the part which follows."""
    count = len(commonprefix(names))
    while count and any(len(name) == count or _is_separator(name[count]) for name in names):
        count -= 1
    return count


def _is_separator(token: str) -> bool:
    return bool(_SEPARATORS.fullmatch(token))


def _cuts(names: Tokens) -> Iterator[list[int]]:
    """Yield places of one token in all names: the nth separator from either end, or a word that all have."""
    places = [[at for at in range(1, len(name) - 1) if _is_separator(name[at])] for name in names]
    count = min(*map(len, places), MOST_CUTS)
    cuts = [[own[nth] for own in places] for nth in (*range(count), *range(-1, -count - 1, -1))]
    for token in dict.fromkeys(names[0][1:-1][:MOST_CUTS]):
        if token.isalpha() and all(name[1:-1].count(token) == 1 for name in names):
            cuts.append([name.index(token, 1) for name in names])
    return (cut for cut in cuts if len({name[at] for name, at in zip(names, cut, strict=True)}) == 1)


def _score(names: Tokens, cut: list[int], before: list[str], after: list[str]) -> float:
    """Return how sure it is that the two sides are two things, or 0."""
    pairs = {("".join(name[:at]), "".join(name[at + 1 :])) for name, at in zip(names, cut, strict=True)}
    lefts, rights = (sorted(set(side)) for side in zip(*pairs, strict=True))
    if min(len(lefts), len(rights)) < 2:
        return 0
    fill = len(pairs) / (len(lefts) * len(rights))
    # With fewer pairs than values, no two values of one side share two of the other.
    if fill >= LEAST_FILL and len(pairs) >= len(lefts) + len(rights):
        return 1 + fill
    token = names[0][cut[0]]
    sides = ((lefts, "".join(before), token), (rights, token, "".join(after)))
    return fill if any(_says_what_it_is(*side) for side in sides) else 0


def _says_what_it_is(values: list[str], before: str, after: str) -> bool:
    names = [_TOKEN.findall(value) for value in values]
    start = _common_start(names)
    end = _common_start([name[start:][::-1] for name in names])
    before, after = before + "".join(names[0][:start]), "".join(names[0][len(names[0]) - end :]) + after
    return bool(name_by_look(["".join(name[start : len(name) - end]) for name in names], before, after))
