"""Readers that are only a list of a log's lines, or of a CSV's columns."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._benchmarks import Result, build_rows
from results.formats.tools._csv_records import Record, header_pattern, records, without_cut_number
from results.formats.tools._log_runs import Log, Run
from results.formats.tools._logs import VALUE
from results.formats.tools._skips import Skips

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


@dataclass(frozen=True)
class Columns:
    """A tool's CSV, by the names in its header. Other columns are left out."""

    header: str  # how it starts, with commas
    test: str
    metrics: Mapping[str, Metric]
    dims: Mapping[str, str] = field(default_factory=dict)  # to the dimension's name
    facts: tuple[str, ...] = ()
    amend: Callable[[Result, Record], Result | None] = lambda result, record: result  # None drops the row

    def detect(self, source: Source) -> bool:
        return bool(header_pattern(self.header).search(source.head))

    def results(self, source: Source, skips: Skips) -> list[Result]:
        names = [self.test, *self.metrics, *self.dims, *self.facts]
        found = records(source, header_pattern(self.header), skips, spellings=names)
        whole = without_cut_number(found, source, skips)
        return list(filter(None, (self.amend(self._result(record), record) for record in whole)))

    def as_format(self, name: str) -> Format:
        def read(source: Source, options: ReadOptions) -> Rows:
            skips = Skips()
            return build_rows(name, self.results(source, skips), skips)

        return Format(name, self.detect, read)

    def _result(self, record: Record) -> Result:
        cells = record.cells
        return Result(
            cells.get(self.test),
            {metric: record.number(name) for name, metric in self.metrics.items() if name in cells},
            record.line,
            dims={dimension: cells.get(name) or None for name, dimension in self.dims.items()},
            facts={name: cells.get(name) or None for name in self.facts},
            is_repeat=False,
        )
