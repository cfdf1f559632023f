"""What system monitors share: a first report that covers the time since boot, then one per interval."""

import re

import numpy as np

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import NUMBERED
from results.formats.shapes import Floats, Shapes
from results.formats.source import Source
from results.formats.tools._readings import Series
from results.formats.tools._skips import Skips

SINCE_BOOT = {"period": "since boot"}
NO_TIMES = "the samples have no times, so they are numbered; `interval` gives the seconds between them"
DAY = 24 * 60 * 60

_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?)(?::|[時时시] ?)(\d\d)(?::|[分분] ?)(\d\d)(?:[.,]\d{1,9})?"
    r"(?: ?([AP])M\b|([+-])(\d\d):?(\d\d))?",
    re.IGNORECASE,
)
_BANNER = re.compile(r"\s{0,20}Linux (\S+) \((?:.{1,200}\s_(\w{1,20})_\s{1,20}\((\d+) CPU\))?")
_LAST_FIELD = re.compile(r"(?:\|[^|]*| +\S+)$")


def clock_seconds(text: str) -> int | None:
    """Return the time of day in a line. The date is left out: its order depends on the locale."""
    found = _CLOCK.search(text)
    if not found:
        return None
    hour, minute, second, half, sign, zone_hours, zone_minutes = found.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "P") if half else int(hour)
    zone = int(f"{sign}1") * (int(zone_hours) * 60 + int(zone_minutes)) if sign else 0
    return (hours * 60 + int(minute) - zone) * 60 + int(second)


def banner_facts(line: str) -> dict[str, str | None]:
    """Return what the first line of a sysstat tool says of the machine; nothing for another line."""
    found = _BANNER.match(line)
    return dict(zip(("kernel", "architecture", "cpus"), found.groups(), strict=True)) if found else {}


def whole_lines(source: Source, skips: Skips, *, is_padded: bool = True) -> list[str]:
    """Return the lines, without a last one that may be cut short. Its last field's width can tell."""
    *lines, last = source.lines
    if not last.strip():
        return lines
    above, own = (_LAST_FIELD.search(line[-80:]) for line in (lines[-1] if lines else "", last))
    if is_padded and above and own and len(above[0]) == len(own[0]) and not own[0].strip()[0].isalpha():
        return source.lines
    skips.add("skipped the last line, which has no line end and may be cut short", len(source.lines))
    return lines


def add_series(
    builder: RowsBuilder, shapes: Shapes, runs: list[Series], options: ReadOptions, part: str = "device"
) -> None:
    """Add the reports. `part` names the dimension that tells a report's readings apart."""
    runs = [series for series in runs if series.clocks]
    untimed = since_boot = False
    for number, series in enumerate(runs, 1):
        times = _clock_times(builder, series)
        is_numbered = times is None and options.interval is None
        if times is None:
            first = 0 if series.starts_since_boot else 1
            times = (first + np.arange(len(series.clocks), dtype=float)) * (options.interval or 1)
            untimed |= is_numbered and times[-1] > 0
        reports, devices, lines, values = series.rows(shapes)
        run, end = number if len(runs) > 1 else None, int((reports == 1).sum()) * series.starts_since_boot
        since_boot |= end > 0
        builder.add_many(
            {part: devices[:end], **SINCE_BOOT},
            {metric: cells[:end] for metric, cells in values.items()},
            lines=lines[:end],
            run=run,
        )
        builder.add_many(
            {part: devices[end:]},
            {metric: cells[end:] for metric, cells in values.items()},
            lines=lines[end:],
            times=times[reports[end:] - 1],
            run=run,
            notes=NUMBERED if is_numbered else None,
        )
    if untimed:
        builder.warn(NO_TIMES)
    if since_boot:
        builder.warn(
            "the first report is taken as the average since boot: it has a `period`, and is no sample"
        )


def _clock_times(builder: RowsBuilder, series: Series) -> Floats | None:
    """Return seconds from the tool's start to each report, if the reports say when they were made."""
    if len(series.clocks) < 2 or None in series.clocks:
        return None
    steps = np.diff(np.array(series.clocks, float)) % DAY
    usual = np.sort(steps)[(len(steps) - 1) // 2]
    if steps.max() > max(DAY // 2, 2 * usual):
        builder.warn("the clock goes back between two samples; they are taken as one interval apart")
        steps[steps > DAY // 2] = usual
    return np.append(0 if series.starts_since_boot else usual, steps).cumsum()
