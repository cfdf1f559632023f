"""k6's summary: `--summary-export`, the data of `handleSummary`, and the text at the end of a test."""

import re
from dataclasses import replace
from typing import Any

from results.formats.options import ReadOptions
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools._json_documents import documents, mapping, number_at, objects, texts
from results.formats.tools._k6_metrics import Figures, add_summary
from results.formats.tools._log_runs import Log
from results.formats.tools._requests import text_or_json
from results.formats.values.units import conversion_factor

LINE = re.compile(r"(?:[✓✗] )?(?:(\w{1,128})|\{ (.{1,500}?) \})\.{2,200}: (.+)")
SIGNATURE = re.compile(r"(?:[✓✗] )?(?:http_req\w+|iteration_duration|iterations|data_received)\.{2,200}: ")
STATISTIC = re.compile(r"(avg|min|med|max|count|p\([\d.]{1,9}\))=(\S{1,40})")
SHARE = re.compile(r"([\d.]{1,9})% (?:(\d{1,18}) out of (\d{1,18})|\S+ (\d{1,18}) \S+ (\d{1,18}))?")
COUNTER = re.compile(r"([\d.]{1,30}(?: ?[kMGT]?B)?) ([\d.]{1,30}(?: ?[kMGT]?B)?)/s")
SECTION = re.compile(r"[█↳] (TOTAL RESULTS|SCENARIO:|GROUP:)")
TREND = re.compile(r"_(?:avg|p\d[\d_]{0,12})$")
JSON_METRIC = re.compile(r'"(?:http_req_duration|http_reqs|iteration_duration)"\s{0,9}[:,]')


def _parse_text(log: Log) -> None:
    summary: dict[str, Figures] = {}
    name, is_part = "", False
    for line, text in log.lines():
        if section := SECTION.match(text):
            if is_part := section[1] != "TOTAL RESULTS":
                log.warn("the sections for scenarios and groups are left out", line)
        elif (match := LINE.match(text)) and not is_part:
            name = match[1] or name
            key = f"{name}{{{match[2]}}}" if match[2] else name
            if key in summary:
                add_summary(log, summary)
                summary = {}
            summary[key] = _figures(log, match[3], line)
    if summary:
        add_summary(log, summary)


def _figures(log: Log, text: str, line: int) -> Figures:
    figures = Figures(line)
    if share := SHARE.match(text + " "):
        hits, total = share[2] or share[4], share[3] or int(share[4] or 0) + int(share[5] or 0)
        is_exact = hits and int(total) and not log.is_unfinished(line)
        percent = None if log.is_unfinished(line) else log.number(share[1], line)
        figures.values["share"] = int(hits) / int(total) if is_exact else percent and percent / 100
    elif counter := COUNTER.match(text):
        figures.values = {
            "count": _amount(log, counter[1], figures),
            "rate": _amount(log, counter[2], figures),
        }
    else:
        pairs = STATISTIC.findall(text)
        figures.values = {
            key: _amount(log, cell, figures)
            for key, cell in (pairs[:-1] if log.is_unfinished(line) else pairs)
        }
        if "=" not in (first := text.split()[0]) and pairs:
            figures.values = {"value": _amount(log, first, figures), **figures.values}
    return figures


def _amount(log: Log, cell: str, figures: Figures) -> float | None:
    """Return a time in ms, a size in bytes, or a plain number."""
    parts = re.findall(r"(-?[\d.]+) ?([^\d. ]*)", cell)
    total = 0.0
    for digits, unit in parts:
        unit = "min" if unit == "m" else "us" if unit.endswith("s") and not unit.isascii() else unit
        to_ms = conversion_factor(unit, "ms") if unit else None
        factor = to_ms or (conversion_factor(unit, "B") if unit else 1)
        number = log.number(digits.removeprefix("-"), figures.line)
        if factor is None or number is None:
            log.warn(f"`{cell}` is not a usable number; taken as missing", figures.line)
            return None
        figures.is_time |= bool(to_ms)
        total += number * factor
    return None if not parts else -total if cell.startswith("-") else total


def _is_json(source: Source) -> bool:
    return (
        '"metrics"' in source.head
        and bool(JSON_METRIC.search(source.head))
        and ('"root_group"' in source.text or '"k6Version"' in source.head or '"p(9' in source.head)
    )


def _parse_json(log: Log, source: Source) -> None:
    for document in map(mapping, documents(source)):
        metrics, seconds = mapping(document.get("metrics")), None
        if "k6Version" in mapping(document.get("metadata")):  # --new-machine-readable-summary
            results = mapping(document.get("results"))
            listed = objects(results.get("metrics"), "`metrics`")
            listed += objects(mapping(results.get("checks")).get("metrics") or [], "`checks`")
            metrics = {str(each.get("name")): each for each in listed}
            seconds = number_at(mapping(document.get("config")), "duration", "config")
        add_summary(
            log, {name: _json_figures(name, mapping(each), seconds) for name, each in sorted(metrics.items())}
        )


def _json_figures(name: str, metric: dict[str, Any], seconds: float | None) -> Figures:
    given = mapping(metric.get("values", metric))
    values = {
        key: number_at(given, key, name)
        for key, text in texts(given).items()
        if text and key not in ("type", "contains")
    }
    if (
        "passes" in values or "matches" in values
    ):  # `passes` counts what was true: for http_req_failed, failures
        hits = values.get("passes", values.get("matches")) or 0
        total = values.get("total") or hits + (values.get("fails") or 0)
        values = {"share": hits / total if total else None}
    elif list(values) == ["count"] and seconds:
        values["rate"] = (values["count"] or 0) / seconds
    return Figures(1, values, metric.get("contains") == "time")


_SUMMARY = text_or_json("k6", {"..: ": SIGNATURE}, _parse_text, _is_json, _parse_json)


def _read(source: Source, options: ReadOptions) -> Rows:
    """Leave the direction of a script's own trend open, so that `check` does not pass over it."""
    rows = _SUMMARY.read(source, options)
    metrics = [
        replace(m, undirected=False) if not m.unit and TREND.search(m.name) else m for m in rows.metrics
    ]
    return replace(rows, metrics=metrics)


FORMAT = replace(_SUMMARY, read=_read)
