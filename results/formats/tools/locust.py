"""Locust's statistics: `--csv`, the web page's download, and `--json`."""

import re
from dataclasses import replace
from itertools import accumulate
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import NoResultsError
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import Record, header_with, own_header
from results.formats.tools._json_documents import documents, mapping, number_at, objects
from results.formats.tools._locust import is_own, part_of, test_name
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import latency
from results.formats.tools._requests import (
    AVG,
    MAX,
    MIN,
    REQUESTS,
    RPS,
    Part,
    add_parts,
    added_columns,
    log_records,
    tables,
)

HEADER = header_with("Name", "Request Count|# requests", "Failure Count|# failures", "Requests/s")
DISTRIBUTION = own_header("Name", "# requests", "50%", "66%")  # a file of its own before 0.14
ERRORS = own_header("Method", "Name", "Error", "Occurr?ences")
JSON_KEYS = ("num_requests", "num_failures", "total_response_time", "min_response_time", "max_response_time")
RANKS = (50, 90, 95, 99)


def _is_json(source: Source) -> bool:
    return all(f'"{key}"' in source.head for key in (*JSON_KEYS, "num_none_requests"))


def _detect(source: Source) -> bool:
    return _is_json(source) or any(each.search(source.head) for each in (HEADER, DISTRIBUTION, ERRORS))


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log("locust", source)
    if _is_json(source):
        for document in documents(source):
            add_parts(log, list(map(_json_part, objects(document, "Locust's JSON"))))
    elif header := next((each for each in (HEADER, DISTRIBUTION) if each.search(source.head)), None):
        for parts in tables(_part(log, record) for record in log_records(log, source, header)):
            add_parts(log, parts)
    elif ERRORS.search(source.head):
        raise NoResultsError(
            "this is Locust's list of errors; its results are in the file named `_stats.csv`"
        )
    return log.build()


def _part(log: Log, record: Record) -> Part:
    own = [name for name in record.header if is_own(name)]
    label = next((name for name in own if name.lower() == "name"), record.header[0])
    return replace(part_of(record), dims=added_columns(log, record, label, own))


def _json_part(entry: dict[str, Any]) -> Part:
    test = test_name(str(entry.get("method") or ""), str(entry.get("name"))) or "Aggregated"
    keys = (*JSON_KEYS, "start_time", "last_request_timestamp")
    requests, errors, spent, least, most, start, end = (number_at(entry, key, test) for key in keys)
    buckets = mapping(entry.get("response_times"))
    counts = sorted(
        (int(ms), number_at(buckets, ms, test) or 0) for ms in buckets if re.fullmatch(r"[0-9]{1,12}", ms)
    )
    so_far = list(accumulate(count for _, count in counts))
    values = {RPS: requests / (end - start) if requests and start and end and end > start else None}
    if so_far and so_far[-1] > 0:
        values[AVG] = spent and spent / so_far[-1]
        for rank in RANKS:
            reached = (
                ms for (ms, _), seen in zip(counts, so_far, strict=True) if seen * 100 > so_far[-1] * rank
            )
            values[latency(f"p{rank}")] = next(reached)
    return Part(test, 1, values | {MIN: least, MAX: most, REQUESTS: requests}, errors)


FORMAT = Format("locust", _detect, _read)
