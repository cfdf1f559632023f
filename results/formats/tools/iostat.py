"""Linux iostat (sysstat): the CPU and device reports."""

import re
from dataclasses import dataclass, field

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.shapes import with_places
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._monitor import DAY, add_series, banner_facts, clock_seconds, whole_lines
from results.formats.tools._readings import Layout, Series, with_points
from results.formats.tools._skips import Skips

_KIB_PER = {"kB": 1.0, "MB": 1024.0, "sec": 0.5, "Blk": 0.5}
_KIB_PER_SUFFIX = {"s": 0.5, "B": 1 / 1024, "k": 1.0, "M": 1024.0, "G": 1024.0**2, "T": 1024.0**3}
_RENAMED = {"avgqu-sz": "aqu-sz", "%sys": "%system"}
_DIRECTIONS = {"read": "r", "wrtn": "w", "dscd": "d", "w+d": "w+d"}

_TRANSFER_RATE = re.compile(r"([rwd]?)(kB|MB|sec)/s")
_BASIC_TRANSFER = re.compile(r"(kB|MB|Blk)_(read|wrtn|dscd|w\+d)(/s)?")
_VALUE = re.compile(r"(-?)([0-9]+)(?:\.0+)?([%sBkMGT]?)")  # as `with_places` writes it
_EPOCH = re.compile(r"[0-9]{10}")
_OWN_COLUMN = re.compile(r"[ \t](?:[rw]?r?qm/s|(?:kB|MB|Blk)_read/s)[ \t]")
_CPU_HEADER = re.compile(r"^[ \t]*avg-cpu:[ \t]+%user", re.MULTILINE)
_LONGEST_START = 150  # characters
_DEVICE = ("Device", "Device:")


@dataclass(frozen=True)
class _Column:
    metric: Metric
    factor: float = 1.0


@dataclass(eq=False)
class _Header:
    columns: tuple[_Column, ...]
    device_at: int | None  # None in the CPU report; -1 after -h or --pretty
    layouts: dict[str, Layout | None] = field(default_factory=dict)  # by shape; None for what is no row

    def layout_of(self, shape: str) -> Layout | None:
        words = with_places(shape).split()
        if len(words) != len(self.columns) + (self.device_at is not None):
            return None
        if self.device_at is not None:
            del words[self.device_at]
        cells = {}
        for word, column in zip(words, self.columns, strict=True):
            if not (cell := _cell(word, column)):
                return None
            cells[column.metric] = cell
        return Layout(cells)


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
    parser, shapes = _Parser(source), with_points(source)
    for number, (line, shape) in enumerate(zip(whole_lines(source, parser.skips), shapes, strict=False), 1):
        if shape or parser.wrapped_name:
            parser.feed(line, shape, number)
    add_series(parser.builder, shapes, parser.runs, options)
    return parser.skips.build(parser.builder)


class _Parser:
    def __init__(self, source: Source) -> None:
        self.runs = [Series()]
        self.builder, self.skips = RowsBuilder("iostat"), Skips()
        self.wrapped_name: str | None = None
        self._source = source
        self._header: _Header | None = None
        self._headers: set[_Header] = set()  # of the current report
        self._devices: set[str | None] = set()  # under the current header
        self._by_line: dict[str, _Header] = {}
        self._by_columns: dict[tuple[tuple[_Column, ...], int | None], _Header] = {}

    def feed(self, line: str, shape: str, number: int) -> None:
        if name := self.wrapped_name:
            self.wrapped_name = None
            if self._add_row(f"{name} {line}", f"name {shape}", number):
                return
            self._skip(number - 1)
        if header := self._by_line.get(line):
            self._begin_table(header)
        elif not self._add_row(line, shape, number) and (words := line.split()):
            self._other(line, words, number)

    def _other(self, line: str, words: list[str], number: int) -> None:
        if facts := banner_facts(line):
            self.builder.add_facts(facts)
            # -y leaves out the since-boot report, but not the blank line after it.
            following = [bool(each.strip()) for each in self._source.lines[number : number + 4]]
            self.runs.append(Series(starts_since_boot=following != [False, False, True, True]))
            self._header = None
        elif words[0] == "avg-cpu:" or _is_device_header(words):
            columns = _columns(words)
            self._by_line[line] = self._by_columns.setdefault(columns, _Header(*columns))
            self._begin_table(self._by_line[line])
        elif (clock := _clock(line, words)) is not None:
            self._begin_report(clock)
        elif len(words) == 1 and self._header and self._header.device_at == 0:
            self.wrapped_name = words[0]  # older versions break the line after a long name
        elif self.runs[-1].clocks:
            self._skip(number)
            if words[0].startswith("Filesystem"):
                self._header = None

    def _skip(self, number: int) -> None:
        self.skips.add("skipped a line that does not fit the header above it", number)

    def _begin_report(self, clock: int | None = None) -> None:
        self.runs[-1].clocks.append(clock)
        self._headers, self._devices = set(), set()

    def _begin_table(self, header: _Header) -> None:
        if (
            not self.runs[-1].clocks
            or header in self._headers
            or (header.device_at is None and self._headers)
        ):
            self._begin_report()
        self._header = header
        self._headers.add(header)
        self._devices = set()

    def _add_row(self, line: str, shape: str, number: int) -> bool:
        if not (header := self._header):
            return False
        if shape not in header.layouts:
            header.layouts[shape] = header.layout_of(shape)
        if not (layout := header.layouts[shape]):
            return False
        at = header.device_at
        device = None if at is None else (line.rsplit if at else line.split)(None, 1)[at]
        if device in self._devices:  # the headers were filtered out, as by grep
            self._begin_report()
        self._devices.add(device)
        self.runs[-1].add(device, number, layout)
        return True


def _is_device_header(words: list[str]) -> bool:
    if len(words) < 3 or not (words[0] in _DEVICE or words[-1] in _DEVICE):
        return False
    return any(word.endswith("/s") or word == "%util" for word in words)


def _columns(words: list[str]) -> tuple[tuple[_Column, ...], int | None]:
    """Return a header's columns, and where its rows have the device."""
    if words[0] == "avg-cpu:":
        return tuple(map(column_of, words[1:])), None
    if words[0] in _DEVICE:
        return tuple(map(column_of, words[1:])), 0
    return tuple(map(column_of, words[:-1])), -1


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


def _cell(word: str, column: _Column) -> tuple[int, float] | None:
    """Return the place of a value's number, and what to multiply it by."""
    found = _VALUE.fullmatch(word)
    if not found:
        return None
    sign, place, suffix = -1 if found[1] else 1, int(found[2]), found[3]
    if suffix in ("", "%"):
        return place, sign * column.factor
    return (place, sign * _KIB_PER_SUFFIX[suffix]) if column.metric.unit in ("KiB", "KiB/s") else None


def _clock(line: str, words: list[str]) -> int | None:
    if len(words) == 1 and _EPOCH.fullmatch(words[0]):
        return int(words[0]) % DAY
    return clock_seconds(line) if len(words) <= 7 else None


FORMAT = Format("iostat", detect, read)
