"""The insert benchmark's iibench.py: a line for each interval, and the totals."""

import re

import numpy as np

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import VALUE, rate
from results.formats.tools._runs import Run
from results.formats.tools._samples import Samples

INSERTS, DELETES, QUERIES = rate("ips"), rate("dps"), rate("qps")
LONGEST = {name: Metric(f"max_{name[0].lower()}", "us", "lower") for name in ("Insert", "Delete", "Query")}
# Columns that start with `i_` or `last_` are of the interval; with `t_` or `cum_`, of the run so far.
SAMPLES = {"i_ips": INSERTS, "last_ips": INSERTS, "i_dps": DELETES, "i_qps": QUERIES, "last_qps": QUERIES}
SAMPLES |= {metric.name: metric for metric in LONGEST.values()}
SO_FAR = {"t_dps": DELETES, "t_qps": QUERIES, "cum_qps": QUERIES}
WORK = {INSERTS: LONGEST["Insert"], DELETES: LONGEST["Delete"], QUERIES: LONGEST["Query"]}

HEADER = re.compile(
    r"i_sec t_sec i_ips t_ips |#rows #seconds (?:#total_seconds )?cum_ips table_size last_ips"
)
INTERVAL = re.compile(r"\d[\d.]{0,20} \d[\d.]{0,20}(?: |$)")
HISTOGRAM = re.compile(r"(Insert|Delete|Query) rt: (?:\d+ ){10}(\d+\.\d{6})$")
TOTALS = re.compile(rf"Totals: {VALUE} secs, {VALUE} rows/sec")
INDEXED = re.compile(rf"Created secondary indexes in {VALUE} seconds")
ERROR = re.compile(r"Traceback \(most recent|(?:SQL|Query) error: |Mongo error on ")


def _parse(log: Log) -> None:
    names: list[str] = []
    so_far: dict[Metric, float | None] = {}
    for line, text in log.lines():
        if HEADER.match(text):
            names, so_far = text.split(), {}
            log.heading("header", line)
        elif names and INTERVAL.match(text):
            so_far = _interval(log, names, text) or so_far
        elif match := HISTOGRAM.match(text):
            # Each query thread prints its own.
            values, metric = log.current(line).summary(line).values, LONGEST[match[1]]
            values[metric] = max(values.get(metric) or 0, round(float(match[2]) * 1e6))
        elif match := INDEXED.match(text):
            log.put({Metric("index_time", "s", "lower"): log.number(match[1], line)}, line)
        elif match := TOTALS.match(text):
            totals = {INSERTS: log.number(match[2], line), Metric("elapsed", "s"): log.number(match[1], line)}
            log.put(totals | so_far, line).complete = True
        elif ERROR.match(text):
            log.current(line).failed = "iibench reported an error"
    for run in log.runs:
        _drop_zeros(run)


def _drop_zeros(run: Run) -> None:
    """Drop the columns of work that this step does not do, and a longest time where nothing ended."""
    for work, longest in WORK.items():
        idle = not any(np.any(np.array(row.values.get(work), float) > 0) for row in run.rows)
        for row in run.rows:
            if idle:
                row.values.pop(work, None)
            if idle or not np.any(row.values.get(longest)):
                row.values.pop(longest, None)
            elif isinstance(row, Samples):
                row.values[longest][row.values[longest] == 0] = np.nan


def _interval(log: Log, names: list[str], text: str) -> dict[Metric, float | None]:
    """Add samples, and return the rates so far."""
    stretch, cells = log.stretch(), list(re.finditer(r"\S+", text))
    if len(cells) != len(names):
        for each in stretch.lines.tolist():
            log.pass_over(each)
        return {}
    row = dict(zip(names, cells, strict=True))
    times = stretch.rising(stretch.numbers(row.get("t_sec") or row.get("#total_seconds") or cells[1]))
    if not np.isnan(times[0]):
        values = {metric: stretch.numbers(row[name]) for name, metric in SAMPLES.items() if name in row}
        log.sample(Samples(stretch.lines, times, values))
    lasts = {metric: stretch.numbers(row[name])[-1] for name, metric in SO_FAR.items() if name in row}
    return {metric: None if np.isnan(last) else last for metric, last in lasts.items()}


FORMAT = log_format("iibench", {"i_ips": HEADER, "cum_ips": HEADER}, _parse, interval=INTERVAL)
