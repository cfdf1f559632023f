"""pytest-benchmark's JSON, from --benchmark-json or --benchmark-save."""

import re
from dataclasses import replace
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.processes import BATCHES, stated_spread
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._benchmarks import IQR_IN_DEVIATIONS, Result, Texts, build_rows, summary_margins
from results.formats.tools._skips import Skips

METRICS = (
    *(Metric(name, "s", "lower") for name in ("mean", "median", "min", "max")),
    *(Metric(name, "s") for name in ("stddev", "iqr")),
    Metric("ops", "1/s", "higher"),
    Metric("rounds", undirected=True),
)
FACTS = ("node", "system", "release", "machine", "python_implementation", "python_compiler")

_BENCHMARKS = re.compile(r'"benchmarks"\s*:\s*\[')


def detect(source: Source) -> bool:
    head = source.head
    keyed = '"machine_info"' in head or ('"fullname"' in head and '"stats"' in head)
    return keyed and bool(_BENCHMARKS.search(head))


def read(source: Source, options: ReadOptions) -> Rows:
    results: list[Result] = []
    for document in map(js.mapping, js.documents(source)):
        machine = js.mapping(document.get("machine_info"))
        cpu = js.texts(js.mapping(machine.get("cpu")))
        facts = {"cpu": cpu.get("brand_raw") or cpu.get("brand") or None, "cpu_count": cpu.get("count")}
        facts |= {key: js.text(machine.get(key)) or None for key in FACTS}
        context = {
            "python": js.text(machine.get("python_version")),
            "commit": js.text(js.mapping(document.get("commit_info")).get("id")),
            "date": js.text(document.get("datetime")),
        }
        entries = js.objects(document.get("benchmarks"), "pytest-benchmark's `benchmarks`")
        # One test's cases must all be told apart in the same way.
        by_id = {_function(entry) for entry in entries if not _has_plain_params(entry)}
        for entry in entries:
            result = _result(entry, context, len(results), by_id=_function(entry) in by_id)
            results.append(replace(result, facts=facts, margins=summary_margins(result.values)))
    return build_rows("pytest-benchmark", results, Skips())


def _function(entry: dict[str, Any]) -> str:
    return js.name_at(entry, "fullname" if "fullname" in entry else "name").partition("[")[0]


def _has_plain_params(entry: dict[str, Any]) -> bool:
    """Return whether no parameter is an object, whose text may hold an address that changes."""
    params = js.mapping(entry.get("params"))
    texts = [js.text(value) for value in params.values() if value is not None]
    return bool(params) and all(text is not None and not text.startswith("UNSERIALIZABLE[") for text in texts)


def _result(entry: dict[str, Any], context: Texts, number: int, *, by_id: bool) -> Result:
    """Return one row: the rounds ran back to back, so they are one process's iterations."""
    name = js.name_at(entry, "name")
    test, _, case = name.partition("[")
    stats = entry.get("stats")
    if not isinstance(stats, dict):
        raise InputError(f"`{name}` has no `stats`")
    params = {key: str(value) for key, value in js.mapping(entry.get("params")).items()}
    return Result(
        test,
        {metric: js.number_at(stats, metric.name, name) for metric in METRICS},
        full_name=name,
        dims={"module": _function(entry).rpartition("::")[0] or None},
        params={"param": case.removesuffix("]") or None} if by_id else params,
        notes={"group": js.text(entry.get("group"))},
        context={**context, **js.texts(js.mapping(entry.get("extra_info")))},
        entry=number,
        spreads=_spreads(stats, name),
    )


def _spreads(stats: dict[str, Any], name: str) -> dict[str, float | None]:
    """Return the rounds' usual spread. Odd slow ones add to the mean's, by what they move a batch."""
    mean, deviation, median, iqr, rounds = (
        js.number_at(stats, key, name) for key in ("mean", "stddev", "median", "iqr", "rounds")
    )
    whole = stated_spread(mean, deviation)
    if whole is None or not rounds or rounds < 2:
        return {}
    usual = stated_spread(median, iqr and iqr / IQR_IN_DEVIATIONS)
    usual = whole if usual is None else usual
    of_mean = min(whole, usual + whole * BATCHES / rounds)
    return {"mean": of_mean, "ops": of_mean, "median": usual, "min": usual}


FORMAT = Format("pytest-benchmark", detect, read)
