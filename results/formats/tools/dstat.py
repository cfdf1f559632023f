"""dstat, as it prints to a terminal or a pipe: groups of columns between bars, under two header lines."""

import re
from itertools import pairwise

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._monitor import Reading, Report, Series, add_series, clock_seconds
from results.formats.tools._skips import Skips

UNITS = {
    "usage": "%",
    "dsk": "B/s",
    "net": "B/s",
    "paging": "B/s",
    "memory": "B",
    "swap": "B",
    "system": "1/s",
}
_HEADER = re.compile(r"^ ?-+[a-z][\w/-]{0,60}-(?: -*[a-z][\w/-]{0,60})+ *\n[ a-z\d#]{2,80}[|:]", re.MULTILINE)
_CLOCK = re.compile(r"(?:\d\d-\w{2,3} )?\d\d:\d\d:\d\d")
_CELL = re.compile(r"(\d+(?:\.\d+)?)([BkMGT]?)|-")


def detect(source: Source) -> bool:
    return "|" in source.head and bool(_HEADER.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    skips, reports, metrics = Skips(), list[Report](), list[Metric]()
    for number, (above, line) in enumerate(pairwise(["", *source.lines]), 1):
        if _HEADER.match(f"{above}\n{line}"):
            metrics = _metrics(above, line)
        elif metrics and "|" in line:
            cells = [_CELL.fullmatch(text) for text in re.sub(r"[|:]", " ", _CLOCK.sub("", line)).split()]
            reports.append(Report(clock_seconds(line)))
            if len(cells) == len(metrics) and all(cells):
                values = {
                    metric: _value(cell, metric) for metric, cell in zip(metrics, cells, strict=True) if cell
                }
                reports[-1].readings[None] = Reading(number, values)
            elif cells:
                skips.add(f"skipped a line that does not have the header's {len(metrics)} numbers", number)
    builder = RowsBuilder("dstat")
    add_series(builder, [Series(reports)], options)
    return skips.build(builder)


def _metrics(titles: str, columns: str) -> list[Metric]:
    metrics = []
    for title, names in zip(titles.split(), re.split(r"[|:]", columns), strict=False):
        group = title.strip("-").removesuffix("/total")
        kind = re.split(r"[-/]", group)[0]
        kind = "usage" if group.endswith("usage") and kind != "memory" else kind
        # Bare where the column's own name says what it is, as `usr` and `csw` do and `in` does not.
        prefix = "" if kind == "system" or (kind == "usage" and group.startswith("total")) else f"{group}."
        metrics += [Metric(prefix + name, UNITS.get(kind)) for name in names.split() if name != "time"]
    return metrics


def _value(cell: re.Match[str], metric: Metric) -> float | None:
    base = 1024.0 if (metric.unit or "").startswith("B") else 1000.0
    return float(cell[1]) * base ** "BkMGT".index(cell[2] or "B") if cell[1] else None


FORMAT = Format("dstat", detect, read)
