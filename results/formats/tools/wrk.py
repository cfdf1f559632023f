"""wrk and wrk2."""

import re

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import (
    COUNT,
    MEBIBYTES,
    VALUE,
    latency,
    percentile,
    rate,
)
from results.formats.tools._runs import Run

REQUESTS = Metric("requests")
BAD_RESPONSES = Metric("error_responses", None, "lower")
SOCKET_ERRORS, TIMEOUTS = Metric("socket_errors", None, "lower"), Metric("timeouts", None, "lower")
TIMES = {"us": ("us", 1), "ms": ("ms", 1), "s": ("s", 1), "m": ("s", 60), "h": ("s", 3600)}
MULTIPLES = {"": 1, "k": 1e3, "M": 1e6, "G": 1e9}

TIME = re.compile(r"(.*?)(us|ms|s|m|h)")
# A URL's credentials are no part of the workload, and must not reach a report.
START = re.compile(r"Running (\S+) test @ (?:\w+://)?(?:[^/ ]{0,300}@)?([^/? ]{1,300})(\S*)")
LOAD = re.compile(rf"{COUNT} threads and {COUNT} connections$")
LATENCY = re.compile(rf"Latency {VALUE} {VALUE} {VALUE} \S+%$")
THREAD_RATE = re.compile(r"Req/Sec (\S{1,40}?)([kMG]?) \S+ \S+ \S+%$")
PERCENTILE = re.compile(rf"(\d{{1,3}}(?:\.\d{{1,6}})?)% {VALUE}$")
TOTAL = re.compile(rf"{COUNT} requests in \S+, \S+ read$")
ERRORS = re.compile(rf"Socket errors: connect {COUNT}, read {COUNT}, write {COUNT}, timeout {COUNT}$")
NON_2XX = re.compile(rf"Non-2xx or 3xx responses: {VALUE}$")
RATE = re.compile(rf"Requests/sec: {VALUE}$")
TRANSFER = re.compile(r"Transfer/sec: (\S{1,40}?)([KMGT]?)B$")
SIGNATURES = {" threads and ": LOAD, " requests in ": TOTAL}


def _parse(log: Log) -> None:
    distribution: str | None = None
    for line, text in log.lines():
        if text.startswith("Latency Distribution"):
            # With -U, wrk2 adds latencies that leave out the wait for a connection to come free.
            distribution = "uncorrected_latency" if "Uncorrected" in text else "latency"
        elif distribution and (match := PERCENTILE.match(text)):
            if not log.is_unfinished(line):  # `4.67ms` cut short would read as minutes
                _put_time(log, percentile(match[1]), match[2], line, distribution)
        else:
            distribution = None
            _read_line(log, text, line)
    for run in log.runs:
        _judge(log, run)


def _read_line(log: Log, text: str, line: int) -> None:
    if match := START.match(text):
        run = log.heading("start", line)
        run.dims["test"] = match[3] or "/"
        run.notes["host"] = match[2]
        run.settings |= {"duration": match[1], "host": match[2]}
    elif match := LOAD.match(text):
        log.heading("load", line).dims |= {"threads": match[1], "connections": match[2]}
    elif match := LATENCY.match(text):
        if log.current(line).summaries:
            log.begin(line)
        for statistic, cell in zip(("avg", "stddev", "max"), match.groups(), strict=True):
            _put_time(log, statistic, cell, line)
    elif match := THREAD_RATE.match(text):
        log.put({rate("thread_rps"): log.number(match[1], line, MULTIPLES[match[2]])}, line)
    elif match := TOTAL.match(text):
        log.put({REQUESTS: float(match[1])}, line)
    elif match := ERRORS.match(text):
        *errors, timeouts = map(float, match.groups())
        log.put({SOCKET_ERRORS: sum(errors), TIMEOUTS: timeouts}, line)
    elif match := NON_2XX.match(text):
        log.put({BAD_RESPONSES: log.number(match[1], line)}, line)
    elif match := RATE.match(text):
        log.put({rate("rps"): log.number(match[1], line)}, line).complete = True
    elif match := TRANSFER.match(text):
        log.put({rate("bandwidth", "MiB/s"): log.number(match[1], line, MEBIBYTES[match[2]])}, line)


def _put_time(log: Log, statistic: str, cell: str, line: int, of: str = "latency") -> None:
    if match := TIME.fullmatch(cell):
        unit, scale = TIMES[match[2]]
        log.put({latency(statistic, unit, of): log.number(match[1], line, scale)}, line)
    else:
        log.warn(f"`{cell}` is not a time; taken as missing", line)


def _judge(log: Log, run: Run) -> None:
    """Judge a run by its errors and late replies, which the throughput counts."""
    row, requests = run.summary(run.line), run.get(REQUESTS)
    if run.get(latency("max", "us")) == 0:  # no reply came in time, and a late one is not timed
        row.values = {metric: value for metric, value in row.values.items() if "latency" not in metric.name}
    if requests is None:
        return
    if run.complete:
        row.values = {rate("rps"): None} | row.values  # the whole run's rate goes before one thread's
        for metric in (BAD_RESPONSES, SOCKET_ERRORS, TIMEOUTS):
            row.values.setdefault(metric, 0)  # wrk prints these only when there are some
    bad, late = run.get(BAD_RESPONSES) or 0, run.get(TIMEOUTS) or 0
    if requests == 0:
        run.failed = "no request was answered"
    what = "were errors or timed out" if bad and late else "timed out" if late else "were errors"
    log.judge_requests(run, min(bad + late, requests), requests, f"responses {what}")


FORMAT = log_format("wrk", SIGNATURES, _parse, START.pattern)
