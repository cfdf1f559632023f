"""What follows pgbench's summary: each script's figures, and with `-r` each statement's."""

import re
from collections import Counter

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import COUNT, VALUE, latency, rate
from results.formats.tools._runs import Run

# Named apart from the whole run's, so that no total is pooled with its parts.
SCRIPT_LINES = {
    rate("script_tps"): re.compile(rf"- \d+ transactions \(.{{1,30}} tps = {VALUE}\)"),
    latency("avg", of="script_latency"): re.compile(rf"- latency average = {VALUE} ms"),
    latency("stddev", of="script_latency"): re.compile(rf"- latency stddev = {VALUE} ms"),
}
STATEMENT_LATENCY = Metric("statement_latency", "ms", "lower")
MOST_SCRIPTS = 128  # pgbench's own limit
NAMES_BEFORE_9_6 = {"SELECT only": "select only", "Update only pgbench_accounts": "simple update"}

SCRIPT = re.compile(r"SQL script \d+: (.+)")
WEIGHT = re.compile(rf"- weight(?::| =) {COUNT} \(targets (\d{{1,3}}\.\d)%")
STATEMENTS = re.compile(r"(?:- )?statement latencies in milliseconds(?:, (file \d+))?(.{0,30}):$")
STATEMENT = re.compile(r"\d{1,12}\.\d{3,6} ")


class Parts:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.run: Run | None = None
        self.script: dict[str, str] = {}
        self.shares: dict[str, float] = {}  # in percent
        self.counts: list[Metric] | None = None  # the columns after a statement's latency, within their list
        self.names = Counter[tuple[str | None, str]]()

    def read_line(self, line: int, text: str) -> bool:
        """Return whether the line is a script's or a statement's."""
        if self.counts is not None and STATEMENT.match(text):
            self._statement(line, text, self.counts)
            return True
        self.counts = None
        if not text.startswith(("SQL script", "- ", "statement latencies")):
            return False
        run = self.log.current(line)
        if run is not self.run:
            self.run, self.script, self.shares, self.names = run, {}, {}, Counter()
        if match := SCRIPT.match(text):
            self.script = {"script": self._distinct(None, script_name(match[1]))}
        elif self.script and (match := WEIGHT.match(text)):
            self._weigh(run, f"{self.script['script']}@{match[1]}", float(match[2]))
        elif match := STATEMENTS.match(text):
            self.script = {"script": match[1]} if match[1] else self.script
            self.counts = [
                Metric(f"statement_{name}") for name in ("failures", "retries") if name in match[2]
            ]
        for metric, pattern in SCRIPT_LINES.items():
            if self.script and (match := pattern.match(text)):
                run.summary(line, **self.script).values[metric] = self.log.number(match[1], line)
        return True

    def _weigh(self, run: Run, script: str, share: float) -> None:
        """Name the test after its scripts, once all are known: `multiple scripts` names no workload."""
        self.shares[script] = share + 0.05  # it is rounded
        if 1 < len(self.shares) <= MOST_SCRIPTS and sum(self.shares.values()) > 99.99:
            run.dims["test"] = " + ".join(self.shares)

    def _statement(self, line: int, text: str, counts: list[Metric]) -> None:
        *cells, statement = text.split(" ", len(counts) + 1)
        if len(cells) <= len(counts) or (self.log.is_unfinished(line) and not text.endswith(";")):
            self.log.pass_over(line)
        elif not statement.startswith("\\set"):  # it takes pgbench a microsecond, and the server nothing
            name = self._distinct(self.script.get("script", ""), statement)
            row = self.log.current(line).summary(line, **self.script, statement=name)
            for metric, cell in zip([STATEMENT_LATENCY, *counts], cells, strict=True):
                row.values[metric] = self.log.number(cell, line)

    def _distinct(self, script: str | None, name: str) -> str:
        self.names[script, name] += 1
        return name if self.names[script, name] == 1 else f"{name} ({self.names[script, name]})"


def script_name(text: str) -> str:
    name = text.removeprefix("<builtin: ").removesuffix(">")
    return NAMES_BEFORE_9_6.get(name, name)
