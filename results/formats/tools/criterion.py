"""Criterion.rs: what it prints, the files of `target/criterion`, and cargo-criterion's JSON messages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._action_benches import numbered, unit_metric
from results.formats.tools._benchmarks import Result, build_rows, warn_of_failures, with_interval
from results.formats.tools._criterion_console import SIGNATURES, console_results
from results.formats.tools._criterion_folder import named_by_path
from results.formats.tools._csv_records import header_with, records
from results.formats.tools._logs import has_line
from results.formats.tools._skips import Skips

NAME = "criterion"

_TIMES = ("sample_measured_value", "sample_time_nanos")  # the second is of old versions
_RAW = ("group", "function", "value", "unit", "iteration_count", *_TIMES)
_CSV_HEADER = header_with("|".join(_TIMES), "iteration_count")
_OLD_SAMPLE = re.compile(
    r"\[\[((?:\d{1,15}\.0,){9,5000}\d{1,15}\.0)\],\[(?:\d{1,20}\.0,)*\d{1,20}\.0\]\]\s*$"
)
_MESSAGE = re.compile(r'"reason": ?"benchmark-complete"')


def detect(source: Source) -> bool:
    has_begun = "/release/deps/" in source.head and "\nBenchmarking " in source.head
    return (
        has_begun
        or _is_old_sample(source)
        or _is_json(source)
        or _is_csv(source)
        or has_line(source, SIGNATURES)
    )


def _is_json(source: Source) -> bool:
    is_keyed = '"point_estimate"' in source.head or '"sampling_mode"' in source.head
    first = js.mapping(js.first_document(source) if is_keyed else None)
    mean = js.mapping(first.get("mean") or first.get("Mean"))
    is_file = mean.keys() >= {"point_estimate", "confidence_interval"} or first.keys() >= {"iters", "times"}
    return is_file or bool(_MESSAGE.search(source.head))


def _is_old_sample(source: Source) -> bool:
    """Return whether it is two lists, the first of counts that rise by one step."""
    lists = _OLD_SAMPLE.match(source.head)
    counts = [float(each) for each in re.findall(r"[\d.]+", lists[1])] if lists else []
    return bool(counts) and counts == [counts[0] * (at + 1) for at in range(len(counts))]


def _is_csv(source: Source) -> bool:
    return "iteration_count" in source.head.lower() and bool(_CSV_HEADER.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    found: Iterator[Result]
    if _is_old_sample(source):
        raise NoResultsError(
            "this is an old Criterion's `sample.json`; upload the `estimates.json` beside it"
        )
    if _is_json(source):
        found = (each for fields in js.each_object(source) for each in _json(fields, source.name))
    elif _is_csv(source):
        found = _raw_samples(source, skips)
    else:
        found = numbered(console_results(source, skips))
    return build_rows(NAME, warn_of_failures(list(found), skips), skips, source)


def _json(document: dict[str, Any], path: str) -> Iterator[Result]:
    fields = {key.lower(): value for key, value in document.items()}  # old versions wrote `Mean`
    if "sampling_mode" in fields:
        counts, times = (js.numbers(fields.get(key), f"`{key}`") for key in ("iters", "times"))
        if len(counts) != len(times):
            raise InputError("`iters` and `times` should be lists of one length")
        named = named_by_path(path)
        yield from (_sample(named, time, count) for time, count in zip(times, counts, strict=True))
    elif fields.get("reason") == "benchmark-complete":
        typical = js.mapping(fields.get("typical") or fields.get("mean"))
        yield _estimate(Result(js.name_at(fields, "id"), {}), typical, typical, "estimate")
    elif "reason" not in fields:
        if not fields.keys() & {"std_dev", "stddev"}:
            raise NoResultsError("this holds only Criterion's changes; the times are in `new/estimates.json`")
        typical = js.mapping(fields.get("slope") or fields.get("mean"))  # the one that it prints
        yield _estimate(named_by_path(path), typical, typical.get("confidence_interval"), "point_estimate")


def _estimate(result: Result, typical: dict[str, Any], interval: Any, key: str) -> Result:
    low, high = (
        js.number(js.mapping(interval).get(end), f"`{end}`") for end in ("lower_bound", "upper_bound")
    )
    metric = unit_metric(NAME, js.text(typical.get("unit")) or "ns")
    margin = None if low is None or high is None else (high - low) / 2
    return with_interval(result, metric, js.number(typical.get(key), f"`{key}`"), margin)


def _raw_samples(source: Source, skips: Skips) -> Iterator[Result]:
    before, baseline = None, named_by_path(source.name).dims.get("baseline")
    for record in records(source, _CSV_HEADER, skips, spellings=_RAW, drops_cut_number=False):
        cells = record.cells
        time, count = (
            next((record.number(name) for name in names if name in cells), None)
            for names in (_TIMES, ["iteration_count"])
        )
        # A benchmark's counts never fall, so one that was cut short shows.
        if record.line == len(source.lines) and not (before and count and count >= before):
            skips.add("skipped a result that is damaged or cut short", record.line)
            continue
        test, before = "/".join(filter(None, map(cells.get, ("group", "function")))), count
        named = Result(
            test, {}, record.line, dims={"value": cells.get("value") or None, "baseline": baseline}
        )
        yield _sample(named, time, count, cells.get("unit") or "ns")


def _sample(named: Result, time: float | None, count: float | None, unit: str = "ns") -> Result:
    each = time / count if time is not None and count else None
    return replace(named, values={unit_metric(NAME, unit): each}, process=0)


FORMAT = Format(NAME, detect, read)
