"""Mark Callaghan's mstat.py: numbered counter names, `START`, then a row per interval."""

import re
from dataclasses import replace
from functools import cache, partial
from itertools import islice, pairwise

import numpy as np

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import NUMBERED, Metric, Rows
from results.formats.shapes import Floats, Ints, with_places
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._logs import stops_after_opening
from results.formats.tools._monitor import NO_TIMES, SINCE_BOOT, whole_lines
from results.formats.tools._readings import Layout, values_on
from results.formats.tools._skips import Skips
from results.formats.tools.iostat import column_of
from results.formats.tools.vmstat import UNITS as VMSTAT_UNITS

# Older versions pick iostat's columns by position, and later iostats have r_await and w_await in these two.
DOUBTFUL = ("svctm", "%util")
ORIGINS = ("vmstat", "iostat", "my", "pg", "mo")
CLOCKS = ("timestamp", "timer", "counter")
AGGREGATES = ("sum", "max", "avg", "rate", "ratesum", "div")

# Python 2 prints the Python 3 script's pairs as tuples.
_NAME = re.compile(r"\(?([0-9]{1,6}),? '?([^\s']+)(?:'\))?")
# Later versions sort the names, and write `rate(NAME)` for `rate.NAME`.
_FIRST_NAMES = re.compile(
    r"^\(?1,? '?timestamp(?:'\))? *\n\(?2,? '?timer\b|^\d{1,6} counter *\n\d{1,6} (?:div\(|iostat\.|m[oy]\.)",
    re.MULTILINE,
)
_RATE = re.compile(r"\brate(?:sum)?[.(]")
_TIMER = Metric("timer")
_VALUE = re.compile(r"([-+]?)([0-9]+)(?:\.|(?:\.0+)?(?:[eE][-+]?0)?)")  # as `with_places` writes it


def detect(source: Source) -> bool:
    if "timer" in source.head or " counter" in source.head:
        return bool(_FIRST_NAMES.search(source.head))
    return stops_after_opening(source, r"forked pid \d+ for ")


def read(source: Source, options: ReadOptions) -> Rows:
    builder, skips = RowsBuilder("mstat"), Skips()
    names, start = _names(source)
    metrics = {name: _metric(name) for name in names if name not in CLOCKS}
    is_numbered = "timer" not in names and options.interval is None
    lines, values = _rows(source, start, names, metrics | {"timer": _TIMER}, skips)
    times = values.pop(_TIMER, np.arange(len(lines), dtype=float) * (options.interval or 1))
    stamps: list[str | None] = [None] * len(lines)
    if "timestamp" in names:
        at = names.index("timestamp")
        stamps = [source.lines[line - 1].split(None, at + 1)[at] for line in lines.tolist()]
    for first, end in pairwise([*np.flatnonzero(np.diff(times == 0, prepend=2)).tolist(), len(lines)]):
        # vmstat and iostat start with averages since boot, and the rates with a made-up 0.
        is_start = times[first] == 0
        builder.add_many(
            SINCE_BOOT if is_start else {},
            {m: cells[first:end] for m, cells in values.items() if not (is_start and _RATE.search(m.name))},
            lines=lines[first:end],
            times=None if is_start else times[first:end],
            notes={"timestamp": stamps[first:end], **(NUMBERED if is_numbered and not is_start else {})},
        )
    if is_numbered:
        builder.warn(NO_TIMES)
    if names[0] == "timestamp" and any(name.endswith(DOUBTFUL) for name in metrics):
        builder.warn("`svctm` and `%util` hold r_await and w_await if the machine's iostat prints those")
    return skips.build(builder)


def _rows(
    source: Source, start: int, names: list[str], metrics: dict[str, Metric], skips: Skips
) -> tuple[Ints, dict[Metric, Floats]]:
    """Return the lines that have all their values, and those."""
    lines, layouts, layout_of = [], [], cache(partial(_layout, names, metrics))
    end = len(whole_lines(source, skips, is_padded=False))
    for number, shape in enumerate(islice(source.shapes, start, end), start + 1):
        if shape.strip() == "START":
            raise InputError(Problem("a second run of mstat starts here; upload each by itself", number))
        if layout := layout_of(shape):
            lines.append(number)
            layouts.append(layout)
        elif shape.strip():
            skips.add(f"skipped a line that does not have the {len(names)} listed values", number)
    return np.array(lines, int), values_on(source.shapes, np.array(lines, int), layouts)


def _layout(names: list[str], metrics: dict[str, Metric], shape: str) -> Layout | None:
    words = with_places(shape).split()
    cells = dict(zip(names, map(_VALUE.fullmatch, words), strict=False))
    cells.pop("timestamp", None)
    found = {name: (int(cell[2]), float(f"{cell[1]}1")) for name, cell in cells.items() if cell}
    if len(words) != len(names) or len(found) < len(cells):
        return None
    return Layout({metric: found[name] for name, metric in metrics.items() if name in found})


def _names(source: Source) -> tuple[list[str], int]:
    """Return the columns' names, and the line that ends them."""
    names: list[str] = []
    for number, line in enumerate(source.lines, 1):
        if line.strip() == "START" and names:
            return names, number
        if found := _NAME.fullmatch(line.strip()):
            if int(found[1]) != len(names) + 1:
                raise InputError(Problem(f"expected the name of column {len(names) + 1}", number))
            names.append(found[2])
    raise InputError(Problem("no `START` line follows mstat's numbered names", len(source.lines)))


def _metric(name: str) -> Metric:
    parts = re.split(r"[.(]", name.rstrip(")"))
    origin, column = next((part for part in parts if part not in AGGREGATES), ""), parts[-1]
    if origin not in ORIGINS:
        raise InputError(f"`{name}` is not one of mstat's counters")
    if "div" in parts:
        return Metric(name)
    if _RATE.search(name):
        return Metric(name, None if origin in ("vmstat", "iostat") else "1/s")
    if origin == "iostat" and column not in (*DOUBTFUL, "avgrq-sz"):
        # mstat runs `iostat -kx`, so the columns that it calls sectors hold KiB.
        return replace(column_of(column).metric, name=name)
    return Metric(name, VMSTAT_UNITS.get(column) if origin == "vmstat" else None)


FORMAT = Format("mstat", detect, read)
