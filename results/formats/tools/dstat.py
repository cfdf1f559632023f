"""dstat and its successor dool: groups of columns under two header lines, between bars or as CSV."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tables.split.data_frames import unmerged
from results.formats.tools import Format
from results.formats.tools._monitor import (
    DAY,
    Reading,
    Report,
    Series,
    add_series,
    clock_seconds,
    whole_lines,
)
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
_CLOCKS = ("time", "date/time")
_TRAFFIC = ("dsk", "net")  # in bits after `--bits`, which is dool's default
_DRAWN = str.maketrans("┄─┬│┊", "--||:")
_HEADER = re.compile(
    r"^ ?-+[a-z][\w/-]{0,60}-(?:[ |]-*[a-z][\w/.-]{0,60}){1,200}>? *\n[ a-z\d#/]{2,80}[|:]", re.MULTILINE
)
_CSV_TITLE = re.compile(r'^"?(?:pcp-)?(dstat|dool) [\w.]{1,20} CSV output', re.MULTILINE | re.IGNORECASE)
_REMARK = re.compile(r" missed \d+ ticks?$|\^C$")
_CELL = re.compile(r"(\d{1,20}(?:\.\d+)?(?:e[-+]\d\d)?)([bBkKMGT]?)|-?")

Column = tuple[str, str]  # the group's name and its own
Line = tuple[int, list[Column], list[str]]


@dataclass
class _Run:
    lines: list[Line]
    in_bits: bool


def detect(source: Source) -> bool:
    head = source.head
    if "CSV " in head and _CSV_TITLE.search(head):
        return True
    return ("|" in head or "│" in head) and bool(_HEADER.search(head.translate(_DRAWN)))


def read(source: Source, options: ReadOptions) -> Rows:
    skips, builder = Skips(), RowsBuilder("dstat")
    if _CSV_TITLE.search(source.head):
        runs = _saved(whole_lines(source, skips, is_padded=False))
    else:
        lines = _printed([line.translate(_DRAWN) for line in whole_lines(source, skips)])
        runs = [_Run(lines, _shows_bits(lines, "┬" in source.head or "-|-" in source.head, skips))]
    series = [Series([_report(line, run.in_bits, skips) for line in run.lines]) for run in runs]
    add_series(builder, series, options)
    return skips.build(builder)


def _printed(lines: list[str]) -> list[Line]:
    found, groups = list[Line](), list[list[Column]]()
    for number, (above, line) in enumerate(pairwise(["", *lines]), 1):
        if _HEADER.match(f"{above}\n{line}"):
            titles = iter(re.split(r"[ |:]+", above.strip()))
            groups = [_columns(part, titles) for part in line.rstrip("> ").split("|")]
        elif groups and re.search(r"[|:]", line) and not re.match(" ?-+[a-z]", line):
            parts = _REMARK.sub("", line).rstrip("> ").split("|")
            cells = [
                cell
                for part, columns in zip(parts, groups, strict=False)
                if columns
                for cell in ([part] if columns[0][1] in _CLOCKS else part.replace(":", " ").split())
            ]
            found.append((number, [column for columns in groups for column in columns], cells))
    return found


def _columns(names: str, titles: Iterator[str]) -> list[Column]:
    """Return the columns between two bars. Those that name a process hold no one measurement."""
    titled = zip(names.split(":"), titles, strict=False)
    columns = [(title.strip("->"), name) for part, title in titled for name in part.split()]
    return [] if "process" in names else columns


def _saved(lines: list[str]) -> list[_Run]:
    """Return the runs of a CSV file, to which `--output` appends."""
    runs, headers, columns = list[_Run](), list[list[str]](), list[Column]()
    for number, line in enumerate(lines, 1):
        pointed = re.sub(r"(?<=\d),(?=\d)", ".", line) if ";" in line else line
        cells = [cell.strip('" ') for cell in re.split(r"[,;\t]", pointed)]
        if title := _CSV_TITLE.match(line):
            runs.append(_Run([], in_bits=title[1] == "dool"))
            headers = []
        elif runs and cells[0] == "Cmdline:":
            runs[-1].in_bits = "--bits" in line or (runs[-1].in_bits and "--bytes" not in line)
        elif not runs or not any(cells) or cells[0].endswith(":"):
            continue
        elif len(headers) < 2:
            headers.append(cells)
            titles = unmerged(headers[0] + [""] * len(cells))
            # Later versions put the group before a name, as in `dsk/total:read`.
            columns = [
                (title.replace(" ", "-"), name.rpartition(":")[2])
                for title, name in zip(titles, cells, strict=False)
            ]
        else:
            # Some versions end each row with a comma.
            runs[-1].lines.append((number, columns, cells[:-1] if cells[len(columns) :] == [""] else cells))
    return runs


def _shows_bits(lines: list[Line], is_dool: bool, skips: Skips) -> bool:
    suffixes = {
        cell[-1]
        for _, columns, cells in lines
        for (group, _), cell in zip(columns, cells, strict=False)
        if group.startswith(_TRAFFIC)
    }
    if is_dool and suffixes & {"M", "G"} and suffixes.isdisjoint("bkBK"):
        skips.add("disk and network figures are taken as bits, as dool prints them without `--bytes`", None)
    return "b" in suffixes or (is_dool and suffixes.isdisjoint("BK"))


def _report(line: Line, in_bits: bool, skips: Skips) -> Report:
    number, columns, cells = line
    report, values = Report(), dict[Metric, float | None]()
    is_whole = len(cells) == len(columns)
    for (group, name), text in zip(columns, cells, strict=False):
        cell = _CELL.fullmatch(text)
        if name in _CLOCKS:
            report.clock = clock_seconds(text)
        elif not cell:
            is_whole &= "process" in name
        elif name == "epoch" and cell[1]:
            report.clock = round(float(cell[1])) % DAY
        elif cell[1]:
            metric = _metric(group, name)
            is_bits = in_bits and metric.unit == "B/s" and group.startswith(_TRAFFIC)
            base = 1024.0 if (metric.unit or "").startswith("B") and not is_bits else 1000.0
            values[metric] = (
                float(cell[1]) * base ** "BKMGT".index(cell[2].upper() or "B") / (8 if is_bits else 1)
            )
    if values and is_whole:
        report.readings[None] = Reading(number, values)
    elif values:
        count = sum(name not in (*_CLOCKS, "epoch") for _, name in columns)
        skips.add(f"skipped a line that does not have the header's {count} numbers", number)
    return report


@lru_cache(maxsize=1000)
def _metric(group: str, name: str) -> Metric:
    kind = re.split(r"[-/]", group)[0]
    kind = "usage" if group.endswith("usage") and kind != "memory" else kind
    # Bare where the column's own name says what it is, as `usr` and `csw` do and `in` does not.
    is_bare = kind == "system" or (kind == "usage" and group.startswith("total"))
    unit = "1/s" if name.startswith("#") or name in ("reads", "writs") else UNITS.get(kind)
    return Metric(name if is_bare else f"{group.removesuffix('/total')}.{name}", unit)


FORMAT = Format("dstat", detect, read)
