"""sysbench 0.4 to 1.1: the OLTP scripts and the built-in tests, summaries and per-interval lines."""

import re

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, Run, log_format
from results.formats.tools._logs import (
    COUNT,
    MEBIBYTES,
    VALUE,
    echoed_arguments,
    flags,
    latency,
    percentile,
    rate,
)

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
INTERVAL_THREADS = re.compile(rf"(?:thds|threads): {COUNT} ")
INTERVAL_LATENCY = re.compile(
    rf"\(ms,(?P<rank>[\d.]{{1,6}})%\): (?P<value>{VALUE})"
    rf"|response time: (?P<old_value>{VALUE})ms \((?P<old_rank>[\d.]{{1,6}})%\)"
)
LATENCY = re.compile(
    r"(?:(min|avg|max)|(?:approx\. )?([\d.]{1,6})(?:st|nd|rd|th)? percentile): (\S{1,40}?)(ms|s)?$"
)
LATENCY_HEADING = re.compile(r"Latency \(ms\):|per-request statistics:|response time:$")
TRANSFER = re.compile(r"Read \S+ Written \S+ Total transferred \S+ \((\S{1,40}?)([KMGT]?)b/sec\)")
TALLY = re.compile(rf"(read|write|other|transactions|total number of events): {COUNT}\b")
BANNER = re.compile(r"sysbench v?(\d[\w.-]{0,40})(?: \(using|: multi-threaded|$)")
SCRIPT = re.compile(r"oltp\w*|select_random_\w+|bulk_insert|tpcc|cpu|memory|fileio|threads|mutex")
SIZE = re.compile(r"([\d.]+)([KMGT]?)i?[Bb]?")

DIMENSIONS = {
    "threads": re.compile(rf"Number of threads: {COUNT}$"),
    "rate": re.compile(rf"Target transaction rate: {COUNT}/sec"),
    "max_prime": re.compile(rf"(?:Prime numbers limit|Maximum prime number checked in CPU test): {COUNT}$"),
    "block_size": re.compile(r"(?:Block size|block size:|Memory block size:) (\S+)$"),
    "mode": re.compile(
        r"(?:operation|Memory operations type): (\w+)$|Doing ((?:random|sequential) [\w/ ()]{1,30}) test$"
    ),
}
SETTINGS = {
    "file_size": re.compile(r"(\S+) total file size$"),
    "file_flags": re.compile(r"Extra file open flags: (.+)"),
    "io_mode": re.compile(r"Using (.{1,30}) I/O mode$"),
    "read_write_ratio": re.compile(r"Read/Write ratio for combined random IO test: (\S+)$"),
    "fsync_every": re.compile(rf"Periodic FSYNC enabled, calling fsync\(\) each {COUNT} requests"),
    "total_size": re.compile(r"(?:total size|Memory transfer size): (\S+)$"),
    "scope": re.compile(r"(?:scope|Memory scope type): (\w+)$"),
}
TESTS = {
    "cpu": re.compile(r"Prime numbers limit|Doing CPU performance|CPU speed:"),
    "memory": re.compile(r"Running memory speed test|Doing memory operations"),
    "fileio": re.compile(r"Extra file open flags|File operations:"),
    "threads": re.compile(r"Doing thread subsystem"),
    "mutex": re.compile(r"Doing mutex performance"),
}
# Flags that the log states anyway, differ between true repeats, change only the output, or hold credentials.
NOT_SETTING = re.compile(
    r"test|(?:num-)?threads|(?:tx-)?rate|cpu-max-prime|(?:memory|file)-(?:block-size|total-size|oper|test-mode)"
    r"|rand-seed|report-.*|histogram|percentile|verbosity|.*(?:user|pass|secret|token|key|conninfo).*"
)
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
        self.in_latency = self.in_checkpoint = False

    def read_line(self, line: int, text: str) -> None:
        if match := INTERVAL.match(text):
            self._interval(line, float(match[1]), match[2].replace(", ", " "))
        elif match := BANNER.match(text):
            self._heading("version", line).note_version(match[1])
        elif text.startswith("Running the test with following options"):
            self._apply_command(self._heading("options", line))
        elif (arguments := echoed_arguments(text, "sysbench")) is not None:
            if "run" in arguments and arguments not in self.commands[-1:]:
                self.commands.append(arguments)
        elif text.startswith("FATAL:"):
            run = self.log.current(line)
            (self.log.begin(line) if run.complete else run).failed = "sysbench reported a fatal error"
        elif self.in_checkpoint:
            self.in_checkpoint = not text.startswith("execution time")
        elif not self._parameter(line, text):
            self._summary(line, text)

    def _heading(self, name: str, line: int) -> Run:
        self.in_latency = self.in_checkpoint = False
        self.tallies = {}
        return self.log.heading(name, line)

    def _apply_command(self, run: Run) -> None:
        # Several commands in a row are a pasted script, and which one this is cannot be told.
        if len(self.commands) == 1:
            for argument in self.commands[0]:
                path = argument.removeprefix("--test=")
                if SCRIPT.fullmatch(path) or (path.endswith(".lua") and not path.startswith("-")):
                    run.dims["test"] = path.rpartition("/")[2].removesuffix(".lua")
            given = {name.replace("_", "-"): text for name, text in flags(self.commands[0]).items()}
            run.settings |= {name: text for name, text in given.items() if not NOT_SETTING.fullmatch(name)}
        self.commands = []

    def _parameter(self, line: int, text: str) -> bool:
        for name, pattern in DIMENSIONS.items():
            if match := pattern.match(text):
                run = self._heading(name, line)
                stated = match[match.lastindex or 0]
                run.dims[name] = _size(stated) if name == "block_size" else stated
                break
        for test, pattern in TESTS.items():
            if pattern.match(text):
                run = self.log.current(line)
                if not run.summaries:
                    run.dims["test"] = test
        for name, pattern in SETTINGS.items():
            if setting := pattern.match(text):
                self.log.current(line).settings[name] = setting[1]
        return match is not None

    def _interval(self, line: int, time: float, text: str) -> None:
        if text.startswith("Checkpoint report"):
            self.in_checkpoint = True
            self.log.warn("a checkpoint report is left out; the summary covers only the time after it", line)
            return
        values: dict[Metric, float | None] = {}
        for pattern, metrics in INTERVAL_FIELDS:
            if match := pattern.search(text):
                values |= self._numbers(metrics, match, line)
        if not values:
            return
        # With nothing completed sysbench prints a latency of 0, which would read as the best there is.
        stalled = values.get(TPS, values.get(EPS)) == 0 or not any(values.values())
        if match := INTERVAL_LATENCY.search(text):
            rank = percentile(match["rank"] or match["old_rank"])
            value = self.log.number(match["value"] or match["old_value"], line)
            if rank != "p0" and not (stalled and value == 0):
                values[latency(rank)] = value
        run = self.log.sample(time, values, line)
        if match := INTERVAL_THREADS.match(text):
            run.dims.setdefault("threads", match[1])

    def _summary(self, line: int, text: str) -> None:
        if (match := TALLY.match(text)) and not self.log.is_unfinished(line):
            self.tallies[match[1]] = int(match[2])
        if text.startswith("total number of events"):
            self._derive(self.log.current(line), line)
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
        self.tallies = {}


def _add_totals(values: dict[Metric, float | None]) -> None:
    """Add what other versions print, so that versions can be compared."""
    for total, parts in TOTALS.items():
        first, second = map(values.get, parts)
        if first is not None and second is not None:
            values.setdefault(total, round(first + second, 2))


def _has_rate(run: Run) -> bool:
    return any(metric.better == "higher" for row in run.summaries.values() for metric in row.values)


def _size(text: str) -> str:
    """Spell a size as 1.0 does: `16Kb` and `16K` in 0.4 are `16KiB`."""
    match = SIZE.fullmatch(text)
    return f"{match[1]}{match[2]}{'iB' if match[2] else 'B'}" if match else text


def _parse(log: Log) -> None:
    reader = _Reader(log)
    log.decimals = 2
    for line, text in log.lines():
        reader.read_line(line, text)
    for run in log.runs:
        for row in run.rows:
            _add_totals(row.values)


FORMAT = log_format("sysbench", SIGNATURES, _parse)
