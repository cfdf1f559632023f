"""Linux vmstat (procps), in its default report."""

import re

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._monitor import Reading, Report, Series, add_series, clock_seconds, whole_lines
from results.formats.tools._skips import Skips

MEMORY = ("swpd", "free", "buff", "cache", "inact", "active")
SCALED = (*MEMORY, "si", "so")  # by -S, which the output does not show
UNITS = {
    **dict.fromkeys(("r", "b", "w")),
    **dict.fromkeys(MEMORY, "KiB"),
    **dict.fromkeys(("si", "so", "bi", "bo"), "KiB/s"),
    **dict.fromkeys(("in", "cs"), "1/s"),
    **dict.fromkeys(("us", "sy", "id", "wa", "st", "gu"), "%"),
}
LEAST_LIKELY_KIB = 32 * 1024

_HEADER = re.compile(r"(?<!\S)r[ \t]+b[ \t]+(?:w[ \t]+)?swpd[ \t]+free[ \t]")
_COUNT = re.compile(r"[0-9]+")


def detect(source: Source) -> bool:
    return "swpd" in source.head and bool(_HEADER.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    blocks = [block for block in _blocks(source, skips) if block]
    reports = [report for block in blocks for report in block]
    if all(len(block) == 1 for block in blocks):  # vmstat with no interval, run again and again
        runs = [Series(block) for block in blocks]
    else:
        runs = [Series(reports)]
        if any(len(block) > len(blocks[0]) or len(block) < len(blocks[0]) - 1 for block in blocks[1:-1]):
            skips.add("headers repeat unevenly: if vmstat was restarted, upload each run by itself", None)
    if _looks_scaled(reports):
        for reading in (reading for report in reports for reading in report.readings.values()):
            reading.values = {
                Metric(metric.name) if metric.name in SCALED else metric: value
                for metric, value in reading.values.items()
            }
        if "free" not in options.unit:
            skips.add("memory is too small to be in KiB, so it has no unit; after `-S M`, set `unit`", None)
    builder = RowsBuilder("vmstat")
    add_series(builder, runs, options)
    return skips.build(builder)


def _blocks(source: Source, skips: Skips) -> list[list[Report]]:
    """Return the reports under each header."""
    blocks: list[list[Report]] = []
    metrics: list[Metric] = []
    prefix = 0  # words that a wrapper puts before every line, such as the date
    for number, line in enumerate(whole_lines(source, skips), 1):
        if header := _HEADER.search(line):
            prefix = len(line[: header.start()].split())
            names = line[header.start() :].split()
            # With -t, the last heading is the time zone.
            metrics = [Metric(name, UNITS.get(name)) for name in names if name.isalpha() and name.islower()]
            blocks.append([])
        elif blocks and line.strip() and "-memory-" not in line and not line.lstrip().startswith("procs"):
            words = line.split()[prefix:]
            counts = [float(word) for word in words if _COUNT.fullmatch(word)]
            if len(counts) == len(metrics):
                reading = Reading(number, dict(zip(metrics, counts, strict=True)))
                blocks[-1].append(Report(clock_seconds(line), {None: reading}))
            else:
                skips.add(f"skipped a line that does not have the header's {len(metrics)} numbers", number)
                if len(counts) > len(metrics) // 2:  # a damaged sample still took its interval
                    previous = blocks[-1][-1].clock if blocks[-1] else None
                    blocks[-1].append(Report(clock_seconds(line) or previous))
    return blocks


def _looks_scaled(reports: list[Report]) -> bool:
    totals = [
        sum(value or 0 for metric, value in reading.values.items() if metric.unit == "KiB")
        for report in reports
        for reading in report.readings.values()
    ]
    return bool(totals) and max(totals) < LEAST_LIKELY_KIB


FORMAT = Format("vmstat", detect, read)
