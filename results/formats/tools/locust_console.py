"""The tables that Locust prints. All but the last of a run are running totals."""

import re
from dataclasses import dataclass, field

from results.formats.tools._locust import percentile_of, test_name
from results.formats.tools._log_runs import Log, log_format
from results.formats.tools._logs import COUNT
from results.formats.tools._requests import AVG, MAX, MEDIAN, MIN, REQUESTS, RPS, STOPS_EARLY, Part, add_parts

HEADER = re.compile(r"(?:Type )?Name # reqs # fails (?:\| )?Avg Min Max (?:\| )?Med")
ROW = re.compile(rf"(.{{1,2000}}?) {COUNT} {COUNT} ?\([\d.]{{1,8}}%\) (.+)")
START = re.compile(r".{0,200}locust\.main: Starting Locust")
RANKS = re.compile(r"(?:Type )?Name ((?:# reqs )?[\d.]{1,9}% .*)")


@dataclass
class _Table:
    is_final: bool  # as far as the lines so far show
    parts: dict[str | None, Part] = field(default_factory=dict)


def _parse(log: Log) -> None:
    tables: list[_Table] = []
    ranks: list[str] = []
    is_running = has_ended = False  # neither, for a table that was pasted alone
    for line, text in log.lines():
        if START.match(text):
            is_running, has_ended = True, False
            tables.append(_Table(False))
        elif "Shutting down" in text:
            has_ended = True
        elif HEADER.match(text):
            if tables and not tables[-1].is_final:
                is_running = True
                tables.pop()
            tables.append(_Table(has_ended))
            ranks, has_ended = [], False
        elif not tables:
            continue
        elif match := RANKS.match(text):
            ranks, tables[-1].is_final = match[1].replace("# reqs", "#").split(), True
        elif ranks:
            _add_percentiles(log, tables[-1], ranks, text, line)
        elif match := ROW.match(text):
            part = _part(log, match, line)
            tables[-1].parts[part.test] = part
    for table in tables:
        add_parts(log, list(table.parts.values()), STOPS_EARLY if is_running and not table.is_final else None)


def _part(log: Log, match: re.Match[str], line: int) -> Part:
    cells = match[4].replace("|", " ").split()
    metrics = (RPS,) if match[1] == "Total" and len(cells) == 1 else (AVG, MIN, MAX, MEDIAN, RPS)
    values = {metric: log.number(cell, line) for metric, cell in zip(metrics, cells, strict=False)}
    return Part(test_name("", match[1]), line, {**values, REQUESTS: int(match[2])}, int(match[3]))


def _add_percentiles(log: Log, table: _Table, ranks: list[str], text: str, line: int) -> None:
    name, *cells = text.rsplit(" ", len(ranks))
    part = table.parts.get(test_name("", name.removeprefix("None ")))
    if part and len(cells) == len(ranks):
        for rank, cell in zip(ranks, cells, strict=True):
            if (metric := percentile_of(rank)) and metric not in part.values:
                part.values[metric] = log.number(cell, line)


FORMAT = log_format("locust-console", {"# reqs": HEADER, "Starting Locust": START}, _parse)
