"""YCSB: the summary of its text exporter, and the status lines of `-s`."""

import re
from itertools import pairwise

from results.formats.rows import Metric
from results.formats.shapes import count_numbers
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import VALUE, latency, percentile, rate
from results.formats.tools._runs import Run
from results.formats.tools._samples import Samples

OVERALL = "OVERALL"
OPS = rate("ops_sec")
OPERATIONS, ERRORS = Metric("operations"), Metric("errors", None, "lower")
SUCCEEDED = Metric("succeeded")  # only to judge the run by
MEASURES = {
    "Throughput(ops/sec)": OPS,
    "RunTime(ms)": Metric("elapsed", "ms"),
    "Operations": OPERATIONS,
    "Total Operations": OPERATIONS,
}
STATISTICS = {"Average": "avg", "Min": "min", "Max": "max"}
VARIANCE = "LatencyVariance(us)"  # only `measurementtype=histogram` prints it
SUCCESSES = ("OK", "BATCHED_OK", "0")
NOT_OPERATIONS = ("CLEANUP", "TOTAL_GC")

# Histogram and time-series rows have a number where these have a measure's name.
RESULT = re.compile(r"\[([^\]]{1,80})\], ((?:[\d.]{1,8})?[A-Za-z][^,]{0,80}), (\S+)$")
LATENCY = re.compile(r"(?:(Average|Min|Max)|([\d.]{1,8})(?:st|nd|rd|th)?Percentile)Latency\((us|ms)\)")
RAW_LATENCY = re.compile(r"(Average|Min|Max)|p([\d.]{1,8})")
STATUS = re.compile(
    rf"(?:[\d-]{{10}} [\d:]{{8,12}} )?(\d{{1,9}}) sec: \d+ operations;(?: {VALUE} current ops/sec;)?"
)
STATUS_PART = re.compile(r"\[([\w-]{1,80}):? ([^\[\]]{1,500})\]")
STATUS_FIELD = re.compile(r"([^ =]+)=?([^ ]*?),*(?= |$)")
COUNTED = re.compile(r"Count=([0-9]{1,20}),")
WORKLOAD_PROPERTY = re.compile(
    r"(?:record|operation|field)count|fieldlength|maxscanlength|\w+proportion|requestdistribution"
)
SIGNATURES = {"[OVERALL]": re.compile(r"\[OVERALL\], (?:RunTime|Throughput)\("), " operations;": STATUS}


def _parse(log: Log) -> None:
    for line, text in log.lines():
        if match := RESULT.match(text):
            if _is_operation(match[1]):
                _result(log, match[1], match[2], match[3], line)
        elif match := STATUS.match(text):
            _status(log, match)
        elif text.startswith("[") and log.is_unfinished(line) and text.count(",") < 2:
            log.pass_over(line)
        elif text.startswith("YCSB Client "):
            log.heading("version", line).note_version(text.split()[2])
        elif text.startswith("Command line: "):
            _describe(log.heading("command", line), text.split()[2:])
    for run in log.runs:
        _judge(log, run)


def _is_operation(name: str) -> bool:
    return not name.removeprefix("Intended-").startswith(NOT_OPERATIONS)


def _describe(run: Run, arguments: list[str]) -> None:
    workloads = []
    for flag, text in pairwise([*arguments, ""]):
        name, _, stated = text.partition("=")
        if flag == "-P":
            workloads.append(text.replace("\\", "/").rpartition("/")[2])
        elif flag in ("-threads", "-target"):
            run.dims[flag[1:]] = text
        elif flag in ("-load", "-t"):
            run.dims["phase"] = "load" if flag == "-load" else "run"
        elif flag == "-db":
            run.notes["client"] = run.settings["client"] = text.rpartition(".")[2]
        elif flag == "-p" and name in ("threadcount", "target"):
            run.dims["threads" if name == "threadcount" else name] = stated
        elif flag == "-p" and WORKLOAD_PROPERTY.fullmatch(name):
            run.settings[name] = stated
    if workloads:
        # Other property files say how to reach the database.
        run.dims["test"] = next((name for name in workloads if "workload" in name), workloads[0])
        run.settings["files"] = ",".join(workloads)


def _result(log: Log, operation: str, measure: str, text: str, line: int) -> None:
    if measure.startswith("Return="):
        values = log.current(line).summary(line, operation=operation).values
        outcome = SUCCEEDED if measure.removeprefix("Return=") in SUCCESSES else ERRORS
        count = log.number(text, line, about=values.get(OPERATIONS) if outcome == SUCCEEDED else None)
        if count is None:
            values[ERRORS] = None
        else:
            values.setdefault(ERRORS, 0)
            values[outcome] = (values.get(outcome) or 0) + count
    elif measure == VARIANCE:
        log.current(line).stated.add(VARIANCE)
    elif metric := MEASURES.get(measure) or _latency(measure):
        value = (
            None if metric.better == "lower" and _is_idle(log, operation, line) else log.number(text, line)
        )
        if "Percentile" in measure and (metric.unit == "ms" or VARIANCE in log.current(line).stated):
            log.warn(
                "percentiles are rounded down to whole milliseconds; 0, for under 1 ms, is missing", line
            )
            value = value or None
        run = log.put({metric: value}, line, operation=operation)
        run.complete |= metric == OPS


def _is_idle(log: Log, operation: str, line: int) -> bool:
    """Return whether an operation never succeeded, so that its latencies are placeholders."""
    return log.current(line).get(OPERATIONS, operation=operation) == 0


def _latency(measure: str) -> Metric | None:
    if match := LATENCY.fullmatch(measure):
        return latency(STATISTICS[match[1]] if match[1] else percentile(match[2]), match[3])
    if match := RAW_LATENCY.fullmatch(measure):
        return latency(STATISTICS[match[1]] if match[1] else percentile(match[2]), "us")
    return None


def _status(log: Log, match: re.Match[str]) -> None:
    """Add the samples of status lines. Unlike the summary, they follow the JVM's locale."""
    stretch, text = log.stretch(), match.string
    operations = []
    for part in STATUS_PART.finditer(text):
        fields = list(STATUS_FIELD.finditer(text, *part.span(2)))
        for name in (part, *fields):
            if count_numbers(name[1]):  # as in `99.9=`, which like lines need not have too
                stretch.end_at_change(name, 1)
        named = {metric: field for field in fields if (metric := _status_latency(field[1]))}
        operations += [(part, named)] if named and _is_operation(part[1]) else []
    times = stretch.rising(stretch.digits(match, 1))
    found = [(OVERALL, {OPS: stretch.numbers(match, 2, has_commas=True)})] if match[2] else []
    for part, named in operations:
        # An idle operation has a minimum of 2**63 - 1 and an average of NaN.
        counted = COUNTED.match(text, part.start(2))
        is_idle = stretch.digits(counted, 1) == 0 if counted else False
        values = {m: stretch.numbers(field, 2, unless=is_idle, has_commas=True) for m, field in named.items()}
        found.append((part[1], values))
    if found:
        log.sample(*(Samples(stretch.lines, times, values, {"operation": name}) for name, values in found))


def _status_latency(name: str) -> Metric | None:
    return _latency(name) or _latency("Average" if name == "Avg" else f"p{name}")


def _judge(log: Log, run: Run) -> None:
    """Judge a run by its failed operations, which the throughput counts."""
    rows = list(run.summaries.values())
    errors = sum(row.values.get(ERRORS) or 0 for row in rows)
    succeeded = sum(row.values.pop(SUCCEEDED, 0) or 0 for row in rows)
    log.judge_requests(run, errors, errors + succeeded, "operations did not return OK")


FORMAT = log_format("ycsb", SIGNATURES, _parse, interval=STATUS)
