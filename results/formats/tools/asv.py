"""airspeed velocity's result files, format versions 1 and 2: one commit, on one machine and environment."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product
from math import isnan, prod
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, TooLargeError
from results.formats.processes import stated_spread
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._action_benches import unit_metric
from results.formats.tools._benchmarks import IQR_IN_DEVIATIONS, Result, build_rows, warn_of_failures
from results.formats.tools._skips import Skips

DURATION = unit_metric("asv", "s")
# A benchmark's name starts with its kind. The unit of a `track` is not in the file.
METRICS = {
    "time": DURATION,
    "mem": Metric("memory", "B", "lower"),
    "peakmem": Metric("peak_memory", "B", "lower"),
    "track": Metric("value"),
}
MOST_PARAMS = 50  # each is written once, and goes into every row

_KEYS = ("commit_hash", "requirements", "params", "python", "results")
_KIND = re.compile(r"(?:^|\.)(time|mem|peakmem|track)(?:raw)?(?:_|(?-i:[A-Z]))[^.]*$", re.IGNORECASE)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def detect(source: Source) -> bool:
    """Return whether it is a result file, or one of the two that lie beside them and are no results."""
    head = source.head
    if '"commit_hash"' in head or '"benchmark_version"' in head:
        return all(f'"{key}"' in source.text for key in _KEYS)
    is_machine = source.name.endswith("machine.json") and '"machine"' in head and '"version"' in head
    return is_machine or ('"param_names"' in head and '"code"' in head)


def read(source: Source, options: ReadOptions) -> Rows:
    skips, results = Skips(), list[Result]()
    for document in map(js.mapping, js.documents(source)):
        if "results" not in document:
            raise NoResultsError("this describes asv's benchmarks or a machine, and holds no results")
        facts = {key: text or None for key, text in js.texts(js.mapping(document.get("params"))).items()}
        dims = {
            "commit": js.text(document.get("commit_hash")),
            "date": _date(document.get("date")),
            "testbed": facts.pop("machine", None),
            "env": js.text(document.get("env_name")),
        }
        columns = document.get("result_columns")
        for name, entry in js.mapping(document["results"]).items():
            if isinstance(columns, list) and isinstance(entry, list):
                entry = dict(zip(map(str, columns), entry, strict=False))
            fields = entry if isinstance(entry, dict) else {"result": entry}
            results += _cases(Result(name, {}, dims=dims, facts=facts), fields, skips)
    return build_rows("asv", warn_of_failures(results, skips), skips)


def _date(milliseconds: Any) -> str | None:
    try:
        return datetime.fromtimestamp(milliseconds / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def _cases(named: Result, fields: dict[str, Any], skips: Skips) -> Iterator[Result]:
    """Yield a result for each combination of parameters; the last varies fastest."""
    values, params = _listed(fields.get("result")), list(map(_listed, _listed(fields.get("params") or [])))
    if fields.get("result") is None:  # all of them failed
        params = []
    if len(params) > MOST_PARAMS:
        raise TooLargeError(f"`{named.test}` has more than {MOST_PARAMS} parameters")
    if len(values) != prod(map(len, params)):
        raise InputError(f"`{named.test}` should have one result for each combination of its parameters")
    ranges = _quartile_ranges(fields)
    kind = _KIND.search(named.test or "")
    metric = METRICS[kind[1].lower()] if kind else DURATION if ranges else METRICS["track"]
    for at, (value, case) in enumerate(zip(values, product(*params), strict=True)):
        if value is not None and (not js.is_number(value) or isnan(value)):
            skips.add("a benchmark skipped itself, or tracks no number", None)
            continue
        iqr = ranges.get(at)
        yield replace(
            named,
            values={metric: value},
            params={f"param{number}": _param(each) for number, each in enumerate(case, 1)},
            entry=repr(case),
            failed="a benchmark failed" if value is None else None,
            margins={metric: iqr and iqr / 2},  # as asv prints it
            spreads={metric.name: stated_spread(value, iqr and iqr / IQR_IN_DEVIATIONS)},
        )


def _quartile_ranges(fields: dict[str, Any]) -> dict[int, float]:
    stats = [js.mapping(each) for each in _listed(fields.get("stats"))]  # of version 1
    lows, highs = (
        _listed(fields.get(f"stats_{key}", [each.get(key) for each in stats])) for key in ("q_25", "q_75")
    )
    pairs = enumerate(zip(lows, highs, strict=False))
    return {at: high - low for at, (low, high) in pairs if js.is_number(low) and js.is_number(high)}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _param(value: Any) -> str:
    """Return a parameter without the quotes of its `repr`, or an address that changes with each run."""
    return re.sub(r"^u?'([^']+)'$", r"\1", _ADDRESS.sub("", str(value)))


FORMAT = Format("asv", detect, read)
