"""Linkbench: each phase's throughput, its latencies by operation, and its progress lines."""

import re
from math import inf

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import COUNT, VALUE, latency, rate
from results.formats.tools._runs import Run
from results.formats.tools._samples import Samples
from results.formats.values.impossible import WIDEST_BUCKET

ALL = "all"
RATES = {"Requests": rate("rps"), "Links": rate("links_sec")}
STATISTICS = {"mean": "avg"}

PHASE_END = re.compile(r"(LOAD|REQUEST) PHASE COMPLETED\.")
RATE = re.compile(rf"\b(Requests|Links)/second = {VALUE}$|, {VALUE} Links/s,")
ELAPSED = re.compile(rf"(?:requests done in|Took|/node\)\.) {VALUE} seconds")
OPERATION = re.compile(rf"\b([A-Z][A-Z_]{{1,40}}) count = {COUNT} p25 = ")
STATISTIC = re.compile(r"\b(p\d\d|max|mean) = (\S{1,40}?) ?([mu]s)")
PROGRESS = re.compile(
    rf"requests finished: \S+ complete at {VALUE} ops/sec (\d{{1,9}}[.,]\d)/\d+ secs elapsed"
)
LOADERS = re.compile(rf"Starting loaders {COUNT}$")
REQUESTER = re.compile(rf"ThreadID = {COUNT} total requests = ")
REQUEST_ERROR = re.compile(r"ERROR .{0,80}: [A-Z][A-Z_]{1,40} error ")
DONE = re.compile(rf"\b{COUNT} requests done in ")
LOG_PREFIX = r"(?:[A-Z]{4,5} .{0,80}: )?"
SIGNATURES = {
    "PHASE COMPLETED.": re.compile(LOG_PREFIX + PHASE_END.pattern),
    " p25 = ": re.compile(LOG_PREFIX + OPERATION.pattern),
    "requests finished: ": re.compile(rf"{LOG_PREFIX}\d+/\d+ {PROGRESS.pattern}"),
}


def _parse(log: Log) -> None:
    errors = 0  # a request that fails is counted as done
    for line, text in log.lines():
        if match := OPERATION.search(text):
            figures = {Metric("operations"): log.number(match[2], line), **_latencies(log, text, line)}
            _unfinished_phase(log, line)
            log.put(figures, line, operation=match[1])
        elif match := PROGRESS.search(text):
            stretch = log.stretch()
            times = stretch.rising(stretch.digits(match, 2))
            values = {rate("rps_so_far"): stretch.numbers(match, 1, has_commas=True)}
            log.sample(Samples(stretch.lines, times, values, {"operation": ALL})).dims["test"] = "request"
        elif match := LOADERS.search(text):
            log.heading("loaders", line).dims |= {"test": "load", "threads": match[1]}
        elif match := REQUESTER.search(text):
            # The log does not state the number of requesters, but each signs off, counting from 0.
            dims = _unfinished_phase(log, line).dims
            dims["threads"] = str(max(int(match[1]) + 1, int(dims.get("threads", 0))))
        elif "Benchmark did not complete cleanly" in text:
            log.current(line).failed = "request threads aborted"
        elif REQUEST_ERROR.match(text):
            errors += 1
        else:
            _phase_end(log, text, line)
            if match := DONE.search(text):
                log.judge_requests(log.current(line), errors, int(match[1]), "requests failed")
                errors = 0


def _latencies(log: Log, text: str, line: int) -> dict[Metric, float | None]:
    values = {
        latency(STATISTICS.get(name, name), unit): log.number(_upper_bound(time), line)
        for name, time, unit in STATISTIC.findall(text)
    }
    # Some buckets are so wide that the maximum is the far better bound.
    most = values.get(latency("max")) or inf
    return {metric: most if (time or 0) > most * WIDEST_BUCKET else time for metric, time in values.items()}


def _unfinished_phase(log: Log, line: int) -> Run:
    run = log.current(line)
    return log.begin(line) if "end" in run.stated else run


def _phase_end(log: Log, text: str, line: int) -> None:
    if match := PHASE_END.search(text):
        run = _unfinished_phase(log, line)
        run.stated.add("end")
        run.dims["test"] = match[1].lower()
    # A pasted closing line may be wrapped, so its figures are looked for in the lines after it too.
    run = log.current(line)
    if "end" in run.stated and not run.complete:
        if match := ELAPSED.search(text):
            log.put({Metric("elapsed", "s"): log.number(_decimal(match[1]), line)}, line, operation=ALL)
        if match := RATE.search(text):
            done, seconds = DONE.search(text), run.get(Metric("elapsed", "s"), operation=ALL)
            about = int(done[1]) / seconds if done and seconds else None
            value = log.number(match[2] or match[3], line, about=about)
            log.put({RATES[match[1] or "Links"]: value}, line, operation=ALL).complete = True


def _upper_bound(text: str) -> str:
    """Return the end of a percentile's bucket: `[0.7,0.8]`, or `[0,7,0,8]` with a decimal comma."""
    if not text.startswith("["):
        return _decimal(text)
    parts = text.strip("[]").split(",")
    if len(parts) == 2:
        return parts[1]
    if len(parts) == 4 or parts[:2] == ["0", "0"]:
        return ".".join(parts[-2:])
    return "1" if parts == ["0", "9", "1"] else text


def _decimal(text: str) -> str:
    return text.replace(",", ".")


FORMAT = log_format("linkbench", SIGNATURES, _parse, interval=PROGRESS)
