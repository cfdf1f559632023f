"""HammerDB: TPROC-C results, the transaction counter, time profiles, and TPROC-H query times."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import COUNT, VALUE, latency, rate
from results.formats.tools._runs import Row
from results.formats.tools._samples import Samples, next_times

NOPM, TPM = rate("nopm", "1/min"), rate("tpm", "1/min")
DATABASE = r"(?P<database>[A-Za-z][\w ]{0,30}?)"
RESULT = re.compile(rf"System achieved (?P<nopm>\S+) NOPM from (?P<tpm>\S+) {DATABASE} TPM")
RESULT_BEFORE_4 = re.compile(rf"System achieved (?P<tpm>\S+) (?:{DATABASE} )?TPM at (?P<nopm>\S+) NOPM")
USERS = re.compile(rf"\b{COUNT} (?:(?:Active )?Virtual Users|Active Sessions) configured")
COUNTER = re.compile(rf"{COUNT} [A-Za-z][\w ]{{0,30}} tpm(?: @ .*)?$")
QUERY = re.compile(rf"Vuser {COUNT}:query {COUNT} completed in {VALUE} seconds")
QUERY_START = re.compile(rf"Vuser {COUNT}:Executing Query ")
MESSAGE = re.compile(rf"Vuser {COUNT}:(.+)")
QUERY_ERROR = re.compile(r"Query (?:Failed|Error)|Query 15 view error")
ROW_COUNT = re.compile(r"query \d+ returned [1-9]")
RETURNED = re.compile(rf"Vuser {COUNT}:Geometric mean of query times returning rows \({COUNT}\)")
VERSIONS = re.compile(
    r"HammerDB(?: CLI)? v(?P<version>\d\S*)$|Vuser \d+:DBVersion: ?(?P<server_version>\S+)$"
)
PROFILE_TITLE = re.compile(r"(\w[\w ]{0,30}) Hammerdb Time Profile Report")
PROFILE_USER = re.compile(rf"VIRTUAL USER {COUNT} :|SUMMARY OF {COUNT} ACTIVE VIRTUAL USERS")
PROCEDURE = re.compile(r"PROC: (\w+)$")
# Fields are separated by tabs, or by nothing where those were lost. SD is left out: it has no unit.
TIMING = re.compile(r"(MIN|AVG|MAX|P\d\d): ?([^\s:]{1,40}?)ms")
CALLS = re.compile(rf"CALLS: {COUNT} ?MIN")
SIGNATURES = {
    "System achieved": re.compile(r'(?:Vuser \d+:|")?TEST RESULT : System achieved '),
    "PROC: ": PROCEDURE,
    "Beginning rampup": re.compile(r"Vuser \d+:Beginning rampup"),
    " completed in ": QUERY,
    " tpm @ ": COUNTER,
}


@dataclass
class _QuerySet:
    """One user's queries. One that fails is reported as completed too, and soon."""

    rows: list[Row] = field(default_factory=list)
    suspects: list[Row] = field(default_factory=list)  # with a message between their start and their end
    messages: list[str] | None = None  # of the query that is running

    def add(self, row: Row) -> None:
        self.rows.append(row)
        if any(map(QUERY_ERROR.match, self.messages or ())):
            row.failed = "the query failed"
        elif self.messages and not any(map(ROW_COUNT.match, self.messages)):
            self.suspects.append(row)
        self.messages = None

    def judge(self, log: Log, returned: int, line: int) -> None:
        """Find the failures that only the server's message tells of, by how many queries returned rows."""
        lacking = sum(not row.failed for row in self.rows) - returned
        if lacking > 0:
            log.warn(f"only {returned} of {len(self.rows)} queries returned rows", line)
        # Where every query has messages, they are its text: `verbose` is on.
        if lacking > 0 and (len(self.suspects) < len(self.rows) or not returned):
            for row in self.suspects:
                row.failed = "the query got a message, and returned no rows"


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.counted: list[Samples] = []
        self.results: set[str] = set()
        self.recalled_users: str | None = None
        self.query_sets: dict[str, _QuerySet] = defaultdict(_QuerySet)
        self.facts: dict[str, str] = {}
        self.user: str | None = None
        self.procedure: str | None = None

    def read_line(self, line: int, text: str) -> None:
        log = self.log
        if match := RESULT.search(text) or RESULT_BEFORE_4.search(text):
            self._result(line, match, recalled=text.startswith('"'))
        elif text.startswith('"') and (match := USERS.search(text)):
            self.recalled_users = match[1]
        elif "Beginning rampup" in text:
            log.heading("rampup", line).dims["test"] = "tproc-c"
        elif match := USERS.search(text):
            log.heading("users", line).dims["users"] = match[1]
        elif text.endswith("FINISHED FAILED"):
            log.current(line).failed = "a virtual user failed"
        elif text.endswith("Vuser 1:RUNNING"):
            log.heading("start", line)
            self.counted = []
        elif match := COUNTER.match(text):
            stretch = log.stretch()
            times = next_times(self.counted, len(stretch), log.interval)
            self.counted.append(Samples(stretch.lines, times, {TPM: stretch.digits(match, 1)}))
        elif match := QUERY.match(text):
            self._query(line, match)
        elif match := QUERY_START.match(text):
            self.query_sets[match[1]].messages = []
        elif match := RETURNED.match(text):
            self.query_sets.pop(match[1], _QuerySet()).judge(log, int(match[2]), line)
        elif (match := VERSIONS.match(text)) and match.lastgroup and not log.is_unfinished(line):
            self.facts[match.lastgroup] = match[match.lastgroup]
        elif match := MESSAGE.match(text):
            self._message(match[1], match[2])
        else:
            self._profile(line, text)

    def finish(self) -> None:
        if self.counted and not any(run.summaries for run in self.log.runs):
            self.log.current(int(self.counted[0].lines[0])).samples = self.counted
        for run in self.log.runs:
            run.facts |= self.facts
            run.is_numbered = self.log.interval is None

    def _result(self, line: int, match: re.Match[str], *, recalled: bool) -> None:
        """Add a result, unless `job result` only recalls one that the log has already."""
        users, self.recalled_users = self.recalled_users, None
        if recalled and match[0] in self.results:
            return
        self.results.add(match[0])
        if recalled and users:
            self.log.heading("users", line).dims["users"] = users
        values = {NOPM: self.log.number(match["nopm"], line), TPM: self.log.number(match["tpm"], line)}
        run = self.log.put(values, line)
        run.dims["test"] = "tproc-c"
        if match["database"]:
            run.dims["database"] = match["database"]
        run.samples, self.counted = self.counted, []
        run.complete = True

    def _query(self, line: int, match: re.Match[str]) -> None:
        values = {Metric("query_time", "s", "lower"): self.log.number(match[3], line)}
        dims = {"operation": f"query {match[2]}", "user": match[1]}
        run = self.log.put(values, line, **dims)
        self.query_sets[match[1]].add(run.summary(line, **dims))
        run.dims["test"] = "tproc-h"
        run.complete = True

    def _message(self, user: str, text: str) -> None:
        queries = self.query_sets[user]
        if queries.messages is not None or QUERY_ERROR.match(text):
            queries.messages = queries.messages or []
            queries.messages.append(text)

    def _profile(self, line: int, text: str) -> None:
        if match := PROFILE_TITLE.match(text):
            self.log.heading("profile", line).dims |= {"test": "tproc-c profile", "database": match[1]}
            self.user = self.procedure = None
        elif match := PROFILE_USER.match(text):
            self.user, self.procedure = match[1] or "all", None
            run = self.log.current(line)
            if run.complete:
                run = self.log.begin(line)
            run.dims["test"] = "tproc-c profile"
            if match[2]:
                run.dims["users"] = match[2]
                run.complete = True
        elif match := PROCEDURE.match(text):
            self.procedure = match[1]
        elif self.user and self.procedure and text.startswith(("CALLS:", "P99:")):
            values = {
                latency(name.lower()): self.log.number(time, line) for name, time in TIMING.findall(text)
            }
            if match := CALLS.match(text):
                values[Metric("calls")] = float(match[1])
            self.log.put(values, line, operation=self.procedure, user=self.user)


def _parse(log: Log) -> None:
    reader = _Reader(log)
    for line, text in log.lines():
        reader.read_line(line, text)
    reader.finish()


FORMAT = log_format("hammerdb", SIGNATURES, _parse)
