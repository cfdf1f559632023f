"""Lines that a reader had to pass over, reported once for each reason."""

from dataclasses import replace
from itertools import starmap
from math import inf

from results.formats.builder import RowsBuilder
from results.formats.problems import InputError, Problem
from results.formats.rows import Rows
from results.formats.text import first_lines

MOST_WARNINGS = 50


class Skips:
    def __init__(self) -> None:
        self._lines: dict[str, list[int | None]] = {}

    def add(self, reason: str, line: int | None) -> None:
        lines = self._lines.setdefault(reason, [])
        if line is None or line not in lines[-1:]:
            lines.append(line)

    def problems(self) -> list[Problem]:
        """Return one for each reason, in the order of their first lines."""
        problems = sorted(starmap(_problem, self._lines.items()), key=lambda each: each.line or inf)
        if more := problems[MOST_WARNINGS:]:
            problems[MOST_WARNINGS:] = [Problem(f"and {len(more)} more warnings", more[0].line)]
        return problems

    def build(self, builder: RowsBuilder) -> Rows:
        """Return the builder's rows with these warnings. Where there are no rows, the warnings say why."""
        try:
            rows = builder.build()
        except InputError as error:
            raise type(error)(*error.problems, *self.problems()) from error
        return replace(rows, warnings=[*rows.warnings, *self.problems()])


def _problem(reason: str, lines: list[int | None]) -> Problem:
    if len(lines) == 1:
        return Problem(reason, lines[0])
    known = sorted(filter(None, lines))
    return Problem(f"{reason} ({len(lines)} times{f': {first_lines(known)}' if known else ''})", lines[0])
