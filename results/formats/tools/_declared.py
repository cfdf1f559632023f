"""Readers that are only a list of a log's lines."""

import re
from collections.abc import Iterable

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, Run
from results.formats.tools._logs import VALUE

_HOLE = re.compile(r"(?<!\\)#")


class Line:
    """A line of a log, with single spaces. Each `#` in the pattern is the number of the next of `metrics`.

    A named group is a dimension: of the line's row if it has metrics, and otherwise of the run.
    A backslash before `#` gives the sign itself.
    """

    def __init__(self, pattern: str, *metrics: Metric | None, is_last: bool = False) -> None:
        self.pattern = re.compile(_HOLE.sub(lambda _: VALUE, pattern))
        self._metrics, self._is_last = metrics, is_last

    def read(self, log: Log, text: str, line: int) -> Run | None:
        """Add the line to the log, and return its run. Return None for another line."""
        match = self.pattern.match(text)
        if not match:
            return None
        dims = {name: each for name, each in match.groupdict().items() if each is not None}
        if not self._metrics:
            run = log.heading(self.pattern.pattern, line)
            run.dims |= dims
            return run
        named = self.pattern.groupindex.values()
        cells = [cell for index, cell in enumerate(match.groups(), 1) if index not in named]
        pairs = zip(self._metrics, cells, strict=True)
        run = log.put({each: log.number(cell, line) for each, cell in pairs if each and cell}, line, **dims)
        run.complete |= self._is_last
        return run


def read_line(log: Log, known: Iterable[Line], text: str, line: int) -> Run | None:
    """Add the line as the first of `known` that it is, and return its run."""
    return next(filter(None, (each.read(log, text, line) for each in known)), None)
