"""A reader says how much it is about to hold, so that a server can make it wait for its turn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import polars as pl

from results.formats.limits import limits
from results.formats.problems import TooLargeError

WORD = r"[^\s,]+"
IRREGULAR_WEIGHT = 8  # Python's objects take about this many times the memory of polars' columns

_grant: ContextVar[Callable[[int], None] | None] = ContextVar("grant", default=None)


class NotReservedError(Exception):
    """Says nothing against the input, so it is no InputError."""


@contextmanager
def granted_by(grant: Callable[[int], None]) -> Iterator[None]:
    """Have `reserve` call `grant` with a size in bytes of plain CSV. It may wait, or raise."""
    token = _grant.set(grant)
    try:
        yield
    finally:
        _grant.reset(token)


def reserve(size: int) -> None:
    if grant := _grant.get():
        grant(size)


def admit_irregular(text: str, cell: str | None = WORD) -> None:
    """Check and reserve for text that Python will split into lines and matches of `cell`."""
    check_irregular(text.count("\n"))
    if cell and len(text) > limits().irregular_cells:
        check_irregular(0, pl.Series([text]).str.count_matches(cell)[0])
    reserve(len(text) * IRREGULAR_WEIGHT)


def check_irregular(lines: int, cells: int = 0) -> None:
    counts = {"lines or rows": (lines, limits().irregular_lines), "cells": (cells, limits().irregular_cells)}
    for what, (count, most) in counts.items():
        if count > most:
            raise TooLargeError(
                f"the file has more {what} than the limit of {most:,} for anything but a regular CSV or TSV; "
                "split it, or save it as one"
            )
