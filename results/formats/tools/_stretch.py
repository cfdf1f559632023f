"""Lines in a row that differ only in their numbers, read by a match of the first."""

import re
from collections.abc import Callable
from math import nan

import numpy as np
from numpy.typing import NDArray

from results.formats.shapes import NUMBER, Floats, Ints, Shapes, count_numbers

Group = int | str
Read = Callable[[str, int], float | None]  # of a text and its line
Mask = NDArray[np.bool] | bool


class Stretch:
    """A match may be of the line without its margin, but must reach as far as the line's last number."""

    def __init__(self, shapes: Shapes, lines: Ints, read: Read) -> None:
        self.lines = lines
        self._shapes = shapes
        self._read = read  # judges a number that is not plain

    def __len__(self) -> int:
        return len(self.lines)

    def end_at_change(self, match: re.Match[str], group: Group) -> None:
        """End the stretch before the first line that may have another text here."""
        if (values := self._plain(match, group)) is not None:
            self._end_before(values[1:] != values[0])
        else:
            self.lines = self.lines[:1]

    def rising(self, times: Floats) -> Floats:
        """Return the times, and end the stretch before one that goes back or has too many digits."""
        if len(self) > 1:
            self._end_before(~((times[:-1] <= times[1:]) & (times[1:] < max(1e9, 2 * times[0]))))
        return times[: len(self)]

    def digits(self, match: re.Match[str], group: Group) -> Floats:
        """Return what each line has in the place of a group that only a whole, sound number can match."""
        return self._column(match, group, lambda text, _: float(text.replace(",", ".")), False)

    def numbers(
        self, match: re.Match[str], group: Group = 0, *, unless: Mask = False, has_commas: bool = False
    ) -> Floats:
        """Return what each line has in the group's place, `unless` that is not wanted."""
        read = (lambda text, line: self._read(text.replace(",", "."), line)) if has_commas else self._read
        return self._column(match, group, read, unless)

    def _column(self, match: re.Match[str], group: Group, read: Read, unless: Mask) -> Floats:
        if (values := self._plain(match, group)) is not None:
            return values if unless is False else np.where(unless, nan, values)
        skipped = [unless] * len(self) if isinstance(unless, bool) else unless
        lines = zip(self.lines.tolist(), skipped, strict=True)
        return np.array(
            [None if skip else read(self._text(match, group, at), at) for at, skip in lines], float
        )

    def _plain(self, match: re.Match[str], group: Group) -> Floats | None:
        if len(self) == 1 or not NUMBER.fullmatch(match[group]):
            return None
        left = count_numbers(match.string[match.start(group) :])
        values = self._shapes.numbers[self._shapes.counts[self.lines] - left]
        return values if values.max() < 1e30 else None

    def _text(self, match: re.Match[str], group: Group, line: int) -> str:
        if line == self.lines[0]:
            return match[group]
        left = count_numbers(match.string[match.start(group) :])
        own = iter(NUMBER.findall(self._shapes.line(line))[-left:])
        return NUMBER.sub(lambda _: next(own), match[group])

    def _end_before(self, is_other: NDArray[np.bool]) -> None:
        """`is_other` is of each line but the first."""
        if is_other.any():
            self.lines = self.lines[: is_other.argmax() + 1]
