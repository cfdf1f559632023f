"""pgbench: the summary, and the lines that `--progress` prints."""

import re

import numpy as np

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import COUNT, VALUE, echoed_arguments, latency, rate
from results.formats.tools._pgbench_parts import Parts, script_name
from results.formats.tools._runs import Run
from results.formats.tools._samples import Samples, joined
from results.formats.tools._stretch import Stretch

TPS, TPS_WITH_CONNECTING = rate("tps"), rate("tps_including_connections")
AVERAGE, DEVIATION, LAG = latency("avg"), latency("stddev"), latency("avg", of="lag")
CONNECTING = Metric("initial_connection_time", "ms")  # measured once, so it moves by chance
FAILED, SKIPPED, RETRIED, LATE = (
    Metric(f"{name}_transactions", None, "lower") for name in ("failed", "skipped", "retried", "late")
)

SUMMARY_LINES = {
    TPS: re.compile(rf"tps = {VALUE} \((?:excluding conn|without initial conn|including reconn)"),
    TPS_WITH_CONNECTING: re.compile(rf"tps = {VALUE} \(including conn"),
    AVERAGE: re.compile(rf"latency average(?::| =) {VALUE} ms"),
    DEVIATION: re.compile(rf"latency stddev(?::| =) {VALUE} ms"),
    LAG: re.compile(rf"rate limit schedule lag: avg {VALUE} \("),
    CONNECTING: re.compile(rf"initial connection time = {VALUE} ms"),
    Metric("connection_time_avg", "ms", "lower"): re.compile(rf"average connection time = {VALUE} ms"),
    FAILED: re.compile(rf"number of failed transactions: {VALUE} \("),
    SKIPPED: re.compile(rf"number of transactions skipped: {VALUE} \("),
    RETRIED: re.compile(rf"number of transactions retried: {VALUE} \("),
    LATE: re.compile(r"number of transactions above the \S+ ms latency limit: ([^/ ]{1,40})[/ ]"),
}
PROGRESS = re.compile(rf"progress: (\d{{1,12}}(?:\.\d{{1,6}})?) s, {VALUE} tps(.*)")
PROGRESS_FIELDS = {
    AVERAGE: re.compile(rf", lat {VALUE} ms"),
    DEVIATION: re.compile(r" stddev ([^\s,]{1,40})"),
    LAG: re.compile(rf", lag {VALUE} ms"),
    FAILED: re.compile(rf", {VALUE} failed"),
    SKIPPED: re.compile(rf", {VALUE} skipped"),
    RETRIED: re.compile(rf", {VALUE} retried"),
}
DIMENSIONS = {
    "scaling factor": "scale",
    "query mode": "query_mode",
    "number of clients": "clients",
    "number of threads": "threads",
}
SETTINGS = {
    "duration": "duration",
    "number of transactions per client": "transactions",
    "partition method": "partition_method",
    "partitions": "partitions",
    "maximum number of tries": "tries",
}
BANNER = re.compile(r"pgbench \((\d[\w.]*)(?:.*, server (\d[\w.]*))?")
PROCESSED = re.compile(rf"number of transactions actually processed: {COUNT}(?:/{COUNT})?$")
DURATION = re.compile(rf"{COUNT} s")
MOST_TIME_LACKING = 0.1  # of the duration
# Options that take no value may come first in a word, as in `-nSR200`.
RATE = re.compile(r" (?:-[CdlnNrSv]{0,8}R ?|--rate[= ])(\d[\d.]{0,20})(?: |$)")
LATENCY_LIMIT = re.compile(r" (?:-[CdlnNrSv]{0,8}L ?|--latency-limit[= ])(\d[\d.]{0,20})(?: |$)")
NUMERIC_VARIABLE = re.compile(
    r" (?:-D ?|--define[= ])(?!\w{0,40}(?:pass|seed))(\w{1,40})=([\d.]{1,20})(?= |$)"
)
NO_RUN = re.compile(r" (?:-[nq]{0,2}i|--initialize|--version|-V|--help)")
CLIENT_ABORTED = re.compile(r"(?:pgbench: (?:error|fatal): )?[Cc]lient \d+ (?:script \d+ )?aborted")
EARLIEST_TIMESTAMP = 1e9  # --progress-timestamp prints Unix times in place of seconds since the start
SIGNATURES = {
    "tps = ": re.compile(r"tps = \S+ \((?:including|excluding|without) "),
    "progress: ": PROGRESS,
    "actually processed": re.compile(r"number of transactions actually processed: \d"),
}


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.parts = Parts(log)
        self.commands: list[str] = []
        self.counts: list[tuple[Run, int, int]] = []  # of the transactions processed, and asked for with -t

    def read_line(self, line: int, text: str) -> None:
        log = self.log
        label, _, stated = text.partition(": ")
        if self.parts.read_line(line, text):
            return
        if match := PROGRESS.match(text):
            log.sample(_progress(log.stretch(), match))
        elif match := BANNER.match(text):
            run = log.heading("version", line)
            run.note_version(match[1])
            run.note_version(match[2] or match[1], "server_version")
        elif label == "transaction type":
            run = log.heading(label, line, follows_samples=True)
            run.dims["test"] = script_name(stated)
            self._apply_command(run)
        elif label in DIMENSIONS:
            log.heading(label, line, follows_samples=True).dims[DIMENSIONS[label]] = stated
        elif label in SETTINGS:
            log.current(line).settings[SETTINGS[label]] = stated
        elif (match := PROCESSED.match(text)) and not log.is_unfinished(line):
            self.counts.append((log.current(line), int(match[1]), int(match[2] or 0)))
        elif CLIENT_ABORTED.match(text):
            run = log.current(line)
            (log.begin(line) if run.summaries else run).failed = "a client aborted"
        elif "Run was aborted" in text:
            log.current(line).failed = "a client aborted"
        elif text.startswith("pgbench: error: connection to"):
            self.commands = []
        elif (arguments := echoed_arguments(text, "pgbench")) is not None:
            command = " " + " ".join(arguments)
            if not NO_RUN.search(command) and command not in self.commands[-1:]:
                self.commands.append(command)
        else:
            _summary(log, text, line)

    def _apply_command(self, run: Run) -> None:
        # Several commands in a row are a pasted script, and which one this is cannot be told.
        if len(self.commands) == 1:
            if match := RATE.search(self.commands[0]):
                run.dims["rate"] = match[1]
            if match := LATENCY_LIMIT.search(self.commands[0]):
                run.settings["latency_limit"] = match[1]
            run.settings |= dict(NUMERIC_VARIABLE.findall(self.commands[0]))
        self.commands = []


def _parse(log: Log) -> None:
    log.decimals = 3
    reader = _Reader(log)
    for line, text in log.lines():
        reader.read_line(line, text)
    for run, processed, asked in reader.counts:
        failed = run.get(FAILED) or 0
        tried = processed + failed + (run.get(SKIPPED) or 0)
        if tried < asked:
            run.failed = run.failed or "not every transaction was processed"
        log.judge_requests(run, failed, tried, "transactions failed")
        run.failed = run.failed or _early_end(run, processed)
    for run in log.runs:
        _count_from_start(log, run)


def _early_end(run: Run, processed: int) -> str | None:
    """Return why the run failed, if it did: that its clients aborted is said only on stderr."""
    if not processed:
        return "no transaction was processed"
    duration = DURATION.fullmatch(run.settings.get("duration", ""))
    tps = run.get(TPS_WITH_CONNECTING) or run.get(TPS)
    if not duration or not tps:
        return None
    lasted = processed / tps + (run.get(CONNECTING) or 0) / 1000
    lacking = int(duration[1]) - lasted
    # Under -R a run ends with the last transaction that is due.
    if lacking > MOST_TIME_LACKING * int(duration[1]) and (run.get(LAG) is None or lacking * tps > 10):
        return f"it ended after {lasted:.3g} s of {duration[1]}"
    return None


def _progress(stretch: Stretch, match: re.Match[str]) -> Samples:
    times = stretch.rising(stretch.digits(match, 1))
    values = {TPS: stretch.numbers(match, 2)}
    for metric, pattern in PROGRESS_FIELDS.items():
        if found := pattern.search(match[3]):
            # In a stall pgbench prints times of 0 or NaN, and 0 would read as the best there is.
            values[metric] = stretch.numbers(found, 1, unless=metric.unit == "ms" and values[TPS] == 0)
    return Samples(stretch.lines, times, values)


def _summary(log: Log, text: str, line: int) -> None:
    for metric, pattern in SUMMARY_LINES.items():
        if match := pattern.match(text):
            value = log.number(match[1], line)
            # Some versions print an average of 0 for a run that was limited by -t.
            run = log.put({metric: None if metric == AVERAGE and value == 0 else value}, line)
            run.complete |= metric == TPS
            if "including reconn" in text:
                run.dims["reconnect"] = "yes"


def _count_from_start(log: Log, run: Run) -> None:
    if not run.samples or run.samples[0].times[0] < EARLIEST_TIMESTAMP:
        return
    run.samples = [samples := joined(run.samples)]
    times = np.round(samples.times - samples.times[0])
    if log.interval is None and len(times) == 1:
        message = "the only progress line is taken to be at 1 s; set `interval` if it is not"
        log.warn(message, int(samples.lines[0]))
    # The period is a whole number of seconds, so rounding lines up the samples of different runs.
    samples.times = times + (log.interval or (times[1] if len(times) > 1 else 1))


FORMAT = log_format(
    "pgbench", SIGNATURES, _parse, r"pgbench \(\d|starting vacuum|transaction type: ", interval=PROGRESS
)
