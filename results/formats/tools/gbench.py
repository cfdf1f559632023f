"""Google Benchmark: JSON, CSV and the console table."""

import re
from collections.abc import Iterator
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._benchmarks import Texts, build_rows
from results.formats.tools._csv_records import own_header, records
from results.formats.tools._gbench_console import HEADER, console_runs
from results.formats.tools._gbench_runs import TIMES, Run, counter_metric, results, time_metric
from results.formats.tools._skips import Skips

TIME_UNITS = ("ns", "us", "ms", "s")
CONTEXT = ("executable", "host_name", "date")
NOT_COUNTERS = {
    *("name", "iterations", *TIMES, "time_unit", "label", "error_occurred", "error_message"),
    *("family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads"),
}

_CSV_HEADER = own_header("name", "iterations", *TIMES, "bytes_per_second")
_WORD = re.compile(r"(?i)(?!inf|nan|n/?a$)[^\W\d]")
_JSON_BENCHMARKS = re.compile(r'"benchmarks"\s*:\s*\[')


def detect(source: Source) -> bool:
    return _is_json(source) or bool(_CSV_HEADER.search(source.head)) or _is_console(source)


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    if _is_json(source):
        runs = _json_runs(source, skips)
    elif _CSV_HEADER.search(source.text):
        runs = _csv_runs(source, skips)
    else:
        runs = console_runs(source, skips)
    return build_rows("gbench", list(results(list(runs), skips)), skips, source)


def _is_json(source: Source) -> bool:
    head = source.head
    keyed = '"mhz_per_cpu"' in head or ('"real_time"' in head and '"cpu_time"' in head)
    return keyed and bool(_JSON_BENCHMARKS.search(head))


def _is_console(source: Source) -> bool:
    return "Iterations" in source.head and bool(HEADER.search(source.head))


def _json_runs(source: Source, skips: Skips) -> Iterator[Run]:
    for document in map(js.mapping, js.documents(source)):
        stated = js.texts(js.mapping(document.get("context")))
        context = {key: stated.pop(key, None) for key in CONTEXT}
        for entry in js.objects(document.get("benchmarks"), "Google Benchmark's `benchmarks`"):
            if entry.get("skipped"):
                skips.add("a benchmark skipped itself", None)
            elif entry.get("aggregate_unit") != "percentage" and not entry.keys() & {"big_o", "rms"}:
                yield _json_run(entry, context, stated)


def _json_run(entry: dict[str, Any], context: Texts, facts: Texts) -> Run:
    name = js.name_at(entry, "name")
    family = tuple(js.text(entry.get(key)) for key in ("family_index", "per_family_instance_index"))
    run = Run(name, is_typed="run_type" in entry, context=context, facts=facts, entry=family)
    if entry.get("run_type") == "aggregate":
        run.statistic = js.text(entry.get("aggregate_name")) or name.rpartition("_")[2]
        run.name = name.removesuffix(f"_{run.statistic}")
    if entry.get("error_occurred"):  # its times are printed as 0
        run.failed = js.text(entry.get("error_message")) or "an error occurred"
        return run
    unit = _time_unit(entry.get("time_unit", "ns"), None)
    run.iterations, run.label = js.text(entry.get("iterations")), js.text(entry.get("label"))
    run.values = {time_metric(key, unit): js.number_at(entry, key, name) for key in TIMES}
    for key, value in entry.items():
        if key not in NOT_COUNTERS and js.is_number(value):
            run.values[counter_metric(key)] = float(value)
    return run


def _csv_runs(source: Source, skips: Skips) -> Iterator[Run]:
    for record in records(source, _CSV_HEADER, skips, _did_not_run, NOT_COUNTERS):
        cells, line = record.cells, record.line
        run = Run(
            cells["name"], line, iterations=cells["iterations"] or None, label=cells.get("label") or None
        )
        # Counters are numbers, so someone added a column of words.
        run.context = {
            key: text for key, text in cells.items() if key not in NOT_COUNTERS and _WORD.match(text)
        }
        if (has_error := cells.get("error_occurred", "").lower()) == "true":
            run.failed = cells.get("error_message") or "an error occurred"
        elif has_error == "false":
            skips.add("a benchmark skipped itself", line)
            continue
        elif run.name.endswith(("_BigO", "_RMS")) and not run.iterations:
            continue
        else:
            unit = _time_unit(cells.get("time_unit", "ns"), line)
            run.values = {time_metric(key, unit): record.number(key) for key in TIMES}
            counters = [key for key in cells if key not in NOT_COUNTERS and key not in run.context]
            run.values |= {counter_metric(key): record.number(key) for key in counters}
        yield run


def _did_not_run(fields: list[str]) -> bool:
    """Return whether the row ends at a message, without the counters' columns."""
    filled = list(filter(None, fields[1:]))
    return bool(filled) and filled[0].lower() in ("true", "false")


def _time_unit(unit: Any, line: int | None) -> str:
    if unit not in TIME_UNITS:
        raise InputError(Problem(f"`time_unit` should be one of {', '.join(TIME_UNITS)}", line, "time_unit"))
    return str(unit)


FORMAT = Format("gbench", detect, read)
