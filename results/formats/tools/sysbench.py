"""sysbench 0.4 to 1.1: the OLTP scripts and the built-in tests, summaries and per-interval lines."""

import re
from itertools import product
from math import nan
from typing import Any

import numpy as np

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import (
    COUNT,
    MEBIBYTES,
    VALUE,
    echoed_arguments,
    latency,
    percentile,
    rate,
)
from results.formats.tools._runs import Row, Run
from results.formats.tools._samples import Samples
from results.formats.tools._sysbench_parameters import apply_command, read_parameter

TPS, QPS, EPS = rate("tps"), rate("qps"), rate("eps")
READ_WRITE_QPS, OTHER_QPS = rate("read_write_qps"), rate("other_qps")
READ_QPS, WRITE_QPS = rate("read_qps"), rate("write_qps")
OPS, IOPS = rate("ops_sec"), rate("iops")
READ_IOPS, WRITE_IOPS, FSYNCS = rate("read_iops"), rate("write_iops"), rate("fsyncs_sec")
# Before 1.0 sysbench wrote MB and Mb for 2**20 bytes.
BANDWIDTH = rate("bandwidth", "MiB/s")
READ_BANDWIDTH, WRITE_BANDWIDTH = rate("read_bandwidth", "MiB/s"), rate("write_bandwidth", "MiB/s")
ERRORS, RECONNECTS = Metric("errors_sec", "1/s", "lower"), Metric("reconnects_sec", "1/s", "lower")
ELAPSED = Metric("elapsed", "s")

TOTALS = {
    QPS: (READ_WRITE_QPS, OTHER_QPS),
    READ_WRITE_QPS: (READ_QPS, WRITE_QPS),
    IOPS: (READ_IOPS, WRITE_IOPS),
    BANDWIDTH: (READ_BANDWIDTH, WRITE_BANDWIDTH),
}
LAST_BUCKET = 100_000  # ms
MILLISECONDS = {"s": 1000, "ms": 1, None: 1}
PER_SECOND = rf"\d+ \( ?{VALUE} per sec\.\)"

SUMMARY_LINES = [
    (re.compile(rf"transactions: {PER_SECOND}"), [TPS]),
    (re.compile(rf"queries: {PER_SECOND}"), [QPS]),
    (re.compile(rf"read/write requests: {PER_SECOND}"), [READ_WRITE_QPS]),
    (re.compile(rf"other operations: {PER_SECOND}"), [OTHER_QPS]),
    (re.compile(rf"(?:ignored errors|deadlocks): {PER_SECOND}"), [ERRORS]),
    (re.compile(rf"reconnects: {PER_SECOND}"), [RECONNECTS]),
    (re.compile(rf"(?:events per second|events/s \(eps\)): {VALUE}$"), [EPS]),
    (
        re.compile(rf"(?:Total operations|Operations performed): \d+ \( ?{VALUE} (?:per second|ops/sec)\)"),
        [OPS],
    ),
    (re.compile(rf"\S+ Mi?B transferred \({VALUE} Mi?B/sec\)"), [BANDWIDTH]),
    (re.compile(rf"reads/s: {VALUE}$"), [READ_IOPS]),
    (re.compile(rf"writes/s: {VALUE}$"), [WRITE_IOPS]),
    (re.compile(rf"(?:fsyncs/s: |fsync: IOPS=){VALUE}$"), [FSYNCS]),
    (re.compile(rf"read, MiB/s: {VALUE}$"), [READ_BANDWIDTH]),
    (re.compile(rf"written, MiB/s: {VALUE}$"), [WRITE_BANDWIDTH]),
    (re.compile(rf"read: IOPS={VALUE} {VALUE} MiB/s"), [READ_IOPS, READ_BANDWIDTH]),
    (re.compile(rf"write: IOPS={VALUE} {VALUE} MiB/s"), [WRITE_IOPS, WRITE_BANDWIDTH]),
    (re.compile(rf"{VALUE} Requests/sec executed"), [IOPS]),
    (re.compile(rf"(?:total time|time elapsed): {VALUE}s$"), [ELAPSED]),
]
INTERVAL_FIELDS = [
    (re.compile(rf"\btps: {VALUE} "), [TPS]),
    (re.compile(rf"\bqps: {VALUE} "), [QPS]),
    (re.compile(rf"\beps: {VALUE} "), [EPS]),
    (re.compile(r"\(r/w/o: ([^/ ]{1,40})/([^/ ]{1,40})/([^) ]{1,40})\)"), [READ_QPS, WRITE_QPS, OTHER_QPS]),
    (re.compile(rf"\breads(?:/s)?: {VALUE} writes(?:/s)?: {VALUE} "), [READ_QPS, WRITE_QPS]),
    (re.compile(rf"\breads: {VALUE} Mi?B/s writes: {VALUE} Mi?B/s"), [READ_BANDWIDTH, WRITE_BANDWIDTH]),
    (re.compile(rf"\bfsyncs: {VALUE}/s"), [FSYNCS]),
    (re.compile(rf"^{VALUE} Mi?B/sec"), [BANDWIDTH]),
    (re.compile(rf"\b(?:err/s|errors):? {VALUE} "), [ERRORS]),
    (re.compile(rf"\b(?:reconn/s|reconnects): {VALUE}$"), [RECONNECTS]),
]
INTERVAL = re.compile(r"\[ ?(\d{1,9}(?:\.\d{1,6})?)s ?\] (.*)")
# The shape of what follows each interval line under `--rate`.
QUEUE = re.compile(r"[^\[]{0,100}\[ ?0s ?\] queue length: 0, concurrency: 0 ?$")
INTERVAL_THREADS = re.compile(rf"(?:thds|threads): {COUNT} ")
INTERVAL_LATENCY = re.compile(
    rf"\(ms,(?P<rank>[\d.]{{1,6}})%\): (?P<value>{VALUE})"
    rf"|response time: (?P<old_value>{VALUE})ms \((?P<old_rank>[\d.]{{1,6}})%\)"
)
LATENCY = re.compile(
    r"(?:(min|avg|max)|(?:approx\. )?([\d.]{1,6})(?:st|nd|rd|th)? percentile): (\S{1,40}?)(ms|s)?$"
)
LATENCY_HEADING = re.compile(r"Latency \(ms\):|per-request statistics:|response time:$")
BUCKET = re.compile(rf"(\d{{1,9}}\.\d{{3}}) \|\** {COUNT}$")
TRANSFER = re.compile(r"Read \S+ Written \S+ Total transferred \S+ \((\S{1,40}?)([KMGT]?)b/sec\)")
TALLY = re.compile(rf"(read|write|other|transactions|total number of events): {COUNT}\b")
BANNER = re.compile(r"sysbench v?(\d[\w.-]{0,40})(?: \(using(?: (.{1,60})\))?|: multi-threaded|$)")
SIGNATURES = {
    "following options": re.compile(r"Running the test with following options:$"),
    "total number of events": re.compile(r"total number of events: \d+$"),
    " per sec.)": re.compile(rf"(?:transactions|queries): {PER_SECOND}"),
    "] th": re.compile(r"\[ ?\d+s ?\] (?:thds|threads): \d+,? [te]ps: "),
}


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.commands: list[list[str]] = []
        self.tallies: dict[str, int] = {}
        self.buckets: list[Row] = []  # of `--histogram`, which comes before the summary
        self.in_latency = self.in_checkpoint = False

    def read_line(self, line: int, text: str) -> None:
        if match := INTERVAL.match(text):
            self._interval(line, match)
        elif match := BANNER.match(text):
            run = self._heading("version", line)
            run.note_version(match[1])
            run.facts |= {"runtime": match[2]} if match[2] else {}
        elif text.startswith("Running the test with following options"):
            apply_command(self._heading("options", line), self.commands)
            self.commands = []
        elif (arguments := echoed_arguments(text, "sysbench")) is not None:
            if "run" in arguments and arguments not in self.commands[-1:]:
                self.commands.append(arguments)
        elif text.startswith("FATAL:"):
            run = self.log.current(line)
            (self.log.begin(line) if run.complete else run).failed = "sysbench reported a fatal error"
        elif self.in_checkpoint:
            self.in_checkpoint = not text.startswith("execution time")
        elif not read_parameter(self.log, self._heading, line, text):
            self._summary(line, text)

    def _heading(self, name: str, line: int) -> Run:
        self.in_latency = self.in_checkpoint = False
        self.tallies, self.buckets = {}, []
        return self.log.heading(name, line)

    def _interval(self, line: int, interval: re.Match[str]) -> None:
        text = interval[2].replace(", ", " ")
        if text.startswith("Checkpoint report"):
            self.in_checkpoint = True
            self.log.warn("a checkpoint report is left out; the summary covers only the time after it", line)
            return
        stretch = self.log.stretch()
        fields = [(metrics, match) for pattern, metrics in INTERVAL_FIELDS if (match := pattern.search(text))]
        if not fields:
            return
        timed = INTERVAL_LATENCY.search(text)
        age = "" if timed and timed["rank"] else "old_"
        if timed:
            stretch.end_at_change(timed, f"{age}rank")
        times = stretch.rising(stretch.digits(interval, 1))
        values = {
            metric: stretch.numbers(match, group)
            for metrics, match in fields
            for group, metric in enumerate(metrics, 1)
        }
        if timed:
            # With nothing completed sysbench prints a latency of 0, which would read as the best there is.
            stalled = (values.get(TPS, values.get(EPS)) == 0) | ~(np.array([*values.values()]) > 0).any(0)
            rank, took = percentile(timed[f"{age}rank"]), stretch.numbers(timed, f"{age}value")
            if rank != "p0":
                values[latency(rank)] = np.where(stalled & (took == 0), nan, took)
        run = self.log.sample(Samples(stretch.lines, times, values))
        if match := INTERVAL_THREADS.match(text):
            run.dims.setdefault("threads", match[1])

    def _summary(self, line: int, text: str) -> None:
        if (match := TALLY.match(text)) and not self.log.is_unfinished(line):
            self.tallies[match[1]] = int(match[2])
        if text.startswith("total number of events"):
            self._derive(self.log.current(line), line)
        elif match := BUCKET.match(text):
            self.buckets.append(Row(line, {"latency_ms": match[1]}, {Metric("count"): float(match[2])}))
        elif LATENCY_HEADING.match(text):
            self.in_latency = True
            self.log.decimals = 2 if text.startswith("Latency") else None  # before 1.0 a unit follows
        elif self.in_latency and (match := LATENCY.match(text)):
            value = self.log.number(match[3], line, MILLISECONDS[match[4]])
            self.log.put({latency(match[1] or percentile(match[2])): value}, line)
        elif self.in_latency and text.startswith(("sum:", "Threads fairness")):
            self.in_latency = False
            self.log.current(line).complete = True
        elif match := TRANSFER.match(text):
            self.log.put({BANDWIDTH: self.log.number(match[1], line, MEBIBYTES[match[2]])}, line)
        else:
            self._rate(line, text)

    def _rate(self, line: int, text: str) -> None:
        for pattern, metrics in SUMMARY_LINES:
            if match := pattern.match(text):
                # 1.1 follows a test's own rate with a general `events/s`, which says the same again.
                if not (text.startswith("events/s") and _has_rate(self.log.current(line))):
                    self.log.put(self._numbers(metrics, match, line), line)
                return

    def _numbers(self, metrics: list[Metric], match: re.Match[str], line: int) -> dict[Metric, float | None]:
        return {
            metric: self.log.number(text, line) for metric, text in zip(metrics, match.groups(), strict=True)
        }

    def _derive(self, run: Run, line: int) -> None:
        """Add what follows from the counts, once the last has been read."""
        values = run.summary(line).values
        events, elapsed = self.tallies.get("total number of events"), values.get(ELAPSED)
        if events is not None and elapsed and not _has_rate(run):
            values[EPS] = events / elapsed
        # The log does not name its script, but the mix of queries tells most scripts apart.
        if transactions := self.tallies.get("transactions"):
            mix = [round(self.tallies.get(kind, 0) / transactions) for kind in ("read", "write")]
            run.settings["reads/writes"] = f"{mix[0]}/{mix[1]}"
        for bucket in self.buckets:
            run.summary(bucket.line, **bucket.dims).values = bucket.values
        self.tallies, self.buckets = {}, []


def _add_totals(values: dict[Metric, Any]) -> None:
    """Add what other versions print, so that versions can be compared."""
    for total, parts in TOTALS.items():
        first, second = map(values.get, parts)
        if first is not None and second is not None and total not in values:
            values[total] = np.round(first + second, 2)


def _drop_placeholders(log: Log, run: Run, row: Row | Samples) -> None:
    """Drop percentiles that only say that the histogram was empty, or that it ended too soon."""
    ends = (LAST_BUCKET, 0) if TPS in row.values or run.get(latency("min")) else (LAST_BUCKET,)
    for metric, end in product([each for each in row.values if each.name.startswith("latency_p")], ends):
        if isinstance(row, Samples):
            is_end = row.values[metric] == end
            row.values[metric][is_end], lines = nan, row.lines[is_end].tolist()
        elif lines := [row.line] if row.values[metric] == end else []:
            row.values[metric] = None
        for line in lines:
            log.warn(f"a percentile of {end} ms is only an end of sysbench's scale; taken as missing", line)


def _has_rate(run: Run) -> bool:
    return any(metric.better == "higher" for row in run.summaries.values() for metric in row.values)


def _parse(log: Log) -> None:
    reader = _Reader(log)
    log.decimals = 2
    for line, text in log.lines(QUEUE):
        reader.read_line(line, text)
    for run in log.runs:
        for row in run.rows:
            _add_totals(row.values)
            _drop_placeholders(log, run, row)


FORMAT = log_format("sysbench", SIGNATURES, _parse, interval=INTERVAL, noise=QUEUE)
