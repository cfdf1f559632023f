"""JMeter's `summary +` and `summary =` lines, from the console or jmeter.log."""

import re
from collections import defaultdict

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import COUNT, VALUE
from results.formats.tools._requests import AVG, MAX, MIN, REQUESTS, RPS, STOPS_EARLY, judged
from results.formats.tools._runs import Row, Run
from results.formats.tools._samples import Sample, in_columns

ERRORS = Metric("errors")

SUMMARY = re.compile(
    rf"(?:.{{0,200}}? )?([+=]) {COUNT} in ([\d:]{{8,12}}|[\d.,]{{1,12}}s) = {VALUE}/s "
    rf"Avg: {VALUE} Min: {VALUE} Max: {VALUE} Err: {COUNT} \(\S+\)(?: Active: {COUNT})?"
)
START = re.compile(r"Starting (?:the|standalone|distributed|remote) test|Creating summariser")
END = re.compile(r"Tidying up|\.\.\. end of run|Notifying test listeners of end")


def _parse(log: Log) -> None:
    clock, is_over = 0.0, True  # in seconds of the run; whether the next line begins another
    run, samples = Run(1), defaultdict[int, list[Sample]](list)  # by run
    for line, text in log.lines():
        if not (match := SUMMARY.match(text)):
            if END.search(text) and run.failed == STOPS_EARLY:
                run.failed = None
            is_over |= bool(START.search(text) or (END.match(text)))
            continue
        sign, count, span, *cells, errors, active = match.groups()
        seconds = _seconds(span)
        has_restarted = sign == "=" and int(count) < (run.get(REQUESTS) or 0)
        is_again = sign == "=" and run.summaries and "+" not in run.stated and seconds <= clock
        if is_over or has_restarted or is_again:
            run, clock, is_over = log.begin(line), 0, False
        values = {
            metric: log.number(cell.replace(",", "."), line)
            for metric, cell in zip((RPS, AVG, MIN, MAX), cells, strict=True)
            if int(count) and "*" not in cell
        }
        if sign == "+":
            clock += seconds
            samples[id(run)].append((line, clock, values))
            run.stated.add("+")
            run.failed = None if active == "0" else STOPS_EARLY
        else:
            run.stated.discard("+")
            clock, run.complete = seconds, True
            run.summaries = {(): Row(line, {}, {**values, REQUESTS: int(count), ERRORS: int(errors)})}
    for run in log.runs:
        run.samples = in_columns(samples[id(run)])
        if "+" in run.stated:  # no total followed the last interval
            run.failed = STOPS_EARLY
        for row in run.summaries.values():
            errors = row.values.pop(ERRORS)
            row.values = judged(log, run, row.values, errors)


def _seconds(span: str) -> float:
    parts = re.findall(r"\d+(?:\.\d+)?", span.replace(",", "."))
    return sum(float(part) * 60**power for power, part in enumerate(reversed(parts)))


FORMAT = log_format("jmeter-console", {"/s Avg:": SUMMARY, "Creating summariser": START}, _parse)
