"""github-action-benchmark's history: its `data.js`, or the same JSON by itself."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._action_benches import Bench, bench_of, results
from results.formats.tools._benchmarks import Result, build_rows
from results.formats.tools._skips import Skips

_PREFIX = re.compile(r"\s*window\.BENCHMARK_DATA\s*=")
_ENTRIES = re.compile(r'"entries"\s*:\s*\{')
_BENCHES = re.compile(r'"benches"\s*:\s*\[')


class _Entry(NamedTuple):
    date: datetime
    commit: str
    suite: str
    fields: dict[str, Any]


def detect(source: Source) -> bool:
    head = source.head
    is_plain = head.lstrip().startswith("{") and _ENTRIES.search(head) and _BENCHES.search(head)
    return bool(is_plain or _PREFIX.match(head))


def read(source: Source, options: ReadOptions) -> Rows:
    prefix = _PREFIX.match(source.head)
    entries = [
        _Entry(_date(fields), _commit(fields), suite, fields)
        for document in js.documents(source, prefix[0] if prefix else "")
        for suite, listed in js.mapping(js.mapping(document).get("entries")).items()
        for fields in js.objects(listed, f"the suite `{suite}`")
    ]
    has_suites = len({entry.suite for entry in entries}) > 1
    skips, found = Skips(), []
    for number, entry in enumerate(_with_shared_dates(entries)):
        run = {
            "commit": entry.commit,
            "date": entry.date.replace(tzinfo=None).isoformat(timespec="seconds") + "Z",
            "suite": entry.suite if has_suites else None,
        }
        for result in results(js.text(entry.fields.get("tool")) or "", list(_benches(entry, skips)), skips):
            found.append(replace(result, dims={**run, **result.dims}, process=number))
    return build_rows("github-action-benchmark", _with_one_direction(found), skips)


def _commit(fields: dict[str, Any]) -> str:
    if commit := js.text(js.mapping(fields.get("commit")).get("id")):
        return commit
    raise InputError("an entry has no `commit` with an `id`")


def _date(fields: dict[str, Any]) -> datetime:
    """Return when the entry was recorded. Its commit's `timestamp` may be the author's, or a repository's."""
    date: Any = fields.get("date")
    try:
        found = (
            datetime.fromtimestamp(date / 1000, UTC) if js.is_number(date) else datetime.fromisoformat(date)
        )
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        raise InputError(
            f"the `date` of commit {_commit(fields)} should be milliseconds since 1970"
        ) from None


def _with_shared_dates(entries: list[_Entry]) -> Iterator[_Entry]:
    """Make one run of a commit's suites, which end minutes apart. A suite that comes again starts a rerun."""
    runs: dict[str, tuple[datetime, set[str]]] = {}
    for entry in sorted(entries, key=lambda each: each.date):
        if entry.commit not in runs or entry.suite in runs[entry.commit][1]:
            runs[entry.commit] = entry.date, set()
        date, suites = runs[entry.commit]
        suites.add(entry.suite)
        yield entry._replace(date=date)


def _benches(entry: _Entry, skips: Skips) -> Iterator[Bench]:
    for fields in js.objects(entry.fields.get("benches"), f"`benches` of commit {entry.commit}"):
        if bench := bench_of(fields, skips):
            yield bench


def _with_one_direction(found: list[Result]) -> list[Result]:
    """Name apart the metrics of one name that one suite wants higher and another lower."""
    metrics = {metric for result in found for metric in result.values}
    directions = Counter(name for name, _ in {(metric.name, metric.better) for metric in metrics})
    names = {
        each: replace(each, name=f"{each.name}_{each.better}")
        for each in metrics
        if directions[each.name] > 1
    }
    return [
        replace(
            each,
            values={names.get(key, key): v for key, v in each.values.items()},
            margins={names.get(key, key): v for key, v in each.margins.items()},
        )
        for each in found
    ]


FORMAT = Format("github-action-benchmark", detect, read)
