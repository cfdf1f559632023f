"""RocksDB's db_bench: a line per benchmark, its latency histograms, and threads' interval lines."""

import re
from collections import Counter
from dataclasses import dataclass, field

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import (
    COUNT,
    VALUE,
    echoed_arguments,
    flags,
    latency,
    percentile,
    rate,
)
from results.formats.tools._runs import Row, Run
from results.formats.tools._samples import Samples

OPS, THREAD_OPS = rate("ops_sec"), rate("thread_ops_sec")
MICROSECONDS = Metric("usec_op", "us", "lower")
FIELDS = {
    OPS: re.compile(rf"^ {VALUE} ops/sec"),
    rate("mb_sec", "MiB/s"): re.compile(rf"; {VALUE} MB/s"),
    Metric("elapsed", "s"): re.compile(rf"ops/sec {VALUE} seconds"),
}
# Progress goes to stderr, and can be left in front of a result.
RESULT = re.compile(rf"(?:\.\.\. finished \d+ ops ?)*(\w+) ?: {VALUE} micros/op(.*)")
RESULT_START = re.compile(r"[a-z]\w* :")
FOUND = re.compile(rf"\({COUNT} of {COUNT} found\)")
INTERVAL = re.compile(
    rf"(?:\S+ )?\.\.\. thread {COUNT}: \(\d+,\d+\) ops and \(([^,]{{1,40}}),\S+ ops/second"
    r" in \([\d.]+,(\d{1,9}\.\d{1,9})\) seconds"
)
HISTOGRAM = re.compile(r"Microseconds per ([a-z]{1,20}):$")
HISTOGRAM_LINES = ("Count: ", "Min: ", "Percentiles: ")
STATISTIC = re.compile(rf"\b(Average|Max|P\d{{1,2}}(?:\.\d{{1,4}})?): {VALUE}")
STATISTIC_NAMES = {"Average": "avg", "Max": "max"}
WARM_UP = re.compile(rf"Warming up benchmark by running {COUNT} times")
HEADER = re.compile(
    r"(?:RocksDB|LevelDB): version (?P<version>\S+)|Date: (?P<date>.+)|Keys: (?P<key_size>\d+) bytes"
    r"|Values: (?P<value_size>\d+) bytes|Entries: (?P<entries>\d+)$"
    r"|CPU: \d+ \* (?P<cpu>.+)|CPUCache: (?P<cpu_cache>.+)"
    r"|Compression: (?P<compression>\S+)$|Memtablerep: (?P<memtable>\S+)$"
)
HEADER_DIMENSIONS = ("key_size", "value_size", "entries")
# Flags that are dimensions already, differ between true repeats, or may hold credentials.
NOT_SETTING = re.compile(
    r"benchmarks|threads|num|key_size|value_size|seed|db|wal_dir|report_file|.*(?:_uri|password|secret|token)"
)
SIGNATURES = {" micros/op": RESULT, "ops/second in": INTERVAL}


@dataclass
class _Invocation:
    """One start of db_bench, which runs a list of benchmarks."""

    command: dict[str, str] | None = None
    ambiguous: bool = False
    header: dict[str, str] = field(default_factory=dict)
    visits: Counter[str] = field(default_factory=Counter)
    previous_test: str | None = None

    def describe(self, run: Run, test: str) -> None:
        run.dims["test"] = test
        if self.command is not None and not self.ambiguous:
            threads = self.command.get("threads", "" if "flagfile" in self.command else "1")
            if threads.isdigit():
                run.dims["threads"] = threads
            run.settings |= {
                name: text for name, text in self.command.items() if not NOT_SETTING.fullmatch(name)
            }
        for name, text in self.header.items():
            if name == "version":
                run.note_version(text)
            elif name.startswith("cpu"):
                run.facts[name] = text
            elif name == "date":
                run.notes[name] = text
            else:
                (run.dims if name in HEADER_DIMENSIONS else run.settings)[name] = text
        # `readrandom,compact,readrandom` measures two states of the database, not one twice.
        run.known_repeat = test == self.previous_test and bool(self.header)
        self.visits[test] += test != self.previous_test
        self.previous_test = test
        if self.header:
            run.settings["pass"] = str(self.visits[test])


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.invocation = _Invocation()
        self.samples: list[Samples] = []
        self.warm_ups_left = 0
        self.result: Row | None = None
        self.histogram: str | None = None

    def read_line(self, line: int, text: str) -> None:
        if match := RESULT.match(text):
            self._result(line, match)
        elif match := INTERVAL.match(text):
            stretch = self.log.stretch()
            threads: list[str | None] = [f"{each:.0f}" for each in stretch.digits(match, 1).tolist()]
            times, values = stretch.digits(match, 3), {THREAD_OPS: stretch.numbers(match, 2)}
            self.samples.append(Samples(stretch.lines, times, values, {"thread": threads}))
        elif match := HISTOGRAM.match(text):
            self.histogram = "latency" if match[1] == "op" else f"{match[1]}_latency"
        elif text.startswith(HISTOGRAM_LINES):
            self._statistics(line, text)
        elif match := WARM_UP.match(text):
            self.warm_ups_left = int(match[1])
        elif (match := HEADER.match(text)) and match.lastgroup:
            if match.lastgroup in self.invocation.header or self.invocation.visits:
                self._start(None)
            self.invocation.header[match.lastgroup] = match[match.lastgroup]
        elif (arguments := echoed_arguments(text, "db_bench")) is not None:
            self._command(flags(arguments))
        elif " micros/op" in text or (self.log.is_unfinished(line) and RESULT_START.match(text)):
            self.result = None  # or it would be given the histogram that follows
            self.log.pass_over(line)
        elif text.startswith(("---", "**")):
            self.histogram = None  # the histograms among the statistics are of file reads

    def keep_unnamed_samples(self) -> None:
        """Make a run of interval lines whose benchmark never reported its name."""
        if self.samples:
            run = self.log.begin(int(self.samples[0].lines[0]))
            run.samples, self.samples = self.samples, []

    def _command(self, given: dict[str, str]) -> None:
        before = self.invocation
        self._start(given)
        if before.command is not None and not (before.header or before.visits):
            # Several commands in a row are a pasted script, and which one ran next cannot be told.
            self.invocation.ambiguous = before.ambiguous or given != before.command

    def _start(self, command: dict[str, str] | None) -> None:
        self.keep_unnamed_samples()
        self.invocation = _Invocation(command)
        self.warm_ups_left = 0
        self.result = None

    def _result(self, line: int, match: re.Match[str]) -> None:
        samples, self.samples = self.samples, []
        self.result = self.histogram = None
        if self.warm_ups_left:
            self.warm_ups_left -= 1
            self.log.warn("a warm-up run is left out", line)
            return
        run = self.log.begin(line)
        self.invocation.describe(run, match[1])
        run.samples = samples
        run.complete = ";" in match[3]
        self.result = run.summary(line)
        self.result.values[MICROSECONDS] = self.log.number(match[2], line)
        for metric, pattern in FIELDS.items():
            if found := pattern.search(match[3]):
                self.result.values[metric] = self.log.number(found[1], line)
        if (found := FOUND.search(match[3])) and int(found[2]):
            self.result.values[Metric("found", "%")] = 100 * int(found[1]) / int(found[2])

    def _statistics(self, line: int, text: str) -> None:
        self.log.decimals = 2 if text.startswith("Percentiles") else None
        if self.result and self.histogram:
            for label, number in STATISTIC.findall(text):
                name = STATISTIC_NAMES.get(label) or percentile(label[1:])
                self.result.values[latency(name, "us", self.histogram)] = self.log.number(number, line)
        if text.startswith("Percentiles"):
            self.histogram = None


def _parse(log: Log) -> None:
    reader = _Reader(log)
    for line, text in log.lines():
        reader.read_line(line, text)
    reader.keep_unnamed_samples()


FORMAT = log_format("db_bench", SIGNATURES, _parse, interval=INTERVAL)
