"""JMH: JSON, CSV and the text table."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.processes import spread
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._benchmarks import build_rows
from results.formats.tools._csv_records import cell_number, own_header, records
from results.formats.tools._jmh_scores import Fork, Score, results, with_secondary_rows
from results.formats.tools._jmh_text import HEADER, text_scores
from results.formats.tools._logs import stops_after_opening
from results.formats.tools._skips import Skips

PARAM = "Param: "

_COLUMNS = ("Benchmark", "Mode", "Threads", "Samples", "Unit")
_CSV_HEADER = own_header(*_COLUMNS, "Score|Mean")
_CSV_START = r'"Benchmark"."Mode"."Threads"'
_JSON_METRIC = re.compile(r'"primaryMetric"\s*:\s*\{')
_LOG = re.compile(r"^(?:\[info\] )?# (?:JMH version: |JMH [0-9]|Benchmark mode: )", re.MULTILINE)


def detect(source: Source) -> bool:
    head = source.head
    if (
        _JSON_METRIC.search(head)
        or _CSV_HEADER.search(head)
        or stops_after_opening(source, _CSV_START, lines=1)
    ):
        return True
    named = "Benchmark" in head or "JMH" in head
    return named and any(pattern.search(head) for pattern in (HEADER, _LOG))


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    if _JSON_METRIC.search(source.head):
        entries = [entry for document in js.documents(source) for entry in js.objects(document, "JMH's JSON")]
        scores = [_json_score(entry) for entry in entries]
    elif _CSV_HEADER.search(source.head):
        scores = with_secondary_rows(list(_csv_scores(source, skips)))
    else:
        scores = with_secondary_rows(list(text_scores(source, skips)))
        if not scores:
            skips.add("the table that ends a JMH run is missing", len(source.lines))
    return build_rows("jmh", list(results(scores, skips)), skips, source)


def _csv_scores(source: Source, skips: Skips) -> Iterator[Score]:
    for record in records(source, _CSV_HEADER, skips, spellings=[*_COLUMNS, "Score", "Mean"]):
        cells = record.cells
        name, mode, threads, samples, unit = (cells.get(key, "") for key in _COLUMNS)
        # The decimal mark is the locale's, and thousands are never grouped.
        value, error = (
            next(
                (
                    cell_number(cells[key].replace(",", "."), record.line, key)
                    for key in cells
                    if re.match(named, key)
                ),
                None,
            )
            for named in ("(?:Score|Mean)$", "(?i)(?:score|mean).error")
        )
        params = {
            key.removeprefix(PARAM): text or None for key, text in cells.items() if key.startswith(PARAM)
        }
        added = record.added(f"{PARAM}.*|score.*|mean.*|{'|'.join(_COLUMNS)}")
        yield Score(name, mode, value, unit, error, record.line, threads, samples, params, added)


def _json_score(entry: dict[str, Any]) -> Score:
    name = js.name_at(entry, "benchmark")
    primary = js.mapping(entry.get("primaryMetric"))
    arguments = entry.get("jvmArgs")
    secondary = {label: js.mapping(each) for label, each in js.mapping(entry.get("secondaryMetrics")).items()}
    return Score(
        name,
        js.name_at(entry, "mode"),
        js.number_at(primary, "score", name),
        js.name_at(primary, "scoreUnit"),
        js.number_at(primary, "scoreError", name),
        threads=js.text(entry.get("threads")),
        params={key: text or None for key, text in js.texts(js.mapping(entry.get("params"))).items()},
        context={
            "jdk": js.text(entry.get("jdkVersion")),
            "vm": js.text(entry.get("vmName")),
            "jvm_args": " ".join(filter(None, map(js.text, arguments))) or None
            if isinstance(arguments, list)
            else None,
        },
        facts={"jmh": js.text(entry.get("jmhVersion")), "vm_version": js.text(entry.get("vmVersion"))},
        forks=_forks(primary, name),
        secondary={
            label: (js.number_at(each, "score", name), js.name_at(each, "scoreUnit"))
            for label, each in secondary.items()
        },
    )


def _forks(primary: dict[str, Any], name: str) -> list[Fork]:
    try:
        if histograms := primary.get("rawDataHistogram"):
            forks = [[each for each in fork if each] for fork in histograms]
        else:
            forks = [[[(value, 1)] for value in fork] for fork in primary.get("rawData") or []]
        return [Fork(_mean(list(chain(*fork))), spread(list(map(_mean, fork)))) for fork in forks if fork]
    except (TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"the raw data of `{name}` should be a list of numbers for each fork") from error


def _mean(histogram: list[Any]) -> float:
    total = sum(float(value) * float(count) for value, count in histogram)
    return total / sum(float(count) for _, count in histogram)


FORMAT = Format("jmh", detect, read)
