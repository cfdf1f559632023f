"""redis-benchmark and valkey-benchmark: `--csv`, `-q` and the plain report."""

import re

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._benchmarks import Result, build_rows
from results.formats.tools._csv_records import own_header, records
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import (
    COUNT,
    VALUE,
    clean,
    clean_lines,
    echoed_arguments,
    flags,
    has_line,
    latency,
    percentile,
    rate,
    stops_after_opening,
)
from results.formats.tools._runs import Run
from results.formats.tools._skips import Skips

RPS = rate("rps")
STATISTICS = ("avg", "min", "p50", "p95", "p99", "max")
CSV_METRICS = [RPS, *map(latency, STATISTICS)]
SET_UP = "(needed to benchmark LRANGE)"
SET_UP_LEFT_OUT = "the LPUSH that only fills the list for LRANGE is left out"
PROGRAMS = ("redis-benchmark", "valkey-benchmark")
FLAG_DIMENSIONS = {"c": "clients", "d": "payload", "P": "pipeline"}
FLAG_SETTINGS = ("n", "r", "k", "h", "p", "threads")
LINES_SAMPLED = 40

CSV_COLUMNS = ["test", "rps", *(f"{name}_latency_ms" for name in STATISTICS)]
CSV_HEADER = ",".join(CSV_COLUMNS)
RESAVED_HEADER = own_header(*CSV_COLUMNS)
CSV_ROW = re.compile(r'"(.+?)"((?:,"[^",]{0,40}"){7}|,"[^",]{0,40}")')
CSV_RATE = re.compile(r"\d{1,20}\.\d\d|inf")
OLD_CSV_ROW = re.compile(
    r'"(?:PING\w*|[MH]?SET|GET|INCR|[LR]PUSH|[LRS]POP|[SZX]ADD|ZPOPMIN|LRANGE\w*)(?: [^"]*)?","\d+\.\d\d"',
    re.IGNORECASE,
)
NOISE = re.compile(r"WARN|ERROR|```|.*(?:redis|valkey)-benchmark ")
QUIET = re.compile(rf"(.{{1,500}}): {VALUE} requests per second(?:, p50={VALUE} msec)?$")
QUIET_START = re.compile(r"[A-Z][^:]{1,80}: (?:rps=)?\d")
PROGRESS = re.compile(r".*\(overall: [^)]{1,20}\) ?")
TITLE = re.compile(r"====== (.+) ======$")
THROUGHPUT = re.compile(rf"(throughput summary: )?{VALUE} requests per second$")
PARAMETERS = {
    "clients": re.compile(rf"{COUNT} parallel clients$"),
    "payload": re.compile(rf"{COUNT} bytes payload$"),
}
SETTING = re.compile(r'(keep alive|multi-thread|threads|cluster mode|host configuration "\w+"): ?(.*)')
STATISTIC = re.compile(r"avg|min|max|p[\d.]{1,6}")
OPENING = r"====== .{1,500} ======\n|[A-Z_]{3,20}: rps="
SIGNATURES = {
    "requests completed in": re.compile(r"\d+ requests completed in [\d.]+ seconds$"),
    " requests per second": re.compile(
        r"(?:[A-Z][A-Z_\d]+(?: \([\w ]+\))?|(?i:[a-z]+ .*__rand_int__.*)): \d+\.\d\d requests per second$"
        r"|.*: \d+\.\d\d requests per second, p50="
    ),
}


def _detect(source: Source) -> bool:
    if _has_own_header(source) or _is_resaved(source) or stops_after_opening(source, OPENING):
        return True
    # Before 6.2 the CSV has no header, and only its test names tell it from any other two columns.
    lines = map(clean, source.first_lines[:LINES_SAMPLED] if '"' in source.head else ())
    rows = [line for line in lines if line and not NOISE.match(line)]
    if len(rows) > 1 and not CSV_ROW.fullmatch(rows[-1]):
        rows.pop()  # cut short, or the shell's next prompt
    return (bool(rows) and all(map(OLD_CSV_ROW.fullmatch, rows))) or has_line(source, SIGNATURES)


def _has_own_header(source: Source) -> bool:
    lines = (clean(line) for line in source.first_lines[:LINES_SAMPLED] if '"' in line)
    return any(line.startswith('"') and line.replace('"', "") == CSV_HEADER for line in lines)


def _is_resaved(source: Source) -> bool:
    """Return whether the header has the tool's columns, and no other."""
    found = RESAVED_HEADER.search(source.head)
    return found is not None and len(re.findall(r"\w+", found[0])) == len(CSV_COLUMNS)


def _is_command(test: str, rps: str) -> bool:
    """Return whether a row was split where its command ends. The tool does not escape its quotes."""
    return '"' not in test or (
        bool(CSV_RATE.fullmatch(rps)) and not any(map(CSV_RATE.fullmatch, test.split('","')[1:]))
    )


def _read_resaved(source: Source) -> Rows:
    """Read the CSV after a spreadsheet has changed its quotes, separators or order."""
    skips, results = Skips(), []
    for record in records(source, RESAVED_HEADER, skips, spellings=CSV_COLUMNS):
        if SET_UP in (test := record.cells.get("test", "")):
            skips.add(SET_UP_LEFT_OUT, record.line)
        else:
            values = {
                metric: record.number(name)
                for metric, name in zip(CSV_METRICS, CSV_COLUMNS[1:], strict=True)
                if name in record.header
            }
            results.append(Result(test, values, record.line, is_repeat=False))
    return build_rows("redis-benchmark", results, skips)


class _Reader:
    def __init__(self, source: Source) -> None:
        self.log = Log("redis-benchmark", source)
        self.command: dict[str, str] = {}
        self.awaits_output = False
        self.had_errors = False  # since the last result: a test's title is printed when it has ended
        self.csv_width = 1
        self.report: Run | None = None
        self.statistics: list[Metric] = []

    def read_line(self, line: int, text: str) -> None:
        if match := PROGRESS.match(text):  # a result follows it where pasting lost the carriage returns
            text = text[match.end() :]
        if text.replace('"', "") == CSV_HEADER:
            self.csv_width = len(CSV_METRICS)
        elif text.startswith('"'):
            self._csv_row(line, text)
        elif match := TITLE.match(text):
            self.report = self._begin(match[1], line)
            self.statistics = []
        elif self.report and self._report_line(self.report, line, text):
            return
        elif match := QUIET.match(text):
            self._add(match[1], [RPS, latency("p50")], [each for each in match.groups()[1:] if each], line)
        elif self.log.is_unfinished(line) and QUIET_START.match(text):
            self.log.pass_over(line)
        elif text.startswith(("Error from server", "Error: ")):
            self.log.warn("the server answered with an error", line)
            self.had_errors |= text.startswith("Error from server")
        else:
            for program in PROGRAMS:
                if (arguments := echoed_arguments(text, program)) is not None:
                    self._command(flags(arguments))

    def _command(self, given: dict[str, str]) -> None:
        # Several commands in a row are a pasted script, and which one a result is from cannot be told.
        self.command = {} if self.awaits_output and given != self.command else given
        self.awaits_output, self.csv_width, self.report = True, 1, None
        self.had_errors = False

    def _begin(self, test: str, line: int) -> Run:
        had_errors, self.had_errors, self.awaits_output = self.had_errors, False, False
        if SET_UP in test:
            self.log.warn(SET_UP_LEFT_OUT, line)
            return Run(line)
        run = self.log.begin(line)
        run.dims["test"] = test
        if had_errors:  # at most one a second is printed, so their share is unknown
            run.failed = "the server answered with errors, which are timed like any other reply"
        for flag, name in FLAG_DIMENSIONS.items():
            if self.command.get(flag, "").isdigit():
                run.dims[name] = self.command[flag]
        run.settings |= {f"-{flag}": self.command[flag] for flag in FLAG_SETTINGS if flag in self.command}
        return run

    def _add(self, test: str, metrics: list[Metric], cells: list[str], line: int) -> None:
        run = self._begin(test, line)
        self._measure(run, metrics, cells, line)
        run.complete = True
        self.report = None

    def _measure(self, run: Run, metrics: list[Metric], cells: list[str], line: int) -> None:
        pairs = zip(metrics, cells, strict=False)
        run.summary(line).values.update((metric, self.log.number(cell, line)) for metric, cell in pairs)

    def _csv_row(self, line: int, text: str) -> None:
        match = CSV_ROW.fullmatch(text)
        cells = match[2].replace('"', "").split(",")[1:] if match else []
        if (
            match
            and re.search(r"\d|inf|nan", match[2])
            and len(cells) >= self.csv_width
            and _is_command(match[1], cells[0])
        ):
            self._add(match[1], CSV_METRICS, cells, line)
        else:
            self.log.pass_over(line)

    def _report_line(self, run: Run, line: int, text: str) -> bool:
        words = text.split()
        if self.statistics:
            if len(words) == len(self.statistics):
                self._measure(run, self.statistics, words, line)
                run.complete = True
            self.report = None
        elif match := THROUGHPUT.match(text):
            self._measure(run, [RPS], [match[2]], line)
            if not match[1]:  # before 6.2 nothing follows
                run.complete, self.report = True, None
        elif words and all(map(STATISTIC.fullmatch, words)):
            self.statistics = [latency(percentile(word[1:]) if word[0] == "p" else word) for word in words]
        elif match := SETTING.match(text):
            run.settings[match[1]] = match[2]
        else:
            stated = {
                name: match[1] for name, pattern in PARAMETERS.items() if (match := pattern.match(text))
            }
            run.dims |= stated
            return bool(stated)
        return True


def _read(source: Source, options: ReadOptions) -> Rows:
    if _is_resaved(source) and not _has_own_header(source):
        return _read_resaved(source)
    reader = _Reader(source)
    for line, text in clean_lines(source):
        reader.read_line(line, text)
    return reader.log.build()


FORMAT = Format("redis-benchmark", _detect, _read)
