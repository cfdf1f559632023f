"""The names of Locust's columns and requests, in its CSV files and on its console."""

import re
from functools import lru_cache

from results.formats.rows import Metric
from results.formats.tools._csv_records import Record
from results.formats.tools._logs import latency, percentile
from results.formats.tools._requests import AVG, MAX, MEDIAN, MIN, REQUESTS, RESPONSE_SIZE, RPS, Part

COLUMNS = {
    "request count": REQUESTS,
    "# requests": REQUESTS,
    "requests/s": RPS,
    "average response time": AVG,
    "median response time": MEDIAN,
    "min response time": MIN,
    "max response time": MAX,
    "average content size": RESPONSE_SIZE,
}
FAILURES = ("failure count", "# failures")
RANK = re.compile(r"(\d{1,3}(?:[.,]\d{1,6})?) ?%")


def test_name(method: str, name: str) -> str | None:
    """Return `GET /cart`, or None for the total."""
    test = f"{'' if method == 'None' else method} {name}".strip()
    return None if test in ("Aggregated", "Total") else test


@lru_cache(maxsize=1000)
def percentile_of(column: str) -> Metric | None:
    return latency(percentile(found[1])) if (found := RANK.fullmatch(column)) else None


def is_own(column: str) -> bool:
    others = ("type", "method", "name", "failures/s", "requests failed/s")
    return column.lower() in (*COLUMNS, *FAILURES, *others) or bool(RANK.fullmatch(column))


def part_of(record: Record) -> Part:
    """Return a row's figures. The median is taken from its own column, which is less rounded than `50%`."""
    cells = {name.lower(): text for name, text in record.cells.items()}
    part = Part(test_name(cells.get("type", cells.get("method", "")), cells.get("name", "")), record.line)
    for name in record.header:
        key = name.lower().removeprefix("total ")
        if key in FAILURES:
            part.errors = record.number(name)
        elif (metric := COLUMNS.get(key) or percentile_of(key)) and (
            metric != MEDIAN or key in COLUMNS or MEDIAN not in part.values
        ):
            part.values[metric] = record.number(name)
    return part
