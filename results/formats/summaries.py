"""Warnings once for each kind. The client has this too, so it must run on Python 3.8."""

from __future__ import annotations

import re
from typing import Any, Iterable

FAILED_RUN = "counted as a failed run"  # starts the warning for a file of a set that holds no results
MOST_EXAMPLES = 3
_PARTICULARS = re.compile(
    r"`[^`]*`(?:(?:, | and )`[^`]*`)*(?: and \d+ more)?|\d[\d.,]*(?:, \d+)*(?:, \.\.\.)?"
)
_PLURAL = re.compile(r"s\b")


def once_per_kind(problems: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Fold problems of several files, as the API gives them, that differ only in numbers and quotations.

    The first stands for its kind. Its message gains a count and a few examples, and `files` has them all.
    """
    kinds: dict[str, list[dict[str, Any]]] = {}
    for index, problem in enumerate(problems):
        is_foldable = problem.get("file") and "files" not in problem
        kind = _PLURAL.sub("", _PARTICULARS.sub("", problem["message"])) if is_foldable else str(index)
        kinds.setdefault(kind, []).append(problem)
    return [problem for alike in kinds.values() for problem in _folded(alike)]


def _folded(alike: list[dict[str, Any]]) -> list[dict[str, Any]]:
    files = list(dict.fromkeys(problem.get("file") for problem in alike))
    if len(files) == 1:
        return alike
    others = ", ".join(map(str, files[1:MOST_EXAMPLES])) + (", ..." if files[MOST_EXAMPLES:] else "")
    message = f"{alike[0]['message']} ({len(files):,} files, also {others})"
    return [{**alike[0], "message": message, "files": tuple(files)}]
