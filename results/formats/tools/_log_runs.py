"""Splits a log into runs as it is read."""

import re
from collections.abc import Callable, Iterator, Mapping

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._last_line import MAY_BE_CUT, may_be_cut, restore_cut_names
from results.formats.tools._logs import clean_lines, has_line, stops_after_opening
from results.formats.tools._runs import Row, Run, build_runs, key_of
from results.formats.tools._skips import Skips

MOST_PERCENT_FAILED = 1  # of requests, which a tool's figures count and which are often the quickest

Values = Mapping[Metric, float | None]

_NUMBER = re.compile(r"\d{1,30}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,2})?", re.ASCII)


class Log:
    """The runs that a log's lines have stated so far."""

    def __init__(self, format_name: str, source: Source, interval: float | None = None) -> None:
        self.interval = interval
        self._format = format_name
        self._source = source
        self._skips = Skips()
        self.decimals: int | None = (
            None  # if the tool always prints so many, a last number shows itself whole
        )
        self.runs: list[Run] = []

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the clean lines. A name that the file stops in is not kept."""
        for line, text in clean_lines(self._source):
            if not self.is_unfinished(line):
                yield line, text
                continue
            earlier = self.current(line)
            names = [dict(each) for each in earlier.names]
            yield line, text
            for before, after in zip(names, self.runs[-1].names, strict=True):
                restore_cut_names(self._source, before if self.runs[-1] is earlier else {}, after)

    def current(self, line: int) -> Run:
        return self.runs[-1] if self.runs else self.begin(line)

    def begin(self, line: int) -> Run:
        self.runs.append(Run(line))
        return self.runs[-1]

    def heading(self, name: str, line: int, *, follows_samples: bool = False) -> Run:
        """Return the run of a line that the tool prints once, before its results."""
        run = self.current(line)
        if name in run.stated or run.summaries or (run.samples and not follows_samples):
            run = self.begin(line)
        run.stated.add(name)
        return run

    def put(self, values: Values, line: int, **dims: str) -> Run:
        """Add to a summary row. A metric that is there already begins another run."""
        run = self.current(line)
        row = run.summaries.get(key_of(dims))
        if row and any(metric in row.values for metric in values):
            run = self.begin(line)
        run.summary(line, **dims).values.update(values)
        return run

    def sample(self, time: float, values: Values, line: int, **dims: str) -> Run:
        """Add a per-interval row. One that follows a summary, or goes back in time, begins another run."""
        run = self.current(line)
        if run.summaries or (run.samples and time < (run.samples[-1].time or 0)):
            run = self.begin(line)
        run.samples.append(Row(line, dims, dict(values), time))
        return run

    def number(self, text: str, line: int, scale: float = 1, *, about: float | None = None) -> float | None:
        """Return the number, unless it is damaged or may be cut. `about` is what other figures imply."""
        if self.is_unfinished(line) and may_be_cut(self._source, text, self.decimals, about):
            self.warn(MAY_BE_CUT, line)
            return None
        if _NUMBER.fullmatch(text) or text in ("inf", "Infinity"):  # the builder judges an infinite one
            return float(text) * scale
        self.warn(f"`{text[:40]}` is not a usable number; taken as missing", line)
        return None

    def warn(self, message: str, line: int) -> None:
        self._skips.add(message, line)

    def judge_requests(self, run: Run, failed: float, total: float, what: str) -> None:
        """Mark the run as failed if too many requests did, or else warn of any. `what` follows `3 of 9`."""
        tally = f"{failed:.0f} of {total:.0f} {what}"
        if failed * 100 > total * MOST_PERCENT_FAILED:
            run.failed = run.failed or tally
        elif failed:
            self.warn(f"{tally}, and the figures count them", run.line)

    def is_unfinished(self, line: int) -> bool:
        """Return whether the file stops in this line, before its line end."""
        return line == len(self._source.lines)

    def pass_over(self, line: int) -> None:
        """Report a line that starts like a result and is none."""
        self.warn("a result that is cut short or malformed is left out", line)

    def build(self) -> Rows:
        return build_runs(self._format, self.runs, self._source, self._skips)


def log_format(
    name: str, signatures: dict[str, re.Pattern[str]], parse: Callable[[Log], None], opening: str = "(?!)"
) -> Format:
    """Return the format of a log that has one of the `signatures`, and whose runs `parse` fills in."""

    def read(source: Source, options: ReadOptions) -> Rows:
        log = Log(name, source, options.interval)
        parse(log)
        return log.build()

    return Format(
        name, lambda source: has_line(source, signatures) or stops_after_opening(source, opening), read
    )
