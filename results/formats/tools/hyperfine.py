"""hyperfine's --export-json and --export-csv, versions 1 and 2, and what it prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._benchmarks import (
    Result,
    Texts,
    Values,
    build_rows,
    summary_margins,
    summary_spreads,
)
from results.formats.tools._command_templates import templates
from results.formats.tools._csv_records import Record, own_header, records
from results.formats.tools._hyperfine_console import SIGNATURES, console_results, time_metric
from results.formats.tools._logs import has_line
from results.formats.tools._skips import Skips
from results.formats.values.units import canonical_unit

WALL_CLOCK = "time_wall_clock"
STATISTICS = ("mean", "stddev", "median", "min", "max")
VERSION_1_SUMMARY = (*STATISTICS, "user", "system")
PER_RUN_NAMES = {
    WALL_CLOCK: "wall_time",
    "time_cpu": "cpu_time",
    "time_user": "user_time",
    "time_system": "system_time",
    "memory_peak_resident": "peak_memory",
}
MEAN_NAMES = {"time_user": "user", "time_system": "system"}

_CSV_HEADER = own_header(
    "command", r"mean|\w{1,40}_unit", r"(?:\w{1,40}_)?stddev", r"user|\w{1,40}_mean", r"system|\w{1,40}_unit"
)
_CSV_NAMES = ("command", *VERSION_1_SUMMARY)
_JSON_RESULTS = re.compile(r'"results"\s*:\s*\[\s*\{')
_JSON_KEYS = (('"command"', '"mean"', '"stddev"', '"user"', '"system"'), ('"command"', f'"{WALL_CLOCK}"'))


@dataclass
class _Command:
    name: str
    params: dict[str, str]
    summary: Values
    runs: list[tuple[Values, str | None]] = field(default_factory=list)  # each with why it failed
    line: int | None = None
    added: Texts = field(default_factory=dict)


def detect(source: Source) -> bool:
    return _is_csv(source) or _is_json(source) or has_line(source, SIGNATURES)


def _is_json(source: Source) -> bool:
    keyed = any(all(key in source.head for key in keys) for keys in _JSON_KEYS)
    return keyed and bool(_JSON_RESULTS.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    if _is_csv(source):
        commands = [_from_csv(record) for record in records(source, _CSV_HEADER, skips, spellings=_CSV_NAMES)]
    elif not _is_json(source) and has_line(source, SIGNATURES):
        return build_rows("hyperfine", list(console_results(source, skips)), skips, source)
    else:
        commands = [
            _from_json(entry)
            for document in js.documents(source)
            for entry in js.objects(js.mapping(document).get("results"), "hyperfine's `results`")
        ]
    return build_rows("hyperfine", list(_results(commands)), skips)


def _is_csv(source: Source) -> bool:
    return bool(_CSV_HEADER.search(source.head))


def _results(commands: list[_Command]) -> Iterator[Result]:
    tests = templates([(command.name, command.params) for command in commands])
    for entry, (command, test) in enumerate(zip(commands, tests, strict=True)):
        failures = sum(failed is not None for _, failed in command.runs)
        verdict = f"{failures} of {len(command.runs)} runs failed" if failures else None
        for values, failed in [(command.summary, verdict), *command.runs]:
            yield Result(
                test,
                values,
                command.line,
                full_name=command.name,
                params=command.params,
                context=command.added,
                entry=entry,
                is_repeat=values is not command.summary,
                failed=failed,
                process=0,  # its runs follow each other, and share the state that the machine is in
                spreads=summary_spreads(values),
                margins=summary_margins(values),
            )


def _metric(name: str, unit: str | None) -> Metric:
    return time_metric(name, canonical_unit(unit or ""))


def _summary_names(quantity: str) -> dict[str, str]:
    """Return version 2's statistics of a quantity, under version 1's names where it had them."""
    if quantity == WALL_CLOCK:
        return {statistic: statistic for statistic in STATISTICS}
    return {"mean": MEAN_NAMES.get(quantity, f"{PER_RUN_NAMES.get(quantity, quantity)}_mean")}


def _from_csv(record: Record) -> _Command:
    cells = record.cells
    columns = {name: _metric(name, "s") for name in VERSION_1_SUMMARY}
    params = {}
    for column, text in cells.items():
        if column.lower().startswith("parameter") and text:
            params[re.sub("(?i)^parameter_", "", column)] = record.text(column)
        elif column.endswith("_unit") and not column.lower().startswith("parameter"):
            quantity = column.removesuffix("_unit")
            columns |= {
                f"{quantity}_{key}": _metric(name, text) for key, name in _summary_names(quantity).items()
            }
    summary = {metric: record.number(name) for name, metric in columns.items() if name in cells}
    added = record.added(rf"parameter.*|(?:\w+_)?(?:unit|{'|'.join(_CSV_NAMES)})")
    return _Command(cells["command"], params, summary, line=record.line, added=added)


def _from_json(entry: dict[str, Any]) -> _Command:
    name = js.name_at(entry, "name" if entry.get("name") else "command")
    given = js.mapping(entry.get("parameters")) or {"parameter": entry.get("parameter")}
    texts = {key: js.text(js.mapping(value).get("value", value)) for key, value in given.items()}
    params = {key: text for key, text in texts.items() if text is not None}
    if "measurements" in entry:
        runs = js.objects(entry["measurements"], f"`measurements` of `{name}`")
        return _Command(name, params, _summary(entry, name), [_run(run, name) for run in runs])
    summary = {_metric(key, "s"): js.number_at(entry, key, name) for key in VERSION_1_SUMMARY}
    # `memory_usage_byte` is left out: it is the peak of all commands so far, not of this run.
    times = entry.get("times") or []
    codes = entry.get("exit_codes") or ([0] * len(times) if isinstance(times, list) else [])
    if not isinstance(times, list) or not isinstance(codes, list) or (times and len(codes) != len(times)):
        raise InputError(f"`times` and `exit_codes` of `{name}` should be lists of one length")
    wall_time = _metric(PER_RUN_NAMES[WALL_CLOCK], "s")
    command = _Command(name, params, summary)
    for time, code in zip(times or [None] * len(codes), codes, strict=True):
        command.runs.append(({wall_time: js.number(time, f"a time of `{name}`")}, _failure(code)))
    return command


def _summary(entry: dict[str, Any], name: str) -> Values:
    summaries = {quantity: js.mapping(each) for quantity, each in js.mapping(entry.get("summary")).items()}
    return {
        _metric(metric_name, js.text(summary.get("unit"))): js.number_at(summary, key, name)
        for quantity, summary in sorted(summaries.items(), key=lambda item: item[0] != WALL_CLOCK)
        for key, metric_name in _summary_names(quantity).items()
    }


def _run(run: dict[str, Any], name: str) -> tuple[Values, str | None]:
    values = {
        _metric(PER_RUN_NAMES.get(key, key), js.text(each.get("unit"))): js.number_at(each, "value", name)
        for key, each in run.items()
        if isinstance(each, dict)
    }
    return values, _failure(run.get("exit_code", 0))


def _failure(code: Any) -> str | None:
    if code is None:
        return "killed by a signal"
    return None if code == 0 else f"exit code {js.text(code)}"


FORMAT = Format("hyperfine", detect, read)
