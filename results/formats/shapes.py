"""Finds the lines of a text that differ only in their numbers, and all the numbers at once.

A log has a few shapes of line, each many times over. So a reader works out what one line means, and takes
the numbers of all that are like it as columns.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import count, pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from results.formats.pieces import pieces

Floats = NDArray[np.float64]  # NaN is a missing value
Ints = NDArray[np.intp]

NUMBER = re.compile(r"[0-9]+(?:(?:\.|[eE][-+]?)[0-9]+)*")  # as `_listed` finds them

_PIECE = 2**17  # characters at a time, which the processor's cache holds
_FIRST_LINES = 6
_ZERO, _SPACE, _POINT, _E, _PLUS, _MINUS, _LINE_END = b"0 .e+-\n"


class Shapes:
    """A line's shape has one space for each run of spaces, and `0` for each run of digits.

    Digits past the 20 that any counter can have each leave another `0`.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        known = defaultdict[bytes, int](count().__next__)
        indexes, starts = [], [np.zeros(1, np.intp)]
        for start, piece in pieces(text, _PIECE):
            *shapes, last = _shapes_in(np.frombuffer(piece.encode(), np.uint8))
            indexes.append(np.fromiter(map(known.__getitem__, shapes), np.intp, len(shapes)))
            starts.append(np.flatnonzero(_characters(piece) == _LINE_END) + start + 1)
        indexes.append(np.array([known[last]]))
        starts.append(np.array([len(text) + 1]))
        self.distinct = [shape.decode() for shape in known]
        self.indexes: Ints = np.concatenate(indexes)  # of each line's shape in `distinct`
        self.starts: Ints = np.concatenate(starts)  # of each line in the text, and of one more

    def __len__(self) -> int:
        return len(self.indexes)

    def __iter__(self) -> Iterator[str]:
        return map(self.distinct.__getitem__, self.indexes.tolist())

    def line(self, number: int) -> str:
        return self._text[self.starts[number - 1] : self.starts[number] - 1]

    def unlike_lines(self, end: int) -> str:
        """Return the text up to a character, without the lines whose shape it has had. Both its ends stay."""
        last = int(self.starts.searchsorted(end, "right"))
        new = np.unique(self.indexes[:last], return_index=True)[1] + 1
        kept = sorted({*range(1, min(_FIRST_LINES, last)), *new.tolist()} - {last})
        return "\n".join([*map(self.line, kept), self._text[self.starts[last - 1] : end]])

    def stretches(self, noise: re.Pattern[str] | None = None) -> Iterator[Ints]:
        """Yield the lines of each stretch of one shape, passing over shapes that match `noise`.

        The text's last line stands alone.
        """
        is_kept = np.array([not (noise and noise.match(shape)) for shape in self.distinct])
        lines = np.flatnonzero(is_kept[self.indexes[:-1]]) + 1
        starts = np.flatnonzero(np.diff(self.indexes[lines - 1], prepend=-1))
        for start, end in pairwise([*starts.tolist(), len(lines)]):
            yield lines[start:end]
        yield np.array([len(self)])

    @cached_property
    def numbers(self) -> Floats:
        """Return every NUMBER of the text. One such as `1.2.3` is NaN."""
        return np.concatenate([_numbers_in(piece) for _, piece in pieces(self._text)])

    @cached_property
    def counts(self) -> Ints:
        """Return how many numbers the first N lines have, by N."""
        own = np.array(list(map(count_numbers, self.distinct)))
        return np.append(0, own[self.indexes].cumsum())


def with_places(shape: str) -> str:
    """Return the shape with each number's place in the line for its first `0`: `sda 0.0 1.0k 2`."""
    places = count()

    def placed(number: re.Match[str]) -> str:
        rest = number[0].lstrip("0")
        return str(next(places)).zfill(21 if number[0].startswith("00") else 0) + rest

    return NUMBER.sub(placed, shape)


def count_numbers(text: str) -> int:
    return len(NUMBER.findall(text))


def _characters(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode("ascii", "replace"), np.uint8)


def _shapes_in(codes: NDArray[np.uint8]) -> list[bytes]:
    is_digit = codes - _ZERO < 10
    zeroed = codes - (codes - _ZERO) * is_digit
    is_kept = ~(is_digit | (codes == _SPACE))
    is_kept[:1] = True
    is_kept[1:] |= zeroed[1:] != zeroed[:-1]
    for step in (1, 2, 4, 8, 5):  # leaves where 21 digits in a row start
        is_digit = is_digit[step:] & is_digit[:-step]
    is_kept[20:] |= is_digit
    return zeroed.compress(is_kept).tobytes().split(b"\n")


def _numbers_in(text: str) -> Floats:
    listed = b"".join(_listed(piece) for _, piece in pieces(text, _PIECE)).decode()
    texts: pl.Series = pl.Series([listed]).str.split("\0")[0]
    return texts[:-1].cast(pl.Float64, strict=False).to_numpy()


def _listed(text: str) -> bytes:
    """Return only the numbers, each followed by a zero byte."""
    codes = _characters(text + "\n")
    is_digit, is_e = codes - _ZERO < 10, codes | 32 == _E
    inside = is_digit.copy()
    inside[1:-1] |= is_digit[:-2] & (is_e | (codes == _POINT))[1:-1] & is_digit[2:]
    if (before_sign := is_digit[:-3] & is_e[1:-2]).any():
        is_signed = before_sign & ((codes == _PLUS) | (codes == _MINUS))[2:-1] & is_digit[3:]
        inside[1:-2] |= is_signed
        inside[2:-1] |= is_signed
    is_kept = inside.copy()
    is_kept[1:] |= inside[:-1]
    return (codes * inside).compress(is_kept).tobytes()
