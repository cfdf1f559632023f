"""llama.cpp's llama-bench: Markdown, JSON, JSON Lines and CSV."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._action_benches import numbered
from results.formats.tools._benchmarks import Result, Texts, build_rows, warn_of_failures, with_deviation
from results.formats.tools._csv_records import DECIMAL, Record, header_with, records
from results.formats.tools._logs import clean_lines, has_line
from results.formats.tools._skips import Skips

SPEED = Metric("tokens_per_second", "1/s", "higher")
# The Markdown's names for the fields of the other forms.
NAMES = {"model_type": "model", "backends": "backend", "n_threads": "threads", "n_gpu_layers": "ngl"}
NAMES |= {"flash_attn": "fa", "cpu_info": "cpu", "gpu_info": "gpu"}
DIMENSIONS = ("model", "backend", "threads")

_SPEEDS = ("avg_ts", "stddev_ts")
_FIELDS = ("avg_ts", "n_prompt", "n_gen", "model_type")
_MEASURED = re.compile(r"(?:avg|stddev|samples)_|n_(?:prompt|gen|depth)$|test_time$")
_CSV_HEADER = header_with(*_FIELDS)
_HEADER = re.compile(r"\|? ?model \| (?:size|params|backend) \|.{0,600} test \| t/s(?: \|)?$")
_SPEED = re.compile(rf"({DECIMAL}) ?[^\s0-9.,]{{1,6}} ?({DECIMAL})")  # a `±` may be garbled
_BUILD = re.compile(r"build: (?P<build_commit>\w+) \((?P<build_number>[0-9]+)\)")
_DEVICE = re.compile(r"(?:Device [0-9]+:|ggml_vulkan: [0-9]+ =) ([^,|]+)")
_NO_ROWS = "llama-bench gave no result"
_ERROR = re.compile(r"\w+: error: failed to ")


def detect(source: Source) -> bool:
    return _is_json(source) or _is_csv(source) or has_line(source, {"t/s": _HEADER})


def _is_json(source: Source) -> bool:
    first = js.first_document(source) if '"avg_ts"' in source.head else None
    keys = js.mapping(first[0] if isinstance(first, list) else first).keys()
    return keys >= {*_FIELDS}


def _is_csv(source: Source) -> bool:
    return "avg_ts" in source.head.lower() and bool(_CSV_HEADER.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    if _is_csv(source):
        results = list(map(_from_csv, records(source, _CSV_HEADER, skips)))
    elif '"avg_ts"' in source.text:
        results = list(map(_from_json, js.each_object(source)))
    else:
        results = list(numbered(_printed(source, skips)))
    return build_rows("llama-bench", warn_of_failures(results, skips), skips, source)


def _from_csv(record: Record) -> Result:
    record = replace(record, header=[name.lower() for name in record.header])
    speeds = (record.number(name) if name in record.header else None for name in _SPEEDS)
    return with_deviation(_named(record.cells, record.line), SPEED, *speeds)


def _from_json(fields: dict[str, Any]) -> Result:
    speeds = (js.number(fields.get(name), f"`{name}`") for name in _SPEEDS)
    return with_deviation(_named(js.texts(fields), None), SPEED, *speeds)


def _named(fields: Texts, line: int | None) -> Result:
    fields = {key: text and text.removesuffix(".0") for key, text in fields.items()}  # as pandas saves counts
    prompt, generated, depth = (fields.get(key) or "0" for key in ("n_prompt", "n_gen", "n_depth"))
    test = "+".join(kind + count for kind, count in (("pp", prompt), ("tg", generated)) if count != "0")
    stated = {NAMES.get(key, key): text or None for key, text in fields.items() if not _MEASURED.match(key)}
    return Result(
        test + (f" @ d{depth}" if depth != "0" else ""),
        {},
        line,
        dims={key: stated.pop(key, None) for key in DIMENSIONS},
        notes={"test_time": fields.get("test_time")},
        context={"build_number": None} | stated,
    )


def _printed(source: Source, skips: Skips) -> Iterator[Result]:
    """Yield the tables' rows. The devices are listed above a table, and the build below it."""
    header: list[str] = []
    table: list[Result] = []
    devices: dict[str, None] = {}
    for line, text in clean_lines(source):
        cells = [cell.strip(" *") for cell in text.strip("|").split("|")]
        if _HEADER.match(text):
            yield from table
            header, gpu, devices = cells, ", ".join(devices) or None, {}
            table = [Result(None, {SPEED: None}, line, failed=_NO_ROWS)]
        elif found := _DEVICE.match(text):
            devices[found[1].strip()] = None
        elif found := _BUILD.fullmatch(text):
            build = {key: found[key] for key in ("build_number", "build_commit")}
            yield from (replace(each, context=build | dict(each.context)) for each in table)
            table = []
        elif _ERROR.match(text):
            table.append(Result(None, {SPEED: None}, line, failed="llama-bench reports an error"))
        elif header and "|" in text and text.strip("|-: "):
            is_whole = len(cells) == len(header) and (text.endswith("|") or line < len(source.lines))
            if is_whole and (speed := _SPEED.fullmatch(cells[-1])):
                if table and table[-1].failed == _NO_ROWS:
                    table.pop()
                table.append(_row(dict(zip(header[:-1], cells, strict=False)), speed, line, gpu))
            elif text.startswith("|"):
                skips.add("skipped a row that does not fit the table's header", line)
    yield from table


def _row(cells: dict[str, str], speed: re.Match[str], line: int, gpu: str | None) -> Result:
    test = re.sub(r"^(pp|tg) ", r"\1", cells.pop("test"))  # the first versions had a space
    context = {"gpu": gpu} | {key: cells.pop(key, None) for key in ("size", "params")}
    return with_deviation(
        Result(test, {}, line, params=cells, context=context), SPEED, float(speed[1]), float(speed[2])
    )


FORMAT = Format("llama-bench", detect, read)
