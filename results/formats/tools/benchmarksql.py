"""BenchmarkSQL 4.1 to 6: the parameters and the closing figures that jTPCC logs."""

import re

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import COUNT, VALUE, latency, rate
from results.formats.tools._samples import Samples, next_times

TPMC, TOTAL = rate("tpmc", "1/min"), rate("tpm_total", "1/min")
OPERATIONS, ERRORS = Metric("operations"), Metric("errors")
METRICS = {"tpmC (NewOrders)": TPMC, "tpmTOTAL": TOTAL, "NOPM": TPMC, "TPM": TOTAL}
DIMENSIONS = {"db": "database", "warehouses": "warehouses", "terminals": "terminals"}
COLUMNS = (OPERATIONS, None, latency("avg", "s"), latency("max", "s"), latency("p90", "s"), None, ERRORS)
BACKGROUND = "DELIVERY_BG"  # does the work that DELIVERY queued, and is in no total

# Searched for, not matched: the status line has no line end, so a log line can follow it directly.
RESULT = re.compile(rf"Measured (tpmC \(NewOrders\)|tpmTOTAL) ?= ?{VALUE}$")
OVERALL = re.compile(r"result, Overall (NOPM|TPM): (\d[\d,.' ’]{0,20}?)(?: \(|$)")
TABLE_ROW = re.compile(r"result, \| ([A-Z_]{1,12}) \|((?:[^|]{1,30}\|){7})$")
PROGRESS = re.compile(rf"Scheduler, Current TPM={COUNT}, NOPM={COUNT}, Progress=")
PROPERTY = re.compile(r"(?:Term-00|main), (\w{1,40})=(\S{1,40})$")
SETTING = re.compile(
    r"runMins|runTxnsPerTerminal|limitTxnsPerMin|terminalWarehouseFixed|useStoredProcedures|\w+Weight"
    r"|rampupMins|sutThreads|\w+Multiplier|application"
)
BANNER = re.compile(r"(?:Term-00|main), BenchmarkSQL v(\S{1,40})$")
START = re.compile(r"Session Start = (.{1,40})$")
TRANSACTIONS = re.compile(rf"Transaction Count = {COUNT}$")
ERROR = re.compile(r"(?:\]|:\d\d[,.]\d{3}) (?:ERROR|FATAL) ")
SIGNATURES = {
    "Measured tpmC": re.compile(r"(?:.*Term-00, |.*\] INFO .{0,60})?Measured tpmC \(NewOrders\) ?="),
    "BenchmarkSQL v": re.compile(r".*(?:Term-00|main), BenchmarkSQL v"),
    "result, Overall NOPM": re.compile(r".*result, Overall NOPM: \d"),
}


def _parse(log: Log) -> None:
    rolled_back = 0  # such a transaction is counted like any other
    period = log.interval
    for line, text in log.lines():
        rolled_back += "Unexpected SQLException " in text
        if match := RESULT.search(text) or OVERALL.search(text):
            _result(log, match, line)
        elif match := TABLE_ROW.search(text):
            _operation(log, match[1], match[2].split("|")[:-1], line)
        elif match := PROGRESS.search(text):
            run, stretch = log.current(line), log.stretch()
            times = next_times([] if run.summaries else run.samples, len(stretch), period)
            values = {TPMC: stretch.digits(match, 2), TOTAL: stretch.digits(match, 1)}
            run = log.sample(Samples(stretch.lines, times, values))
            run.dims["test"], run.is_numbered = "tpcc", not period
        elif match := BANNER.search(text):
            log.heading("version", line).note_version(match[1])
        elif match := PROPERTY.search(text):
            if match[1] in DIMENSIONS:
                log.heading(match[1], line).dims[DIMENSIONS[match[1]]] = match[2]
            elif SETTING.fullmatch(match[1]):
                log.current(line).settings[match[1]] = match[2]
            elif match[1] == "driver":
                log.current(line).facts["driver"] = match[2]
            elif match[1] == "reportIntervalSecs":
                period = log.interval or log.number(match[2], line)
        elif match := START.search(text):
            log.current(line).notes["date"] = match[1]
        elif match := TRANSACTIONS.search(text):
            log.judge_requests(log.current(line), rolled_back, int(match[1]), "transactions failed")
            rolled_back = 0
        elif "This session ended with errors" in text:
            log.current(line).failed = "the session ended with errors"
        elif ERROR.search(text):
            log.warn("BenchmarkSQL logged an error", line)


def _result(log: Log, match: re.Match[str], line: int) -> None:
    metric, text, about = METRICS[match[1]], match[2], None
    if match.re is OVERALL:
        text = _digits(text)
        if metric == TOTAL:
            about = 2 * (log.current(line).get(TPMC) or 0)  # nearly half of all are new orders
    run = log.put({metric: log.number(text, line, about=about)}, line)
    run.dims["test"] = "tpcc"
    run.complete = metric == TOTAL
    if metric == TPMC:
        parts = [row.values for row in run.summaries.values() if row.dims.get("operation") != BACKGROUND]
        errors, total = (sum(each.get(count) or 0 for each in parts) for count in (ERRORS, OPERATIONS))
        log.judge_requests(run, errors, total, "transactions failed")


def _operation(log: Log, name: str, cells: list[str], line: int) -> None:
    """Add a row of version 6's table, whose numbers follow the JVM's locale."""
    if _digits(cells[0]) != "0":  # or the others are NaN
        values = {
            metric: log.number(cell.strip().replace(",", ".") if metric.unit else _digits(cell), line)
            for metric, cell in zip(COLUMNS, cells, strict=True)
            if metric
        }
        log.put(values, line, operation=name).dims["test"] = "tpcc"


def _digits(text: str) -> str:
    return re.sub(r"[,.' ’]", "", text)


FORMAT = log_format("benchmarksql", SIGNATURES, _parse)
