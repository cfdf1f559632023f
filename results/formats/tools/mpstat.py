"""Linux mpstat (sysstat), and `sar -u`, which prints the same table."""

import re

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._monitor import (
    Reading,
    Report,
    Series,
    add_series,
    banner_facts,
    clock_seconds,
    whole_lines,
)
from results.formats.tools._skips import Skips

_RENAMED = {"%user": "%usr", "%system": "%sys"}
_SIGNATURE = re.compile(r"\sCPU\s{1,9}(?:CORE SOCK NODE\s{1,9})?%use?r\s{1,9}%nice\s")
_VALUE = re.compile(r"[0-9]{1,20}(?:[.,][0-9]{1,9})?%?")


def detect(source: Source) -> bool:
    return "%nice" in source.head and bool(_SIGNATURE.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    builder, skips = RowsBuilder("mpstat"), Skips()
    runs, averages, metrics = [Series()], Report(), list[Metric]()
    for number, line in enumerate(whole_lines(source, skips), 1):
        words, reports = line.split(), runs[-1].reports
        if facts := banner_facts(line):
            builder.add_facts(facts)
            runs.append(Series())
        elif names := [word for word in words if word.startswith("%") or word.endswith("/s")]:
            metrics = list(map(_metric, names)) if "CPU" in words[: words.index(names[0])] else []
            # The first header has the time of the start. Only a report since boot has that time too.
            if metrics and not reports:
                reports.append(Report(_clock(words[: words.index("CPU")])))
        elif words:
            labels, cells = words[: -len(metrics)], words[-len(metrics) :]
            cpu = next((word for word in labels if word == "all" or word.isdecimal()), None)
            if not (cpu and reports and all(map(_VALUE.fullmatch, cells))):
                skips.add("skipped a line that is no row of a table by CPU", number)
                continue
            clock = _clock(labels)
            if clock not in (None, reports[-1].clock):
                reports.append(Report(clock))
            report = averages if clock is None else reports[-1]  # `Average:` is translated
            values = (float(cell.rstrip("%").replace(",", ".")) for cell in cells)
            report.readings.setdefault(cpu, Reading(number)).values.update(zip(metrics, values, strict=True))
    add_series(builder, runs, options, "cpu")
    if not any(report.readings for series in runs for report in series.reports):
        for cpu, reading in averages.readings.items():
            builder.add({"cpu": cpu}, reading.values, line=reading.line)
    return skips.build(builder)


def _metric(name: str) -> Metric:
    return Metric(_RENAMED.get(name, name), "%" if name.startswith("%") else "1/s")


def _clock(words: list[str]) -> int | None:
    return clock_seconds(" ".join(words).replace(".", ":"))  # 12.00.01 in Finland


FORMAT = Format("mpstat", detect, read)
