"""Reads benchmark tools' own output. Each public module is one format, and defines `FORMAT`.

A log's reader fills in a `Log` (see `_log_runs.log_format`), and a microbenchmark's makes `Result`s (see
`_benchmarks.build_rows`). Both end in a `RowsBuilder`.

Lines that come again and again with other numbers are read as columns (see `results.formats.shapes`): a
log's by `Log.stretch`, and a system monitor's by a `_readings.Layout` for each shape.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from results.formats.options import ReadOptions
from results.formats.rows import Rows
from results.formats.source import Source


@dataclass(frozen=True)
class Format:
    name: str
    detect: Callable[[Source], bool]  # cheap, and true for no other format's files
    read: Callable[[Source, ReadOptions], Rows]
    is_regular: bool = False  # its lines are read in bulk, and it checks the limits on the others itself


@cache
def tool_formats() -> dict[str, Format]:
    names = sorted(module.name for module in iter_modules(__path__) if not module.name.startswith("_"))
    formats = [import_module(f"{__name__}.{name}").FORMAT for name in names]
    return {each.name: each for each in formats}
