"""The medians as tables: beside their targets for the terminal, and by themselves for the docs."""

import os
import platform
import re
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from benchmarks.runs import MEASURED, SETUPS, YARDSTICK, Runs
from benchmarks.targets import COUNT, MEGABYTES, TARGETS, Target

HEADINGS = ["Line", "Figure", "Target", "Measured", "Yardstick", "Ratio", "Result"]
SCALING = 2  # this line repeats the time of line 1
START, END = "<!-- scripts/benchmark writes from here -->", "<!-- to here -->"


def tables(runs: Runs) -> str:
    """Markdown that lines up in a terminal too."""
    parts = []
    for setup in SETUPS:
        if rows := [row for target in TARGETS.values() if (row := row_of(target, setup, runs))]:
            parts.append(f"### {setup.capitalize()}\n\n{_aligned([HEADINGS, *rows])}")
    return "\n\n".join(parts)


def expectations(runs: Runs) -> str:
    """Return the docs' table: times and memory on each set-up, and production's yardstick."""
    rows = [["Work", *map(str.capitalize, SETUPS), "Yardstick"]]
    for target in (each for each in TARGETS.values() if each.unit != COUNT and each.line != SCALING):
        found = [row_of(target, setup, runs) or [""] * len(HEADINGS) for setup in SETUPS]
        rows.append([target.figure, *(row[3] for row in found), found[0][4]])
    return _aligned(rows)


def row_of(target: Target, setup: str, runs: Runs) -> list[str] | None:
    measured, yardstick = (runs.median(target.figure, setup, side) for side in (MEASURED, YARDSTICK))
    if measured is None:
        return None
    known = [str(target.line), target.figure, str(target), _amount(measured, target.unit)]
    if yardstick is None:
        return [*known, f"{target.yardstick}: not measured", "", "unknown"]
    ratio = None if target.rule == "same" else target.ratio(measured, yardstick)
    return [
        *known,
        f"{target.yardstick}: {_amount(yardstick, target.unit)}",
        "" if ratio is None else f"{_three_digits(ratio)}×",
        "met" if target.is_met(measured, yardstick) else "**missed**",
    ]


def hardware(load: float) -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Measured on {datetime.now(UTC):%Y-%m-%d} with {os.cpu_count()} cores ({processor}), "
        f"{gigabytes:.0f} GiB of memory, {platform.system()}, "
        f"Python {platform.python_version()} and polars {version('polars')}.\n"
        f"The load average before the run was {load:.1f}."
    )


def with_figures(page: str, figures: str) -> str:
    before, _, rest = page.partition(START)
    return f"{before}{START}\n\n{figures}\n\n{END}{rest[rest.index(END) + len(END) :]}"


def _amount(value: float, unit: str) -> str:
    if unit == COUNT:
        return f"{value:g}"
    if unit == MEGABYTES:
        return f"{value:,.0f} MB"
    return f"{_three_digits(value)} s" if value >= 1 else f"{_three_digits(value * 1000)} ms"


def _three_digits(value: float) -> str:
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)
