"""Linux iostat (sysstat): the CPU and device reports."""

import re
from dataclasses import dataclass

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._monitor import (
    DAY,
    Reading,
    Report,
    Series,
    add_series,
    banner_facts,
    clock_seconds,
    whole_lines,
)
from results.formats.tools._skips import Skips

_KIB_PER = {"kB": 1.0, "MB": 1024.0, "sec": 0.5, "Blk": 0.5}
_KIB_PER_SUFFIX = {"s": 0.5, "B": 1 / 1024, "k": 1.0, "M": 1024.0, "G": 1024.0**2, "T": 1024.0**3}
_RENAMED = {"avgqu-sz": "aqu-sz", "%sys": "%system"}
_DIRECTIONS = {"read": "r", "wrtn": "w", "dscd": "d", "w+d": "w+d"}

_TRANSFER_RATE = re.compile(r"([rwd]?)(kB|MB|sec)/s")
_BASIC_TRANSFER = re.compile(r"(kB|MB|Blk)_(read|wrtn|dscd|w\+d)(/s)?")
_VALUE = re.compile(r"(-?[0-9]+(?:[.,][0-9]+)?)([%sBkMGT]?)")
_EPOCH = re.compile(r"[0-9]{10}")
_OWN_COLUMN = re.compile(r"[ \t](?:[rw]?r?qm/s|(?:kB|MB|Blk)_read/s)[ \t]")
_CPU_HEADER = re.compile(r"^[ \t]*avg-cpu:[ \t]+%user", re.MULTILINE)
_LONGEST_START = 150  # characters
_DEVICE = ("Device", "Device:")


@dataclass(frozen=True)
class _Column:
    metric: Metric
    factor: float = 1.0


@dataclass(frozen=True)
class _Header:
    columns: tuple[_Column, ...]
    device_at: int | None  # None in the CPU report; -1 after -h or --pretty


def detect(source: Source) -> bool:
    head = source.head
    if "avg-cpu:" in head and _CPU_HEADER.search(head):
        return True
    if len(head) < _LONGEST_START and "%" not in head and banner_facts(head):  # cut short before any header
        return True
    return "Device" in head and any(
        _OWN_COLUMN.search(line) and _is_device_header(line.split()) for line in head.split("\n")
    )


def read(source: Source, options: ReadOptions) -> Rows:
    parser, builder = _Parser(), RowsBuilder("iostat")
    for number, line in enumerate(whole_lines(source, parser.skips), 1):
        if facts := banner_facts(line):
            builder.add_facts(facts)
            # -y leaves out the since-boot report, but not the blank line after it.
            following = [bool(each.strip()) for each in source.lines[number : number + 4]]
            parser.restart(since_boot=following != [False, False, True, True])
        else:
            parser.feed(line, number)
    add_series(builder, parser.runs, options)
    return parser.skips.build(builder)


class _Parser:
    def __init__(self) -> None:
        self.runs = [Series()]
        self.skips = Skips()
        self._header: _Header | None = None
        self._headers: set[_Header] = set()  # of the current report
        self._devices: set[str | None] = set()  # under the current header
        self._wrapped_name: str | None = None

    def restart(self, *, since_boot: bool) -> None:
        self.runs.append(Series(starts_since_boot=since_boot))
        self._header = None

    def feed(self, line: str, number: int) -> None:
        words = line.split()
        name, self._wrapped_name = self._wrapped_name, None
        if name is not None and self._add_row([name, *words], number):
            return
        if name is not None:
            self._skip(number - 1)
        if not words or self._add_row(words, number):
            return
        if words[0] == "avg-cpu:" or _is_device_header(words):
            self._begin_table(_header(words))
        elif (clock := _clock(line, words)) is not None:
            self._begin_report(clock)
        elif len(words) == 1 and self._header and self._header.device_at == 0:
            self._wrapped_name = words[0]  # older versions break the line after a long name
        elif self.runs[-1].reports:
            self._skip(number)
            if words[0].startswith("Filesystem"):
                self._header = None

    def _skip(self, number: int) -> None:
        self.skips.add("skipped a line that does not fit the header above it", number)

    def _begin_report(self, clock: int | None = None) -> None:
        self.runs[-1].reports.append(Report(clock))
        self._headers, self._devices = set(), set()

    def _begin_table(self, header: _Header) -> None:
        if (
            not self.runs[-1].reports
            or header in self._headers
            or (header.device_at is None and self._headers)
        ):
            self._begin_report()
        self._header = header
        self._headers.add(header)
        self._devices = set()

    def _add_row(self, words: list[str], number: int) -> bool:
        header = self._header
        if header is None or len(words) != len(header.columns) + (header.device_at is not None):
            return False
        cells = list(words)
        device = None if header.device_at is None else cells.pop(header.device_at)
        values = {
            column.metric: _value(cell, column) for cell, column in zip(cells, header.columns, strict=True)
        }
        if None in values.values():
            return False
        if device in self._devices:  # the headers were filtered out, as by grep
            self._begin_report()
        self._devices.add(device)
        self.runs[-1].reports[-1].readings.setdefault(device, Reading(number)).values.update(values)
        return True


def _is_device_header(words: list[str]) -> bool:
    if len(words) < 3 or not (words[0] in _DEVICE or words[-1] in _DEVICE):
        return False
    return any(word.endswith("/s") or word == "%util" for word in words)


def _header(words: list[str]) -> _Header:
    if words[0] == "avg-cpu:":
        return _Header(tuple(map(column_of, words[1:])), None)
    if words[0] in _DEVICE:
        return _Header(tuple(map(column_of, words[1:])), 0)
    return _Header(tuple(map(column_of, words[:-1])), -1)


def column_of(name: str) -> _Column:
    """Return one name and unit for a column, whichever version and flags printed it."""
    name = _RENAMED.get(name, name)
    if rate := _TRANSFER_RATE.fullmatch(name):
        return _Column(Metric(f"{rate[1]}kB/s", "KiB/s"), _KIB_PER[rate[2]])
    if basic := _BASIC_TRANSFER.fullmatch(name):
        metric = (
            Metric(f"{_DIRECTIONS[basic[2]]}kB/s", "KiB/s") if basic[3] else Metric(f"kB_{basic[2]}", "KiB")
        )
        return _Column(metric, _KIB_PER[basic[1]])
    if name == "avgrq-sz":
        return _Column(Metric("areq-sz", "KiB"), _KIB_PER["sec"])
    if name.endswith("areq-sz"):
        return _Column(Metric(name, "KiB"))
    if name.endswith("await") or name == "svctm":
        return _Column(Metric(name, "ms", "lower"))
    if name.endswith("/s") or name == "tps":
        return _Column(Metric(name, "1/s"))
    return _Column(Metric(name, "%" if name.startswith("%") else None))


def _value(cell: str, column: _Column) -> float | None:
    found = _VALUE.fullmatch(cell)
    if not found:
        return None
    value, suffix = float(found[1].replace(",", ".")), found[2]
    if suffix in ("", "%"):
        return value * column.factor
    return value * _KIB_PER_SUFFIX[suffix] if column.metric.unit in ("KiB", "KiB/s") else None


def _clock(line: str, words: list[str]) -> int | None:
    if len(words) == 1 and _EPOCH.fullmatch(words[0]):
        return int(words[0]) % DAY
    return clock_seconds(line) if len(words) <= 7 else None


FORMAT = Format("iostat", detect, read)
