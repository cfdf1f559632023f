"""Bencher Metric Format: for each benchmark and measure, a value and perhaps its bounds."""

from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._benchmarks import Result, build_rows, snake_case
from results.formats.tools._skips import Skips
from results.formats.values.name_directions import guess_better
from results.formats.values.names import unit_in_name

KEYS = ("value", "lower_value", "upper_value")
# Bencher's own measures. The units of any other are kept on its server.
BUILT_IN = {
    "latency": Metric("latency", "ns", "lower"),
    "throughput": Metric("throughput", "1/s", "higher"),
    "build_time": Metric("build_time", "s", "lower"),
    "file_size": Metric("file_size", "B", "lower"),
}


def detect(source: Source) -> bool:
    return '"value"' in source.head and _is_report(js.first_document(source))


def _is_report(document: Any) -> bool:
    benchmarks = js.mapping(document).values()
    values = [js.mapping(each) for measures in benchmarks for each in js.mapping(measures).values()]
    is_nested = all(isinstance(each, dict) for each in benchmarks)
    return is_nested and bool(values) and all({"value"} <= each.keys() <= {*KEYS} for each in values)


def read(source: Source, options: ReadOptions) -> Rows:
    results = []
    for document in js.documents(source):
        if not _is_report(document):
            raise InputError("each benchmark should name its measures, and each measure have a `value`")
        results += [_result(name, measures) for name, measures in document.items()]
    return build_rows("bencher", results, Skips())


def _result(name: str, measures: dict[str, dict[str, Any]]) -> Result:
    values, margins = {}, {}
    for measure, fields in measures.items():
        own = snake_case(measure)
        unit = unit_in_name(own)
        metric = BUILT_IN.get(own) or Metric(measure, unit, guess_better(own, unit))
        value, low, high = (js.number_at(fields, key, name) for key in KEYS)
        values[metric] = value
        if value is not None and low is not None and high is not None and low <= value <= high:
            margins[metric] = (high - low) / 2
    return Result(name, values, margins=margins)


FORMAT = Format("bencher", detect, read)
