"""BenchmarkSQL 5: the parameters and the closing figures that jTPCC logs."""

import re

from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import COUNT, VALUE, rate

TOTAL = rate("tpm_total", "1/min")
METRICS = {"tpmC (NewOrders)": rate("tpmc", "1/min"), "tpmTOTAL": TOTAL}
DIMENSIONS = {"db": "database", "warehouses": "warehouses", "terminals": "terminals"}

# Searched for, not matched: the status line has no line end, so a log line can follow it directly.
RESULT = re.compile(rf"Measured (tpmC \(NewOrders\)|tpmTOTAL) ?= ?{VALUE}$")
PROPERTY = re.compile(r"Term-00, (\w{1,40})=(\S{1,40})$")
SETTING = re.compile(
    r"runMins|runTxnsPerTerminal|limitTxnsPerMin|terminalWarehouseFixed|useStoredProcedures|\w+Weight"
)
BANNER = re.compile(r"Term-00, BenchmarkSQL v(\S{1,40})$")
START = re.compile(r"Session Start = (.{1,40})$")
TRANSACTIONS = re.compile(rf"Transaction Count = {COUNT}$")
ERROR = re.compile(r"\] (?:ERROR|FATAL) ")
SIGNATURES = {
    "Measured tpmC": re.compile(r"(?:.*Term-00, |.*\] INFO .{0,60})?Measured tpmC \(NewOrders\) ?="),
    "BenchmarkSQL v": re.compile(r".*Term-00, BenchmarkSQL v"),
}


def _parse(log: Log) -> None:
    rolled_back = 0  # such a transaction is counted like any other
    for line, text in log.lines():
        rolled_back += "Unexpected SQLException in " in text
        if match := RESULT.search(text):
            run = log.put({METRICS[match[1]]: log.number(match[2], line)}, line)
            run.dims["test"] = "tpcc"
            run.complete = METRICS[match[1]] == TOTAL
        elif match := BANNER.search(text):
            log.heading("version", line).note_version(match[1])
        elif match := PROPERTY.search(text):
            if match[1] in DIMENSIONS:
                log.heading(match[1], line).dims[DIMENSIONS[match[1]]] = match[2]
            elif SETTING.fullmatch(match[1]):
                log.current(line).settings[match[1]] = match[2]
        elif match := START.search(text):
            log.current(line).notes["date"] = match[1]
        elif match := TRANSACTIONS.search(text):
            log.judge_requests(log.current(line), rolled_back, int(match[1]), "transactions failed")
            rolled_back = 0
        elif "This session ended with errors" in text:
            log.current(line).failed = "the session ended with errors"
        elif ERROR.search(text):
            log.warn("BenchmarkSQL logged an error", line)


FORMAT = log_format("benchmarksql", SIGNATURES, _parse)
