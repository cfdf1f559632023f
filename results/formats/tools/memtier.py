"""memtier_benchmark's report, and its `--json-out-file`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from results.formats.rows import Metric
from results.formats.source import Source
from results.formats.tools._json_documents import mapping, number_at, texts
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import COUNT, latency, percentile, rate
from results.formats.tools._requests import AVG, MAX, MIN, Part, add_parts, json_objects, text_or_json
from results.formats.tools._runs import Run

OPS = rate("ops_sec")
COLUMNS = {
    "Ops/sec": OPS,
    "Latency": AVG,
    "Avg.": AVG,
    "Min Latency": MIN,
    "Max Latency": MAX,
    **{f"{name}/sec": Metric(f"{name.lower()}_sec", "1/s") for name in ("Hits", "Misses", "MOVED", "ASK")},
    "KB/sec": Metric("traffic", "KiB/s"),
}
DIMENSIONS = {"Threads": "threads", "Connections per thread": "clients"}
SETTINGS = ("protocol", "ratio", "pipeline", "data_size", "key_pattern", "key_maximum", "rate_limit")

HEADER = re.compile(r"Type (Ops/sec .{0,500}KB/sec)")
LOAD = re.compile(rf"{COUNT} ({'|'.join(DIMENSIONS)})$")
ONE_OF_SEVERAL = re.compile(r"(?:BEST RUN|WORST RUN|RUN #\d+) RESULTS")  # their average follows
RANK = re.compile(r"p(\d{1,3}(?:\.\d{1,6})?)")
ROW = re.compile(r"(\S+)((?: (?:---|-?nan|\d\S{0,40}))+)$")
PROGRESS = re.compile(rf"\[RUN #\d+ .{{0,80}}? threads.{{0,40}}?: {COUNT} ops,")
SIGNATURES = {"Ops/sec": HEADER, "[RUN #": re.compile(r"\[RUN #\d+\] Preparing benchmark client")}


def _metric(column: str) -> Metric | None:
    return latency(percentile(found[1])) if (found := RANK.fullmatch(column)) else COLUMNS.get(column)


def _lines(log: Log) -> Iterator[tuple[int, str, int | None]]:
    """Yield the lines. Like progress lines come as one, with the operations that the last has counted."""
    for line, text in log.lines():
        if match := PROGRESS.match(text):
            yield line, text, int(match[1] if "error" in text else log.stretch().digits(match, 1)[-1])
        else:
            yield line, text, None


def _parse_text(log: Log) -> None:
    dims: dict[str, str] = {}
    columns: list[str] = []
    parts: list[Part] = []
    title, errors, operations = "", 0, [0]
    for line, text, done in [*_lines(log), (0, "", None)]:
        if columns and (row := ROW.match(text)) and len(cells := row[2].split()) == len(columns):
            pairs = zip(map(_metric, columns), cells, strict=True)
            values = {m: log.number(cell, line) for m, cell in pairs if m and cell[0].isdigit()}
            parts.append(Part(row[1], line, values))
            continue
        if columns and text.startswith("---"):
            continue
        if parts:
            for run in _add(log, parts, dims):
                run.complete = parts[-1].test == "Totals"
                log.judge_requests(run, errors, max(errors, sum(operations)), "operations failed")
            errors, operations = 0, [0]
        columns, parts = [], []
        if (match := HEADER.match(text)) and not ONE_OF_SEVERAL.match(title):
            columns = re.sub(r"(?<=[.\d]) Latency", "", match[1]).split()
        elif match := LOAD.match(text):
            dims[DIMENSIONS[match[2]]] = match[1]
        elif done is not None:
            operations[-1] = done
        elif "Launching threads" in text:
            operations.append(0)
        errors += "handle error response" in text
        title = title if text.startswith("===") else text


def _parse_json(log: Log, source: Source) -> None:
    for document in map(mapping, json_objects(source)):
        load, settings = (texts(mapping(document.get(key))) for key in ("run information", "configuration"))
        dims = {name: text for key, name in DIMENSIONS.items() if (text := load.get(key))}
        for title, section in document.items():
            if not title.startswith(("ALL STATS", "AGGREGATED")):
                continue
            parts = [_json_part(*each) for each in mapping(section).items() if "Ops/sec" in mapping(each[1])]
            speeds = [part.values.get(OPS) or 0 for part in parts]
            if speeds and sum(speeds[:-1]) < 0.99 * speeds[-1]:
                log.warn(
                    "the commands do not add up to the total: of those with one name, the last is read", 1
                )
            for run in _add(log, parts, dims):
                run.settings = {name: text for name in SETTINGS if (text := settings.get(name))}
                if mapping(section.get("Runtime")).get("Interrupted") == "true":
                    run.failed = "the run was interrupted"


def _json_part(command: str, figures: dict[str, Any]) -> Part:
    figures = figures | mapping(figures.get("Percentile Latencies"))
    values = {m: number_at(figures, key, command) for key in figures if (m := _metric(key))}
    # Some versions leave the total's average at 0, and after several runs all its latencies.
    is_timed = values.get(MAX) != 0
    return Part(command, 1, {m: each for m, each in values.items() if m.unit != "ms" or (each and is_timed)})


def _add(log: Log, parts: list[Part], dims: dict[str, str]) -> list[Run]:
    """Add the commands that were sent. Custom ones may share a name."""
    seen: Counter[str | None] = Counter()
    sent = []
    for part in parts:
        seen[part.test] += 1
        test = part.test if seen[part.test] == 1 else f"{part.test} #{seen[part.test]}"
        if part.values.get(OPS) or test == "Totals":
            sent.append(Part(None if test == "Totals" else test, part.line, part.values, dims=dims))
    return add_parts(
        log, sent, None if any(part.values.get(OPS) for part in sent) else "no request was answered"
    )


def _is_json(source: Source) -> bool:
    return '"run information"' in source.head and '"Connections per thread"' in source.head


FORMAT = text_or_json("memtier", SIGNATURES, _parse_text, _is_json, _parse_json)
