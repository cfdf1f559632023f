"""The runs of a log, and the rows that they become: which are told apart, and which are repeats."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

import polars as pl

from results.formats.builder import RowsBuilder
from results.formats.duplicates import repeat_throughout
from results.formats.problems import NoResultsError, Problem, TooLargeError
from results.formats.rows import NUMBERED, Metric, Rows
from results.formats.source import Source
from results.formats.tools._monitor import NO_TIMES
from results.formats.tools._samples import Samples, distinct, joined
from results.formats.tools._skips import Skips
from results.formats.tools._titles import TITLE, telling_titles

SETTINGS = "settings"
MOST_REASONS = 5
MOST_METRICS = 300
TAKEN_AS_REPEATS = "runs that state the same parameters are taken as repeats; if they differ, split the file"

T = TypeVar("T")
Key = tuple[tuple[str, str], ...]


@dataclass
class Row:
    line: int
    dims: dict[str, str]
    values: dict[Metric, float | None] = field(default_factory=dict)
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
    samples: list[Samples] = field(default_factory=list)
    stated: set[str] = field(default_factory=set)
    failed: str | None = None
    complete: bool = False  # the tool's last line of results was seen
    is_numbered: bool = False  # the samples' times are only their numbers
    known_repeat: bool = False  # the format itself says that this is one of several like runs

    @property
    def rows(self) -> list[Row | Samples]:
        return [*self.summaries.values(), *self.samples]

    @property
    def names(self) -> list[dict[str, str]]:
        return [self.dims, self.settings, self.notes, self.facts]

    def summary(self, line: int, **dims: str) -> Row:
        return self.summaries.setdefault(key_of(dims), Row(line, dims))

    def get(self, metric: Metric, **dims: str) -> float | None:
        row = self.summaries.get(key_of(dims))
        return row.values.get(metric) if row else None

    def note_version(self, version: str, name: str = "version") -> None:
        self.notes[name] = self.settings[name] = version


def build_runs(format_name: str, begun: list[Run], source: Source, skips: Skips) -> Rows:
    runs = [run for run in begun if _has_values(run)]
    if not runs:
        raise _no_results(format_name, begun, skips)
    names = {metric.name for run in runs for row in run.rows for metric in row.values}
    if len(names) > MOST_METRICS:
        raise TooLargeError(Problem(f"the log has more than {MOST_METRICS} metrics", runs[0].line))
    _warn_of_gaps(begun, skips)
    _tell_apart(runs)
    stated = [run for run in begun if run.dims or _has_values(run)]
    titles = telling_titles(source, [(key_of(run.dims), run.line) for run in stated])
    for run, title in zip(stated, titles, strict=True):
        run.dims = run.dims | ({TITLE: title} if title else {})
    builder = RowsBuilder(format_name)
    for run, repeat in zip(runs, _repeat_numbers(runs, skips), strict=True):
        _add_run(builder, run, repeat, skips)
    # A run that crashed must not vanish from among those that ended.
    for run in begun if any(run.summaries for run in runs) else ():
        if run.dims and not any(row.has_values for row in run.summaries.values()):
            builder.add(run.dims, {}, line=run.line, failed=run.failed or "the run has no results")
    return skips.build(builder)


def _add_run(builder: RowsBuilder, run: Run, repeat: int | None, skips: Skips) -> None:
    builder.add_facts(run.settings | run.facts)
    for row in run.summaries.values():
        if row.has_values:
            builder.add(
                _test_first({**run.dims, **row.dims}),
                _throughput_first(row.values),
                line=row.line,
                run=repeat,
                notes=run.notes,
                failed=run.failed or row.failed,
                stated=run.settings,
                margins=row.margins,
            )
    if run.samples:
        samples = distinct(joined(run.samples), skips)
        run.samples = []  # frees their memory
        builder.add_many(
            _test_first({**run.dims, **samples.dims}),
            _throughput_first(samples.values),
            lines=samples.lines,
            times=samples.times,
            run=repeat,
            notes={**run.notes, **(NUMBERED if run.is_numbered else {})},
            failed=run.failed,
            stated=run.settings,
        )


def _test_first(dims: dict[str, T]) -> dict[str, T]:
    return dict(sorted(dims.items(), key=lambda pair: pair[0] != "test"))


def _throughput_first(values: dict[Metric, T]) -> dict[Metric, T]:
    """Return the values with the figure that people look for first."""
    return dict(sorted(values.items(), key=lambda pair: pair[0].better != "higher"))


def _no_results(format_name: str, begun: list[Run], skips: Skips) -> NoResultsError:
    reasons = [Problem(f"the run failed: {run.failed}", run.line) for run in begun if run.failed]
    reasons += skips.problems()
    line = begun[0].line if begun else 1
    empty = Problem(f"read as {format_name} output, the file holds no results", line)
    return NoResultsError(empty, *reasons[:MOST_REASONS])


def _warn_of_gaps(begun: list[Run], skips: Skips) -> None:
    for run in begun:
        if run.failed:
            skips.add(f"the run failed: {run.failed}", run.line)
        if run.is_numbered and run.samples:
            skips.add(NO_TIMES, int(run.samples[0].lines[0]))
        for row in run.summaries.values():
            if row.failed:
                skips.add(f"marked as failed: {row.failed}", row.line)
        if not _has_values(run):
            if run.dims:
                skips.add("a run starts here but has no results", run.line)
        elif not run.summaries:
            skips.add("this run has per-interval samples but no summary", run.line)
        elif not run.complete:
            skips.add("this run's summary is incomplete", run.line)


def _repeat_numbers(runs: list[Run], skips: Skips) -> list[int | None]:
    """Number the repeats. A lone second run keeps the first's: nothing says that it repeats it."""
    counts = pl.Series(Counter(key_of(run.dims) for run in runs).values())
    throughout = pl.select(repeat_throughout(pl.lit(counts))).item()
    seen: Counter[Key] = Counter()
    first_lines: dict[Key, int] = {}
    numbers: list[int | None] = []
    for run in runs:
        key = key_of(run.dims)
        seen[key] += throughout or run.known_repeat or key not in first_lines
        numbers.append(seen[key])
        first_lines.setdefault(key, run.line)
        if seen[key] > 1 and throughout and not run.known_repeat:
            if seen[key] == 2:
                skips.add(TAKEN_AS_REPEATS, first_lines[key])
            skips.add(TAKEN_AS_REPEATS, run.line)
    return numbers if max(seen.values()) > 1 else [None] * len(runs)


def key_of(dims: dict[str, str]) -> Key:
    return tuple(sorted(dims.items()))


def _has_values(run: Run) -> bool:
    return any(row.has_values for row in run.rows)


def _tell_apart(runs: list[Run]) -> None:
    """Give runs a `settings` dimension, if some that agree in their dimensions differ in a setting."""
    whole = [run for run in runs if run.summaries] or runs  # another may not have got to its settings
    if not _differing_settings(whole, lambda run: key_of(run.dims)):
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
