"""ApacheBench's report."""

import re

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import VALUE, latency
from results.formats.tools._requests import AVG, MAX, MIN, RECEIVED, REQUESTS, RPS, STDDEV, judged
from results.formats.tools._runs import Run

FAILED, OTHER_LENGTH, NON_2XX = COUNTS = [Metric(name) for name in ("failed", "length", "non_2xx")]

HEADING = re.compile(r"Document Path: (?P<test>\S+)$|Concurrency Level: (?P<connections>\d+)$")
RATE = re.compile(rf"Requests per second: {VALUE} \[#/sec\]")
# Each group is the number of the next metric.
LINES = {
    RATE.pattern: [RPS],
    rf"Complete requests: {VALUE}$": [REQUESTS],
    rf"Failed requests: {VALUE}$": [FAILED],
    rf"\(Connect: .{{1,80}}?Length: {VALUE},": [OTHER_LENGTH],
    rf"Non-2xx responses: {VALUE}$": [NON_2XX],
    rf"Time per request: {VALUE} \[ms\] \(mean\)": [AVG],
    rf"Transfer rate: {VALUE} \[Kbytes/sec\] received": [RECEIVED],
    # Whole milliseconds, and often none: too coarse to judge.
    rf"Connect: \S+ {VALUE} \S": [Metric("connect_avg", "ms")],
    rf"Waiting: \S+ {VALUE} \S": [Metric("waiting_avg", "ms")],
    rf"Total: {VALUE} \S+ {VALUE} \S+ \S+$": [MIN, STDDEV],
    **{f"{rank}% {VALUE}$": [latency(f"p{rank}")] for rank in (50, 66, 75, 80, 90, 95, 98, 99)},
    rf"100% {VALUE} \(longest": [MAX],
}
START = re.compile(r"This is ApacheBench, Version ([\d.]+)")
SERVER = re.compile(rf"Server (Software|Hostname|Port): {VALUE}")
ABORTED = re.compile(r"apr_\w+: .{1,200}|Test aborted after \d+ failures")


def _parse(log: Log) -> None:
    for line, text in log.lines():
        if match := START.match(text):
            log.heading("start", line).facts["version"] = match[1]
        elif match := SERVER.match(text):
            log.heading(match[1], line).settings[f"server_{match[1].lower()}"] = match[2]
        elif match := ABORTED.search(text):
            log.current(line).failed = match[0]
        elif (match := HEADING.match(text)) and (name := match.lastgroup):
            log.heading(name, line).dims[name] = match[name]
        for pattern, metrics in LINES.items():
            if match := re.match(pattern, text):
                numbers = [log.number(cell, line) for cell in match.groups()]
                log.put(dict(zip(metrics, numbers, strict=True)), line).complete |= RECEIVED in metrics
    for run in log.runs:
        _judge(log, run)


def _judge(log: Log, run: Run) -> None:
    """Count the errors. For ab, a length that differs from the first is one too, as in any dynamic page."""
    row = run.summary(run.line)
    failed, other_length, non_2xx = (row.values.pop(metric, 0) or 0 for metric in COUNTS)
    if other_length:
        log.warn(
            f"{other_length:.0f} responses differ in length from the first; they are not taken as errors",
            run.line,
        )
    if RPS in row.values:
        row.values = judged(
            log, run, row.values, min(failed - other_length + non_2xx, row.values.get(REQUESTS) or 0)
        )


FORMAT = log_format("ab", {"ApacheBench": START, "Requests per second:": RATE}, _parse)
