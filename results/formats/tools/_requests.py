"""What load tools share: their metrics, a row for each kind of request, and a total that stays apart."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import Record, records
from results.formats.tools._json_documents import documents
from results.formats.tools._log_runs import Log, Values
from results.formats.tools._logs import has_line, latency, rate
from results.formats.tools._runs import Run
from results.formats.tools._skips import Skips

RPS, REQUESTS, ERROR_RATE = rate("rps"), Metric("requests"), Metric("error_rate", "%", "lower")
AVG, MIN, MEDIAN, MAX, STDDEV = map(latency, ("avg", "min", "p50", "max", "stddev"))
# These have no direction: smaller responses are no loss.
RECEIVED, SENT = Metric("received", "KiB/s"), Metric("sent", "KiB/s")
RESPONSE_SIZE = Metric("response_size", "B")
STOPS_EARLY = "the log stops before the end of the run"

T = TypeVar("T")

_C_NAN = re.compile(r"(?<=[\s:])-?(?:nan|inf)(?=[,\s}])")


@dataclass
class Part:
    test: str | None  # None for the total
    line: int
    values: dict[Metric, float | None] = field(default_factory=dict)
    errors: float | None = None  # a count, where the values have no ERROR_RATE
    dims: dict[str, str] = field(default_factory=dict)


def prefixed(prefix: str, values: Mapping[Metric, T]) -> dict[Metric, T]:
    return {replace(metric, name=prefix + metric.name): value for metric, value in values.items()}


def add_parts(log: Log, parts: Sequence[Part], failed: str | None = None) -> list[Run]:
    """Add a run for each part, so that each fails by its own errors.

    Beside several parts, the total's metrics get names of their own, so that no summary pools it with them.
    """
    named = sum(part.test is not None for part in parts)
    runs = []
    for part in parts:
        if part.test is None and named == 1:
            continue
        runs.append(run := log.begin(part.line))
        run.dims = part.dims | ({} if part.test is None else {"test": part.test})
        run.failed, run.complete = failed, True
        values = judged(log, run, part.values, part.errors)
        run.summary(part.line).values = prefixed("total_" if part.test is None and named else "", values)
    return runs


def judged(log: Log, run: Run, values: Values, errors: float | None) -> dict[Metric, float | None]:
    """Judge the run by its errors, and return the values with their rate."""
    requests = values.get(REQUESTS)
    if requests == 0:  # the other figures are then zeros, or the largest integer
        run.failed = run.failed or "no request was answered"
        return {REQUESTS: 0}
    if requests and errors is not None:
        values = {**values, ERROR_RATE: 100 * errors / requests}
    if requests and (percent := values.get(ERROR_RATE)):
        log.judge_requests(run, round(percent * requests / 100, 0), requests, "requests failed")
    return dict(values)


def log_records(log: Log, source: Source, header: re.Pattern[str]) -> Iterator[Record]:
    """Yield a CSV's rows, and warn in the log of the lines that are none."""
    skips = Skips()
    yield from records(source, header, skips)
    for problem in skips.problems():
        log.warn(problem.message, problem.line or 1)


def added_columns(log: Log, record: Record, label: str, own: Container[str]) -> dict[str, str]:
    """Return the columns that a user put before the tool's `label`, as dimensions. Warn of those after it."""
    dims, before = {}, record.header[: record.header.index(label)]
    for name, text in record.cells.items():
        if name and text and name != label and name not in own:
            if name in before:
                dims[f"{key}_name" if (key := name.lower()) in ("test", "run", "time", "file") else key] = (
                    text
                )
            else:
                log.warn(f"`{name}` is not the tool's own column, and is left out", record.line)
    return dims


def tables(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Yield the parts up to each total."""
    table: list[Part] = []
    for part in parts:
        table.append(part)
        if part.test is None:
            yield table
            table = []
    yield table


def json_objects(source: Source) -> Iterator[Any]:
    """Return the documents. Tools written in C print `-nan` where they divide by zero."""
    return documents(Source(source.name, _C_NAN.sub("null", source.text).encode()))


def text_or_json(
    name: str,
    signatures: dict[str, re.Pattern[str]],
    parse_text: Callable[[Log], None],
    is_json: Callable[[Source], bool],
    parse_json: Callable[[Log, Source], None],
) -> Format:
    """Return the format of a tool that prints a log, or the same results as JSON."""

    def read(source: Source, options: ReadOptions) -> Rows:
        log = Log(name, source)
        if is_json(source):
            parse_json(log, source)
        else:
            parse_text(log)
        return log.build()

    return Format(name, lambda source: is_json(source) or has_line(source, signatures), read)
