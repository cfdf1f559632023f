"""Splits a log into runs as it is read, and decides which of them are repeats."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field

import polars as pl

from results.formats.builder import RowsBuilder
from results.formats.duplicates import repeat_throughout
from results.formats.options import ReadOptions
from results.formats.problems import NoResultsError, Problem, TooLargeError
from results.formats.rows import NUMBERED, Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._last_line import MAY_BE_CUT, may_be_cut, restore_cut_names
from results.formats.tools._logs import clean_lines, has_line, stops_after_opening
from results.formats.tools._monitor import NO_TIMES
from results.formats.tools._skips import Skips
from results.formats.tools._titles import TITLE, telling_titles

SETTINGS = "settings"
MOST_REASONS = 5
MOST_METRICS = 300
MOST_PERCENT_FAILED = 1  # of requests, which a tool's figures count and which are often the quickest
TAKEN_AS_REPEATS = "runs that state the same parameters are taken as repeats; if they differ, split the file"

Key = tuple[tuple[str, str], ...]
Values = Mapping[Metric, float | None]

_NUMBER = re.compile(r"\d{1,30}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,2})?", re.ASCII)


@dataclass
class Row:
    line: int
    dims: dict[str, str]
    values: dict[Metric, float | None] = field(default_factory=dict)
    time: float | None = None
    margins: dict[Metric, float | None] = field(default_factory=dict)  # the tool's `±`, in the value's unit
    failed: str | None = None  # where only this part of the run did

    @property
    def has_values(self) -> bool:
        return any(value is not None for value in self.values.values())


@dataclass
class Run:
    line: int
    dims: dict[str, str] = field(default_factory=dict)
    # Lesser parameters. Runs that differ in them are not repeats; in one file, `settings` shows how.
    settings: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)  # of the machine; they never tell runs apart
    summaries: dict[Key, Row] = field(default_factory=dict)
    samples: list[Row] = field(default_factory=list)
    stated: set[str] = field(default_factory=set)
    failed: str | None = None
    complete: bool = False  # the tool's last line of results was seen
    is_numbered: bool = False  # the samples' times are only their numbers
    known_repeat: bool = False  # the format itself says that this is one of several like runs

    @property
    def rows(self) -> list[Row]:
        return [*self.summaries.values(), *self.samples]

    @property
    def names(self) -> list[dict[str, str]]:
        return [self.dims, self.settings, self.notes, self.facts]

    def summary(self, line: int, **dims: str) -> Row:
        return self.summaries.setdefault(_key(dims), Row(line, dims))

    def get(self, metric: Metric, **dims: str) -> float | None:
        row = self.summaries.get(_key(dims))
        return row.values.get(metric) if row else None

    def note_version(self, version: str, name: str = "version") -> None:
        self.notes[name] = self.settings[name] = version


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
        row = run.summaries.get(_key(dims))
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
        runs = [run for run in self.runs if _has_values(run)]
        if not runs:
            raise self._no_results()
        names = {metric.name for run in runs for row in run.rows for metric in row.values}
        if len(names) > MOST_METRICS:
            raise TooLargeError(Problem(f"the log has more than {MOST_METRICS} metrics", runs[0].line))
        self._warn_of_gaps()
        _tell_apart(runs)
        stated = [run for run in self.runs if run.dims or _has_values(run)]
        titles = telling_titles(self._source, [(_key(run.dims), run.line) for run in stated])
        for run, title in zip(stated, titles, strict=True):
            run.dims = run.dims | ({TITLE: title} if title else {})
        builder = RowsBuilder(self._format)
        for run, repeat in zip(runs, self._repeat_numbers(runs), strict=True):
            builder.add_facts(run.settings | run.facts)
            for row in [*run.summaries.values(), *self._distinct_samples(run)]:
                # Throughput first: it is the figure that people look for.
                values = sorted(row.values.items(), key=lambda pair: pair[0].better != "higher")
                if row.has_values:
                    builder.add(
                        dict(sorted((run.dims | row.dims).items(), key=lambda pair: pair[0] != "test")),
                        dict(values),
                        line=row.line,
                        time=row.time,
                        run=repeat,
                        notes={**run.notes, **(NUMBERED if run.is_numbered and row.time else {})},
                        failed=run.failed or row.failed,
                        stated=run.settings,
                        margins=row.margins,
                    )
        # A run that crashed must not vanish from among those that ended.
        for run in self.runs if any(run.summaries for run in runs) else ():
            if run.dims and not any(row.has_values for row in run.summaries.values()):
                builder.add(run.dims, {}, line=run.line, failed=run.failed or "the run has no results")
        return self._skips.build(builder)

    def _no_results(self) -> NoResultsError:
        reasons = [Problem(f"the run failed: {run.failed}", run.line) for run in self.runs if run.failed]
        reasons += self._skips.problems()
        line = self.runs[0].line if self.runs else 1
        empty = Problem(f"read as {self._format} output, the file holds no results", line)
        return NoResultsError(empty, *reasons[:MOST_REASONS])

    def _warn_of_gaps(self) -> None:
        for run in self.runs:
            if run.failed:
                self.warn(f"the run failed: {run.failed}", run.line)
            if run.is_numbered and run.samples:
                self.warn(NO_TIMES, run.samples[0].line)
            for row in run.summaries.values():
                if row.failed:
                    self.warn(f"marked as failed: {row.failed}", row.line)
            if not _has_values(run):
                if run.dims:
                    self.warn("a run starts here but has no results", run.line)
            elif not run.summaries:
                self.warn("this run has per-interval samples but no summary", run.line)
            elif not run.complete:
                self.warn("this run's summary is incomplete", run.line)

    def _repeat_numbers(self, runs: list[Run]) -> list[int | None]:
        """Number the repeats. A lone second run keeps the first's: nothing says that it repeats it."""
        counts = pl.Series(Counter(_key(run.dims) for run in runs).values())
        throughout = pl.select(repeat_throughout(pl.lit(counts))).item()
        seen: Counter[Key] = Counter()
        first_lines: dict[Key, int] = {}
        numbers: list[int | None] = []
        for run in runs:
            key = _key(run.dims)
            seen[key] += throughout or run.known_repeat or key not in first_lines
            numbers.append(seen[key])
            first_lines.setdefault(key, run.line)
            if seen[key] > 1 and throughout and not run.known_repeat:
                if seen[key] == 2:
                    self.warn(TAKEN_AS_REPEATS, first_lines[key])
                self.warn(TAKEN_AS_REPEATS, run.line)
        return numbers if max(seen.values()) > 1 else [None] * len(runs)

    def _distinct_samples(self, run: Run) -> list[Row]:
        """Return one sample for each time. A last, partial interval can repeat the time before it."""
        distinct: dict[tuple[float | None, Key], Row] = {}
        for row in run.samples:
            if row.has_values and distinct.setdefault((row.time, _key(row.dims)), row) is not row:
                self.warn("a second sample with the same time is left out", row.line)
        return list(distinct.values())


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


def _key(dims: dict[str, str]) -> Key:
    return tuple(sorted(dims.items()))


def _has_values(run: Run) -> bool:
    return any(row.has_values for row in run.rows)


def _tell_apart(runs: list[Run]) -> None:
    """Give runs a `settings` dimension, if some that agree in their dimensions differ in a setting."""
    whole = [run for run in runs if run.summaries] or runs  # another may not have got to its settings
    if not _differing_settings(whole, lambda run: _key(run.dims)):
        return
    differing = _differing_settings(whole, lambda run: run.dims.get("test"))
    for run in runs:
        stated = [f"{name}={text}" for name, text in sorted(run.settings.items()) if name in differing]
        run.dims[SETTINGS] = " ".join(stated) or "default"


def _differing_settings(runs: list[Run], group_of: Callable[[Run], Hashable]) -> set[str]:
    firsts: dict[Hashable, Run] = {}
    differing: set[str] = set()
    for run in runs:
        first = firsts.setdefault(group_of(run), run)
        differing.update(name for name, _ in first.settings.items() ^ run.settings.items())
    return differing
