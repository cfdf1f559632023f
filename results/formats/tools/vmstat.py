"""Linux vmstat (procps), in its default report."""

import re
from functools import cache
from itertools import pairwise

import numpy as np

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.shapes import with_places
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._monitor import add_series, clock_seconds, whole_lines
from results.formats.tools._readings import Layout, Series, values_on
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
    series, starts = _reports(source, skips)
    blocks = [end - start for start, end in pairwise([*starts, len(series.clocks)]) if end > start]
    runs = [series]
    if set(blocks) == {1}:  # vmstat with no interval, run again and again
        runs = [Series(clocks=[clock]) for clock in series.clocks]
        for report, line, layout in zip(series.reports, series.lines, series.layouts, strict=True):
            runs[report - 1].add(None, line, layout)
    elif any(not blocks[0] - 1 <= length <= blocks[0] for length in blocks[1:-1]):
        skips.add("headers repeat unevenly: if vmstat was restarted, upload each run by itself", None)
    if _looks_scaled(source, series):
        for layout in set(series.layouts):
            layout.cells = {
                Metric(metric.name) if metric.name in SCALED else metric: cell
                for metric, cell in layout.cells.items()
            }
        if "free" not in options.unit:
            skips.add("memory is too small to be in KiB, so it has no unit; after `-S M`, set `unit`", None)
    builder = RowsBuilder("vmstat")
    add_series(builder, source.shapes, runs, options)
    return skips.build(builder)


def _reports(source: Source, skips: Skips) -> tuple[Series, list[int]]:
    """Return the reports, and how many come before each header."""
    series, starts, header = Series(), [], None
    layout_of = cache(_layout)
    for number, (line, shape) in enumerate(zip(whole_lines(source, skips), source.shapes, strict=False), 1):
        if "swpd" in shape and (names := _HEADER.search(shape)):
            header = len(shape[: names.start()].split()), shape[names.start() :]
            starts.append(len(series.clocks))
        elif header:
            layout, found, wanted, has_clock = layout_of(*header, shape)
            if layout:
                series.clocks.append(clock_seconds(line) if has_clock else None)
                series.add(None, number, layout)
            elif found is not None:
                skips.add(f"skipped a line that does not have the header's {wanted} numbers", number)
                if found > wanted // 2:  # a damaged sample still took its interval
                    previous = series.clocks[-1] if len(series.clocks) > starts[-1] else None
                    series.clocks.append(clock_seconds(line) or previous)
    return series, starts


def _layout(prefix: int, names: str, shape: str) -> tuple[Layout | None, int | None, int, bool]:
    """Return a line's layout, its count of values and the header's, and whether it may have a time.

    `prefix` counts the words that a wrapper puts before every line, such as the date.
    """
    if not shape.strip() or "-memory-" in shape or shape.lstrip().startswith("procs"):
        return None, None, 0, False
    # With -t, the last heading is the time zone.
    metrics = [Metric(name, UNITS.get(name)) for name in names.split() if name.isalpha() and name.islower()]
    cells = [(int(word), 1.0) for word in with_places(shape).split()[prefix:] if _COUNT.fullmatch(word)]
    layout = Layout(dict(zip(metrics, cells, strict=True))) if len(cells) == len(metrics) else None
    return layout, len(cells), len(metrics), bool(shape.strip("0 "))


def _looks_scaled(source: Source, series: Series) -> bool:
    for end in (1, None):  # the first line nearly always shows that it is not
        values = values_on(source.shapes, np.array(series.lines[:end], int), series.layouts[:end])
        sizes = [cells for metric, cells in values.items() if metric.unit == "KiB"]
        if not sizes or np.nansum(sizes, 0).max() >= LEAST_LIKELY_KIB:
            return False
    return True


FORMAT = Format("vmstat", detect, read)
