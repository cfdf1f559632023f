"""Linux mpstat (sysstat), and `sar -u`, which prints the same table."""

import re
from functools import cache, lru_cache
from itertools import takewhile

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.shapes import with_places
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._monitor import add_series, banner_facts, clock_seconds, whole_lines
from results.formats.tools._readings import Layout, Series, with_points
from results.formats.tools._skips import Skips

_RENAMED = {"%user": "%usr", "%system": "%sys"}
_SIGNATURE = re.compile(r"\sCPU\s{1,9}(?:CORE SOCK NODE\s{1,9})?%use?r\s{1,9}%nice\s")
_VALUE = re.compile(r"([0-9]{1,20})(?:\.0)?%?")  # as `with_places` writes it


def detect(source: Source) -> bool:
    return "%nice" in source.head and bool(_SIGNATURE.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    builder, skips = RowsBuilder("mpstat"), Skips()
    runs, averages, names = [Series()], Series(), ""
    shapes, layout_of = with_points(source), cache(_layout)
    for number, (line, shape) in enumerate(zip(whole_lines(source, skips), shapes, strict=False), 1):
        series = runs[-1]
        layout, label_count = layout_of(names, shape)
        labels = line.split(None, label_count)[:label_count]
        if layout and series.clocks and (cpu := _cpu(labels)):
            clock = _clock(" ".join(labels).removesuffix(f" {cpu}"))
            if clock not in (None, series.clocks[-1]):
                series.clocks.append(clock)
            (averages if clock is None else series).add(cpu, number, layout)  # `Average:` is translated
        elif facts := banner_facts(line):
            builder.add_facts(facts)
            runs.append(Series())
        elif (header := _header(line)) is not None:
            names = header
            # The first header has the time of the start. Only a report since boot has that time too.
            if names and not series.clocks:
                series.clocks.append(_clock(" ".join(takewhile("CPU".__ne__, line.split()))))
        elif line.strip():
            skips.add("skipped a line that is no row of a table by CPU", number)
    add_series(builder, shapes, runs, options, "cpu")
    if not any(series.lines for series in runs):
        _, cpus, lines, values = averages.rows(shapes)
        builder.add_many({"cpu": cpus}, values, lines=lines)
    return skips.build(builder)


def _header(line: str) -> str | None:
    """Return the names in a header: none if its table is not by CPU, and None for another line."""
    words = line.split()
    names = [word for word in words if word.startswith("%") or word.endswith("/s")]
    return " ".join(names if "CPU" in words[: words.index(names[0])] else []) if names else None


def _layout(names: str, shape: str) -> tuple[Layout | None, int]:
    """Return the layout of a row under these names, and how many words come before its values."""
    metrics, words = list(map(_metric, names.split())), with_places(shape).split()
    labels, cells = words[: -len(metrics)], list(filter(None, map(_VALUE.fullmatch, words[-len(metrics) :])))
    if not labels or len(cells) < len(metrics) or _header(shape) is not None:
        return None, 0
    return Layout({metric: (int(cell[1]), 1) for metric, cell in zip(metrics, cells, strict=True)}), len(
        labels
    )


def _cpu(labels: list[str]) -> str | None:
    for word in labels:
        if word == "all" or word.isdecimal():
            return word
    return None


def _metric(name: str) -> Metric:
    return Metric(_RENAMED.get(name, name), "%" if name.startswith("%") else "1/s")


@lru_cache(maxsize=1)  # each row of a report has the same
def _clock(text: str) -> int | None:
    return clock_seconds(text.replace(".", ":"))  # 12.00.01 in Finland


FORMAT = Format("mpstat", detect, read)
