"""Locust's stats_history.csv: current figures every second, and the run's totals so far."""

from collections import defaultdict

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import Record, header_with
from results.formats.tools._locust import part_of, percentile_of
from results.formats.tools._log_runs import Log
from results.formats.tools._request_logs import CUT
from results.formats.tools._requests import MEDIAN, REQUESTS, RPS, Part, add_parts, log_records, prefixed
from results.formats.tools._samples import Sample, in_columns

USERS = Metric("users")
HEADER = header_with("Timestamp", "User Count", "Name", "Requests/s", "Failures/s")


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log("locust-history", source)
    totals: dict[str | None, Part] = {}
    samples = defaultdict[str | None, list[Sample]](list)
    start = end = 0.0  # the file goes on before the users start, and after the last request
    last = 0
    for record in log_records(log, source, HEADER):
        names = {name.lower(): name for name in record.header}
        time, users = (
            record.number(names[key]) if key in names else None for key in ("timestamp", "user count")
        )
        part, last = part_of(record), record.line
        grown = _requests(part) - _requests(totals.get(part.test))
        if grown < 0:
            log.warn("the totals start again here, so only what follows is read", record.line)
            totals, samples = {}, defaultdict(list)
        if not totals or not (users or _requests(part)):
            start = time or 0
        if grown > 0:
            end = time or 0
        ranks = _percentiles(record)
        if users and time:
            # The percentiles are zeros until their window of ten seconds has filled.
            current = {RPS: part.values.get(RPS), **(ranks if any(ranks.values()) else {}), USERS: users}
            samples[part.test].append((record.line, time - start, current))
        for metric in ranks.keys() - {MEDIAN}:
            part.values.pop(metric, None)
        totals[part.test] = part
    for part in totals.values():
        part.values[RPS] = _requests(part) / (end - start) if end > start else None
    is_cut = source.lines[-1].strip() and not log.is_unfinished(last)
    for run in add_parts(
        log, sorted(totals.values(), key=lambda part: part.test is None), CUT if is_cut else None
    ):
        run.samples = in_columns(samples[run.dims.get("test")])
        for each in run.samples if not run.dims and len(totals) > 1 else ():
            each.values = prefixed("total_", each.values)
    return log.build()


def _requests(part: Part | None) -> float:
    return (part and part.values.get(REQUESTS)) or 0


def _percentiles(record: Record) -> dict[Metric, float | None]:
    return {metric: record.number(name) for name in record.header if (metric := percentile_of(name))}


FORMAT = Format("locust-history", lambda source: bool(HEADER.search(source.head)), _read)
