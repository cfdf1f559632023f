"""pyperf and pyperformance: their JSON, and the lines `Mean +- std dev:`."""

import re
from collections.abc import Iterator
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._action_benches import numbered, unit_metric
from results.formats.tools._benchmarks import Result, build_rows, warn_of_failures, with_deviation
from results.formats.tools._logs import clean_lines, searched_text
from results.formats.tools._skips import Skips
from results.formats.values.units import canonical_unit, conversion_factor

NAME = "pyperf"
METRICS = {
    "second": unit_metric(NAME, "s"),
    "byte": Metric("memory", "B", "lower"),
    "integer": Metric("value"),
}
CONTEXT = {"python": "python_version", "cpu": "cpu_model_name", "commit": "commit_id"}
FACTS = (
    *("python_implementation", "python_compiler", "python_cflags", "python_config_args", "platform"),
    *("hostname", "cpu_count", "cpu_affinity", "cpu_config", "aslr", "perf_version", "performance_version"),
)

_LABEL = "Mean +- std dev:"
_RUNS = re.compile(r'"runs"\s*:\s*\[\s*\{\s*"(?:metadata|values|warmups|samples)"')
_AMOUNT = r"([0-9]{1,20}(?:\.[0-9]{1,20})?) (ns|us|ms|sec|bytes?|[kKM]i?B)\b"
_SIDE = re.compile(rf"(?:\[([^\]]{{1,300}})\] )?{_AMOUNT} \+- {_AMOUNT}")
_HEADING = re.compile(r"### (.+) ###")
_FAILURE = re.compile(r"ERROR: Benchmark (\S+) (?:failed|timed out)")


def detect(source: Source) -> bool:
    return _is_json(source) or f"{_LABEL} " in searched_text(source)


def _is_json(source: Source) -> bool:
    head = source.head
    return '"benchmarks"' in head and ('"values"' in head or '"warmups"' in head) and bool(_RUNS.search(head))


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    if not _is_json(source) and _LABEL in source.text:
        printed = list(numbered(_printed(source, skips)))
        return build_rows(NAME, warn_of_failures(printed, skips), skips, source)
    results: list[Result] = []
    for suite in map(js.mapping, js.documents(source)):
        for benchmark in js.objects(suite.get("benchmarks"), "pyperf's `benchmarks`"):
            own = js.mapping(benchmark.get("metadata") or benchmark.get("common_metadata"))
            results += _values(benchmark, js.mapping(suite.get("metadata")) | own, len(results), skips)
    return build_rows(NAME, results, skips)


def _values(benchmark: dict[str, Any], metadata: dict[str, Any], first: int, skips: Skips) -> list[Result]:
    """Return each value. A run is a process; its warm-ups, and the runs that only calibrate, have none."""
    name, stated = js.name_at(metadata, "name"), js.texts(metadata)
    if (metric := METRICS.get(stated.get("unit") or "second")) is None:
        raise InputError(f"the `unit` of `{name}` should be one of {', '.join(METRICS)}")
    context, facts = (
        {key: stated.get(own) for key, own in CONTEXT.items()},
        {key: stated.get(key) for key in FACTS},
    )
    results = [
        Result(name, {metric: value}, context=context, facts=facts, process=process)
        for process, run in enumerate(js.objects(benchmark.get("runs"), f"`runs` of `{name}`"), first)
        for value in js.numbers(run.get("values", run.get("samples", [])), f"the values of `{name}`")
    ]
    if not results:
        skips.add("a benchmark has only warm-ups", None)
    return results


def _printed(source: Source, skips: Skips) -> Iterator[Result]:
    heading, above = None, ""
    seen = set()  # pyperformance prints each result again at its end, and `compare_to` its base for each file
    for line, text in clean_lines(source):
        before, label, rest = text.partition(_LABEL)
        sides = list(_SIDE.finditer(rest))
        if found := _HEADING.fullmatch(text):
            heading = found[1]
        elif text in ("-" * len(above), "=" * len(above)):
            heading = above
        elif found := _FAILURE.match(text):
            yield Result(found[1], {METRICS["second"]: None}, line, failed="a benchmark failed")
        elif label and len(sides) <= ("->" in rest or "-&gt;" in rest):
            skips.add("skipped a result that is damaged or cut short", line)
        elif label:
            name = before.strip().removesuffix(":") or heading or "timeit"
            for side, unnamed in zip(sides, ("base", "changed") if sides[1:] else (None,), strict=False):
                if (name, side[0]) not in seen:
                    seen.add((name, side[0]))
                    yield _result(Result(name, {}, line, dims={"config": side[1] or unnamed}), side)
        above = text


def _result(named: Result, side: re.Match[str]) -> Result:
    """Add the mean, in the unit that the JSON has. pyperf's kB and MB are of 1024."""
    units = [canonical_unit({"kB": "KiB", "MB": "MiB"}.get(side[at], side[at])) or "" for at in (3, 5)]
    metric = METRICS["second" if conversion_factor(units[0], "s") else "byte"]
    mean, deviation = (
        float(f"{float(side[at]) * (conversion_factor(unit, metric.unit or '') or 0):.12g}")
        for at, unit in zip((2, 4), units, strict=True)
    )
    return with_deviation(named, metric, mean, deviation)


FORMAT = Format(NAME, detect, read)
