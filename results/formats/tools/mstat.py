"""Mark Callaghan's mstat.py: numbered counter names, `START`, then a row per interval."""

import re
from dataclasses import replace

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import NUMBERED, Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import DECIMAL
from results.formats.tools._logs import stops_after_opening
from results.formats.tools._monitor import NO_TIMES, SINCE_BOOT, whole_lines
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
_NUMBER = re.compile(DECIMAL)


def detect(source: Source) -> bool:
    if "timer" in source.head or " counter" in source.head:
        return bool(_FIRST_NAMES.search(source.head))
    return stops_after_opening(source, r"forked pid \d+ for ")


def read(source: Source, options: ReadOptions) -> Rows:
    builder, skips = RowsBuilder("mstat"), Skips()
    names, start = _names(source)
    metrics = {name: _metric(name) for name in names if name not in CLOCKS}
    count, is_numbered = 0, "timer" not in names and options.interval is None
    for number, line in enumerate(whole_lines(source, skips, is_padded=False)[start:], start + 1):
        words = line.split()
        if words == ["START"]:
            raise InputError(Problem("a second run of mstat starts here; upload each by itself", number))
        cells = dict(zip(names, words, strict=False))
        stamp = cells.pop("timestamp", None)
        if len(words) != len(names) or not all(map(_NUMBER.fullmatch, cells.values())):
            if words:
                skips.add(f"skipped a line that does not have the {len(names)} listed values", number)
            continue
        time = float(cells["timer"]) if "timer" in cells else count * (options.interval or 1)
        count += 1
        values = {metric: float(cells[name]) for name, metric in metrics.items()}
        if time == 0:  # vmstat and iostat start with averages since boot, and the rates with a made-up 0
            values = {metric: v for metric, v in values.items() if not _RATE.search(metric.name)}
            builder.add(SINCE_BOOT, values, line=number, notes={"timestamp": stamp})
        else:
            notes = {"timestamp": stamp, **(NUMBERED if is_numbered else {})}
            builder.add({}, values, line=number, time=time, notes=notes)
    if is_numbered:
        builder.warn(NO_TIMES)
    if names[0] == "timestamp" and any(name.endswith(DOUBTFUL) for name in metrics):
        builder.warn("`svctm` and `%util` hold r_await and w_await if the machine's iostat prints those")
    return skips.build(builder)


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
