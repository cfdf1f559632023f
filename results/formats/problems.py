"""What is wrong with a user's input, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Self

from results.formats.summaries import once_per_kind

MOST_NAMES_LISTED = 12


@dataclass(frozen=True)
class Problem:
    """An error or a warning. `column` is a column's name in a table, and a position in a report."""

    message: str
    line: int | None = None
    column: str | int | None = None
    file: str | None = None
    files: tuple[str, ...] | None = None  # all of them, where it stands for several

    def to_json(self) -> dict[str, Any]:
        location = {"line": self.line, "column": self.column, "message": self.message}
        placed = location if self.file is None else {"file": self.file, **location}
        return {**placed, "files": self.files} if self.files else placed

    def __str__(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"
        return f"line {self.line}: {self.message}" if self.line else self.message


class InputError(Exception):
    """Input that cannot be used as it is. Nothing of it may be stored."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = [Problem(each) if isinstance(each, str) else each for each in problems]
        super().__init__("; ".join(map(str, self.problems)))

    def in_file(self, name: str) -> Self:
        """Return the same error, with its problems in the file of that name if it has one."""
        return type(self)(*(replace(each, file=name or each.file) for each in self.problems))


class NoResultsError(InputError):
    """The file holds no results at all: empty, an image, prose. Among other files it is skipped."""


class TooLargeError(InputError):
    """The input is over a documented limit."""


def condensed(problems: Iterable[Problem]) -> list[Problem]:
    """Return warnings or skipped files once for each kind, with a count and a few of the files."""
    return [Problem(**each) for each in once_per_kind(problem.to_json() for problem in problems)]


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    """Return the message for an unknown name, with the nearest known one or a list of them."""
    by_lower_case = {each.lower(): each for each in known}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"no {kind} `{name}`; did you mean `{by_lower_case[nearest[0]]}`?"
    if not by_lower_case:
        return f"no {kind} `{name}`; there is none"
    return f"no {kind} `{name}`; expected one of {quoted(by_lower_case.values())}"


def quoted(names: Iterable[str | None]) -> str:
    listed = ["null" if name is None else f"`{name}`" for name in names]
    more = len(listed) - MOST_NAMES_LISTED
    return ", ".join(listed[:MOST_NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")


def counted_once(copy: str, first: str) -> Problem:
    return Problem(f"the same bytes and labels are already here as `{first}`, and count once", file=copy)
