"""ApacheBench's report."""

import re

from results.formats.rows import Metric
from results.formats.tools._declared import Line, read_line
from results.formats.tools._log_runs import Log, Run, log_format
from results.formats.tools._logs import VALUE, latency
from results.formats.tools._requests import AVG, MAX, MIN, RECEIVED, REQUESTS, RPS, STDDEV, judged

FAILED, OTHER_LENGTH, NON_2XX = COUNTS = [Metric(name) for name in ("failed", "length", "non_2xx")]

RATE = Line(r"Requests per second: # \[\#/sec\]", RPS)
LINES = [
    Line(r"Document Path: (?P<test>\S+)$"),
    Line(r"Concurrency Level: (?P<connections>\d+)$"),
    Line("Complete requests: #$", REQUESTS),
    Line("Failed requests: #$", FAILED),
    Line(r"\(Connect: .{1,80}?Length: #,", OTHER_LENGTH),
    Line("Non-2xx responses: #$", NON_2XX),
    RATE,
    Line(r"Time per request: # \[ms\] \(mean\)", AVG),
    Line(r"Transfer rate: # \[Kbytes/sec\] received", RECEIVED, is_last=True),
    # Whole milliseconds, and often none: too coarse to judge.
    *(Line(rf"{phase}: \S+ # \S", Metric(f"{phase.lower()}_avg", "ms")) for phase in ("Connect", "Waiting")),
    Line(r"Total: # \S+ # \S+ \S+$", MIN, STDDEV),
    *(Line(f"{rank}% #$", latency(f"p{rank}")) for rank in (50, 66, 75, 80, 90, 95, 98, 99)),
    Line(r"100% # \(longest", MAX),
]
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
        else:
            read_line(log, LINES, text, line)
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


FORMAT = log_format("ab", {"ApacheBench": START, "Requests per second:": RATE.pattern}, _parse)
