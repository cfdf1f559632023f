"""Splits a log into runs as it is read."""

import re
from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter

import numpy as np

from results.formats.memory_budget import admit_irregular, check_irregular
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.sheet import check_width
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._last_line import MAY_BE_CUT, may_be_cut, restore_cut_names
from results.formats.tools._logs import LONGEST_SIGNATURE, clean, cleaned, has_line, stops_after_opening
from results.formats.tools._runs import Run, build_runs, key_of
from results.formats.tools._samples import Samples
from results.formats.tools._skips import Skips
from results.formats.tools._stretch import Stretch

MOST_PERCENT_FAILED = 1  # of requests, which a tool's figures count and which are often the quickest
REGULAR_LINES_FOR_ONE = 4  # a line of a stretch takes far less time and memory than another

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
        self._alike = np.zeros(0, int)  # the line that is being read, and the next ones of its shape
        self._stretch: Stretch | None = None
        self._faults: list[tuple[int, str]] = []  # of the stretch's numbers, which are read by column

    def lines(self, noise: re.Pattern[str] | None = None) -> Iterator[tuple[int, str]]:
        """Yield the clean lines, but no shape of `noise`. A name that the file stops in is not kept."""
        for line, text in cleaned(self._unread_lines(noise)):
            if not self.is_unfinished(line):
                yield line, text
                continue
            earlier = self.current(line)
            names = [dict(each) for each in earlier.names]
            yield line, text
            for before, after in zip(names, self.runs[-1].names, strict=True):
                restore_cut_names(self._source, before if self.runs[-1] is earlier else {}, after)

    def stretch(self) -> Stretch:
        """Return the line that is being read and the like ones after it. `lines` goes on after those."""
        self._stretch = Stretch(self._source.shapes, self._alike, self.number)
        return self._stretch

    def _unread_lines(self, noise: re.Pattern[str] | None) -> Iterator[tuple[int, str]]:
        shapes, text = self._source.shapes, ""
        for lines in shapes.stretches(noise):
            done, reach = 0, len(lines)
            while done < len(lines):
                self._alike = lines[done : done + (1 if "\\" in text else reach)]  # it may continue `text`
                yield (line := int(lines[done])), (text := shapes.line(line))
                stretch, self._stretch = self._stretch, None
                done += len(stretch) if stretch else 1
                if stretch:
                    reach = 4 * len(stretch)  # if they keep ending early, looking far ahead is quadratic
                    for at, message in sorted(self._faults, key=itemgetter(0)):
                        if at <= stretch.lines[-1]:
                            self.warn(message, at)
                    self._faults = []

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

    def sample(self, *parts: Samples) -> Run:
        """Add per-interval rows of the same lines. After a summary or a later time they begin a run."""
        line, time = int(parts[0].lines[0]), parts[0].times[0]
        run = self.current(line)
        if run.summaries or (run.samples and time < run.samples[-1].times[-1]):
            run = self.begin(line)
        run.samples += parts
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
        if self._stretch:
            self._faults.append((line, message))
        else:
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
        return line == self._source.line_count

    def pass_over(self, line: int) -> None:
        """Report a line that starts like a result and is none."""
        self.warn("a result that is cut short or malformed is left out", line)

    def build(self) -> Rows:
        return build_runs(self._format, self.runs, self._source, self._skips)


def log_format(
    name: str,
    signatures: dict[str, re.Pattern[str]],
    parse: Callable[[Log], None],
    opening: str = "(?!)",
    *,
    interval: re.Pattern[str] | None = None,
    noise: re.Pattern[str] | None = None,
) -> Format:
    """Return the format of a log that has one of the `signatures`, and whose runs `parse` fills in.

    `parse` reads the lines that have `interval` a stretch at a time, so there may be many more of those.
    It passes over the shapes that are `noise`.
    """

    def read(source: Source, options: ReadOptions) -> Rows:
        if interval:
            _admit(source, interval, noise)
        log = Log(name, source, options.interval)
        parse(log)
        return log.build()

    def detect(source: Source) -> bool:
        return has_line(source, signatures) or stops_after_opening(source, opening)

    return Format(name, detect, read, is_regular=bool(interval))


def _admit(source: Source, interval: re.Pattern[str], noise: re.Pattern[str] | None) -> None:
    """Check and reserve for the lines that Python reads one at a time, and for all lines' numbers."""
    check_irregular(source.line_count // REGULAR_LINES_FOR_ONE)
    shapes, texts = source.shapes, list[str]()
    for lines in shapes.stretches(noise):
        is_regular = len(lines) > 1 and interval.search(clean(shapes.line(lines[0])[:LONGEST_SIGNATURE]))
        check_irregular(len(texts) + (0 if is_regular else len(lines) - 1))
        texts += map(shapes.line, lines[:1] if is_regular else lines)
    admit_irregular("\n".join(texts))
    check_width(1, int(shapes.counts[-1]))
