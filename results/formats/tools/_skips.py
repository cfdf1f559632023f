"""Lines that a reader had to pass over, reported once for each reason."""

from results.formats.builder import RowsBuilder
from results.formats.problems import InputError, Problem
from results.formats.rows import Rows
from results.formats.text import first_lines


class Skips:
    def __init__(self) -> None:
        self._lines: dict[str, list[int | None]] = {}

    def add(self, reason: str, line: int | None) -> None:
        self._lines.setdefault(reason, []).append(line)

    def build(self, builder: RowsBuilder) -> Rows:
        """The builder's rows with these warnings; where there are no rows, the warnings say why."""
        problems = [_problem(reason, lines) for reason, lines in self._lines.items()]
        for problem in problems:
            builder.warn(problem.message, problem.line)
        try:
            return builder.build()
        except InputError as error:
            raise type(error)(*error.problems, *problems) from error


def _problem(reason: str, lines: list[int | None]) -> Problem:
    if len(lines) == 1:
        return Problem(reason, lines[0])
    known = [line for line in lines if line]
    return Problem(f"{reason} ({len(lines)} times{f': {first_lines(known)}' if known else ''})", lines[0])
