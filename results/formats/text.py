"""Text that is safe to store and to show."""

import re
from collections.abc import Sequence

from results.formats.passwords import masked

# PostgreSQL refuses NUL, and UTF-8 has no form for half a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LONGEST_EXCERPT = 60
_MOST_LINES_LISTED = 5


def storable(text: str) -> str:
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def excerpt(text: str) -> str:
    """Return a cell or a line, in backticks and short enough for a message."""
    text = masked(" ".join(text[: 10 * _LONGEST_EXCERPT].split()))
    return f"`{text}`" if len(text) <= _LONGEST_EXCERPT else f"`{text[:_LONGEST_EXCERPT]}...`"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def first_lines(lines: Sequence[int]) -> str:
    listed = ", ".join(map(str, lines[:_MOST_LINES_LISTED]))
    more = ", ..." if len(lines) > _MOST_LINES_LISTED else ""
    return f"line {listed}" if len(lines) == 1 else f"lines {listed}{more}"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
