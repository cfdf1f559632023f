"""A file's lines, split into cells but not yet understood."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from results.formats.values.numerals import is_number

RecordKind = Literal["cells", "blank", "rule", "comment", "heading", "text"]

_RULE = re.compile(r"[-=_+|:*~\s\u2500-\u257f]+")
_STROKE = re.compile(r"[-=\u2500\u2501\u2550]|[_*~]{3}")
_COMMENT = re.compile(r"\s*(?:#+(?![\d#]|N/A|DIV/0)|//(?=\s))\s?")
_FENCE = re.compile(r"\s*(?:```|~~~)\w*\s*")


@dataclass
class Record:
    line: int
    kind: RecordKind
    text: str = ""
    cells: list[str] = field(default_factory=list)
    is_header: bool = False  # the dialect says so, as Markdown does
    indent: int = 0  # of `text` in its line

    @cached_property
    def numbers(self) -> list[bool]:
        return list(map(is_number, self.cells))

    @cached_property
    def has_number(self) -> bool:
        return any(map(is_number, reversed(self.cells)))

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def width(self) -> int:
        """Return how many cells there are, up to the last that holds something."""
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width


@dataclass(frozen=True)
class Dialect:
    format: str
    separator: str | None = None  # a space for aligned text

    @property
    def is_strict(self) -> bool:
        """Return whether a program wrote it, so that a row of the wrong width is a fault and not a remark."""
        return self.separator in (",", ";")


PARQUET = Dialect("parquet", ",")  # read as a CSV that is known to start with its header


def is_rule(text: str) -> bool:
    return bool(_RULE.fullmatch(text) and _STROKE.search(text))


def is_fence(text: str) -> bool:
    return bool(_FENCE.fullmatch(text))


def line_kind(text: str) -> tuple[RecordKind, str]:
    """Return what a line is before it is split, and its text without a comment mark."""
    if not text or text.isspace() or is_fence(text):
        return "blank", ""
    if is_rule(text):
        return "rule", text
    if mark := _COMMENT.match(text):
        return "comment", text[mark.end() :]
    return "cells", text


def record_of(line: int, kind: RecordKind, text: str, cells: list[str]) -> Record:
    filled = [cell for cell in cells if cell]
    if not filled:
        return Record(line, "blank")
    if all(map(is_rule, filled)):
        return Record(line, "rule", "".join(filled))
    indent = len(text) - len(text.lstrip())
    return Record(line, kind, filled[0] if len(filled) == 1 else text.strip(), cells, indent=indent)
