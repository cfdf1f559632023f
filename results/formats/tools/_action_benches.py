"""What github-action-benchmark kept of each tool's output, named as that tool's own reader names it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from results.formats.json_text import storable_json
from results.formats.rows import Better, Metric
from results.formats.tools import _gbench_runs as gbench
from results.formats.tools import _jmh_scores as jmh
from results.formats.tools import _json_documents as js
from results.formats.tools import go
from results.formats.tools._benchmarks import Result, Values
from results.formats.tools._csv_records import DECIMAL
from results.formats.tools._skips import Skips
from results.formats.values.units import canonical_unit, unit_kind

DECLARED: dict[str, Better] = {"customBiggerIsBetter": "higher", "customSmallerIsBetter": "lower"}
CUSTOM = "custom"  # their input, which does not say which of the two it is for
OF_OTHER_UNITS: dict[str, Better] = {"benchmarkjs": "higher", "pytest": "higher", CUSTOM: "none"}
GROUPED = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?"  # 1,234.5, in every locale
BY_KIND: dict[str | None, tuple[str, Better]] = {
    "time": ("duration", "lower"),
    "size": ("size", "lower"),
    "count/time": ("rate", "higher"),
    "size/time": ("bandwidth", "higher"),
}

CARGO_ERROR = re.compile(r"error: (?:bench failed|could not compile)")
_MARGIN = re.compile(rf"(?:±|\+/?-|stddev:)? ?({DECIMAL}) ?(.*)")


class Bench(NamedTuple):
    name: str
    value: float
    unit: str
    extra: str
    range: str

    @property
    def margin(self) -> float | None:
        """Return the `range`, if it is a `±` or a deviation in the value's unit or in percent."""
        found = _MARGIN.fullmatch(self.range.strip())
        if not found or found[2] not in ("", "%", self.unit):
            return None
        return float(found[1]) * (self.value / 100 if found[2] == "%" != self.unit else 1)

    def said(self, pattern: str) -> str | None:
        found = re.search(f"^{pattern}$", self.extra, re.MULTILINE)
        return found[1] if found else None


def bench_of(fields: dict[str, Any], skips: Skips) -> Bench | None:
    name, value, unit, extra, margin = (js.text(fields.get(key)) or "" for key in Bench._fields)
    if name.strip() and re.fullmatch(DECIMAL, value.strip()):
        return Bench(name, float(value), unit.strip(), extra, margin)
    skips.add("skipped a result that has no name, or no number for its value", None)
    return None


def numbered(found: Iterable[Result]) -> Iterator[Result]:
    """Keep apart the results of one name and first metric, as those of two binaries are."""
    seen = Counter[str]()
    for result in found:
        metrics = [metric.name for metric in result.values]
        seen[key := repr((result.test, result.dims, result.params, metrics[:1]))] += 1
        yield replace(result, entry=seen[key]) if result.test else result


def results(tool: str, benches: list[Bench], skips: Skips) -> Iterator[Result]:
    """Yield one entry's results. Only Go and Google Benchmark list a name again for a repeat."""
    if tool == "go":
        yield from _go(benches)
        return
    runs, found = [], []
    for bench in benches:
        metric = unit_metric(tool, bench.unit)
        if tool == "googlecpp" and metric.name == "duration":
            runs.append(_gbench_run(bench, metric.unit or ""))
            continue
        result = Result(bench.name, {metric: bench.value})
        if tool == "jmh" and metric.name in ("duration", "rate"):
            result = _jmh(bench, "thrpt" if metric.name == "rate" else "avgt", skips)
        elif tool == "pytest" and metric.name == "rate":
            result = _pytest(bench, replace(metric, name="ops"))
        elif tool == "benchmarkdotnet" and metric.name == "duration":
            result = Result(bench.name, {replace(metric, name="mean"): bench.value})
        # pytest's is a deviation of the time. Catch2's has lost its unit, which need not be the value's.
        margin = None if tool in ("pytest", "catch2") else bench.margin
        found.append(replace(result, margins=dict.fromkeys(result.values, margin)))
    yield from numbered(found)
    yield from gbench.results(runs, skips)


def unit_metric(tool: str, written: str) -> Metric:
    """Return the metric that a unit implies. The action gives a tool one direction, whatever the unit."""
    unit = (canonical_unit(written) or "").removesuffix("/op") or None
    name, better = BY_KIND.get(unit_kind(unit), (None, OF_OTHER_UNITS.get(tool, "lower")))
    return Metric(name or unit or written or "value", unit, DECLARED.get(tool, better))


def _go(benches: list[Bench]) -> Iterator[Result]:
    """Yield a result for each line. Its metrics are in the first one's `unit`, in `NAME - UNIT`, or both."""
    lines: list[tuple[str, Bench, Values]] = []
    for bench in benches:
        unit, *rest = bench.unit.split() or ["value"]
        name, metric = bench.name.removesuffix(f" - {unit}"), go.unit_metric(unit, {})
        goes_on = lines and lines[-1][0] == name != bench.name
        if not goes_on or (metric in lines[-1][2] and lines[-1][1].name != name):
            lines.append((name, bench, {}))
        lines[-1][2][metric] = bench.value
        for value, other in zip(rest[::2], rest[1::2], strict=False):
            if re.fullmatch(DECIMAL, value):
                lines[-1][2][go.unit_metric(other, {})] = float(value)
    for name, bench, values in lines:
        name, _, package = name.partition(" (")
        test, params = go.split_name(name)
        dims = {"pkg": package.removesuffix(")") or None, "procs": bench.said("([0-9]+) procs") or "1"}
        yield Result(test, values, full_name=name, dims=dims, params=params)


def _gbench_run(bench: Bench, unit: str) -> gbench.Run:
    values: Values = {gbench.time_metric("real_time", unit): bench.value}
    if cpu := bench.said(f"cpu: ({DECIMAL}) {unit}"):
        values[gbench.time_metric("cpu_time", unit)] = float(cpu)
    return gbench.Run(bench.name, values=values)


def _jmh(bench: Bench, mode: str, skips: Skips) -> Result:
    name, params = bench.name, {}
    method, _, rest = name.partition(" ( ")
    with suppress(ValueError, RecursionError):
        name, params = method, js.texts(js.mapping(json.loads(storable_json(rest.removesuffix(" )")))))
    threads = bench.said("threads: ([0-9]+)")
    score = jmh.Score(name, mode, bench.value, bench.unit, threads=threads, params=params)
    return next(jmh.results([score], skips))


def _pytest(bench: Bench, metric: Metric) -> Result:
    function, _, case = bench.name.partition("[")
    module, _, test = function.rpartition("::")
    params = {"param": case.removesuffix("]") or None}
    return Result(test or function, {metric: bench.value}, dims={"module": module or None}, params=params)
