"""dstat and its successor dool: groups of columns under two header lines, between bars or as CSV."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.shapes import Shapes, with_places
from results.formats.source import Source
from results.formats.tables.split.data_frames import unmerged
from results.formats.tools import Format
from results.formats.tools._monitor import DAY, add_series, clock_seconds, whole_lines
from results.formats.tools._readings import Layout, Series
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
_TITLES = ("-", "┄", "─", " -", " ┄", " ─")  # how the first line of a header starts
_HEADER = re.compile(
    r"^ ?-+[a-z][\w/-]{0,60}-(?:[ |]-*[a-z][\w/.-]{0,60}){1,200}>? *\n[ a-z\d#/]{2,80}[|:]", re.MULTILINE
)
_CSV_TITLE = re.compile(r'^"?(?:pcp-)?(dstat|dool) [\w.]{1,20} CSV output', re.MULTILINE | re.IGNORECASE)
_REMARK = re.compile(r" missed \d+ ticks?$|\^C$")
_CELL = re.compile(r"([0-9]{1,20})(?:\.0+)?(?:e[-+]0)?([bBkKMGT]?)|-?")  # as `with_places` writes it

Column = tuple[str, str]  # the group's name and its own


@dataclass(eq=False)
class _Form:
    """The lines of one shape under one header."""

    columns: list[Column]
    cells: list[str]


@dataclass
class _Run:
    lines: list[tuple[int, _Form]]
    in_bits: bool


@dataclass
class _Meaning:
    layout: Layout | None = None
    fault: str | None = None
    has_time: bool = False
    epoch: int | None = None  # the place of that number


def detect(source: Source) -> bool:
    head = source.head
    has_bars = "|" in head or "│" in head
    return _is_saved(source) or (has_bars and bool(_HEADER.search(head.translate(_DRAWN))))


def _is_saved(source: Source) -> bool:
    return "CSV " in source.head and bool(_CSV_TITLE.search(source.head))


def read(source: Source, options: ReadOptions) -> Rows:
    skips, builder, shapes = Skips(), RowsBuilder("dstat"), source.shapes
    if _is_saved(source):
        if ";" in source.text:
            shapes = Shapes("\n".join(map(_pointed, source.lines)))
        runs = _saved(whole_lines(source, skips, is_padded=False), shapes)
    else:
        lines = _printed(whole_lines(source, skips), shapes)
        forms = {form for _, form in lines}
        runs = [_Run(lines, _shows_bits(forms, "┬" in source.head or "-|-" in source.head, skips))]
    add_series(builder, shapes, [_series(run, source, shapes, skips) for run in runs], options)
    return skips.build(builder)


def _printed(lines: list[str], shapes: Shapes) -> list[tuple[int, _Form]]:
    found, header, above = [], "", ""
    form_of = cache(_printed_form)
    for number, (line, shape) in enumerate(zip(lines, shapes, strict=False), 1):
        if above.startswith(_TITLES) and _HEADER.match(both := f"{above}\n{line}".translate(_DRAWN)):
            header = both
        elif header and (form := form_of(header, shape)):
            found.append((number, form))
        above = line
    return found


def _printed_form(header: str, shape: str) -> _Form | None:
    line = with_places(shape).translate(_DRAWN)
    if not re.search(r"[|:]", line) or re.match(" ?-+[a-z]", line):
        return None
    parts, groups = _REMARK.sub("", line).rstrip("> ").split("|"), _groups(header)
    cells = [
        cell
        for part, columns in zip(parts, groups, strict=False)
        if columns
        for cell in ([part] if columns[0][1] in _CLOCKS else part.replace(":", " ").split())
    ]
    return _Form([column for columns in groups for column in columns], cells)


@lru_cache(maxsize=1)
def _groups(header: str) -> list[list[Column]]:
    above, line = header.split("\n")
    titles = iter(re.split(r"[ |:]+", above.strip()))
    return [_columns(part, titles) for part in line.rstrip("> ").split("|")]


def _columns(names: str, titles: Iterator[str]) -> list[Column]:
    """Return the columns between two bars. Those that name a process hold no one measurement."""
    titled = zip(names.split(":"), titles, strict=False)
    columns = [(title.strip("->"), name) for part, title in titled for name in part.split()]
    return [] if "process" in names else columns


def _saved(lines: list[str], shapes: Shapes) -> list[_Run]:
    """Return the runs of a CSV file, to which `--output` appends."""
    runs, headers, columns, forms = list[_Run](), list[list[str]](), list[Column](), dict[str, _Form]()
    for number, (line, shape) in enumerate(zip(lines, shapes, strict=False), 1):
        if shape in forms:
            runs[-1].lines.append((number, forms[shape]))
            continue
        cells = _cells(_pointed(line))
        if title := _CSV_TITLE.match(line):
            runs.append(_Run([], in_bits=title[1] == "dool"))
            headers, forms = [], {}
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
            cells = _cells(with_places(shape))
            # Some versions end each row with a comma.
            forms[shape] = _Form(columns, cells[:-1] if cells[len(columns) :] == [""] else cells)
            runs[-1].lines.append((number, forms[shape]))
    return runs


def _pointed(line: str) -> str:
    return re.sub(r"(?<=\d),(?=\d)", ".", line) if ";" in line else line


def _cells(line: str) -> list[str]:
    return [cell.strip('" ') for cell in re.split(r"[,;\t]", line)]


def _shows_bits(forms: set[_Form], is_dool: bool, skips: Skips) -> bool:
    suffixes = {
        cell[-1]
        for form in forms
        for (group, _), cell in zip(form.columns, form.cells, strict=False)
        if group.startswith(_TRAFFIC)
    }
    if is_dool and suffixes & {"M", "G"} and suffixes.isdisjoint("bkBK"):
        skips.add("disk and network figures are taken as bits, as dool prints them without `--bytes`", None)
    return "b" in suffixes or (is_dool and suffixes.isdisjoint("BK"))


def _series(run: _Run, source: Source, shapes: Shapes, skips: Skips) -> Series:
    series, meaning_of = Series(), cache(_meaning)
    for number, form in run.lines:
        meaning = meaning_of(form, run.in_bits)
        if meaning.epoch is not None:
            epoch = shapes.numbers[shapes.counts[number - 1] + meaning.epoch]
            series.clocks.append(round(min(epoch, 2**53)) % DAY)
        else:
            series.clocks.append(clock_seconds(source.lines[number - 1]) if meaning.has_time else None)
        if meaning.layout:
            series.add(None, number, meaning.layout)
        elif meaning.fault:
            skips.add(meaning.fault, number)
    return series


def _meaning(form: _Form, in_bits: bool) -> _Meaning:
    meaning, cells = _Meaning(), dict[Metric, tuple[int, float]]()
    is_whole = len(form.cells) == len(form.columns)
    for (group, name), text in zip(form.columns, form.cells, strict=False):
        cell = _CELL.fullmatch(text)
        if name in _CLOCKS:
            meaning.has_time, meaning.epoch = ":" in text or not text.isascii(), None
        elif not cell:
            is_whole &= "process" in name
        elif name == "epoch" and cell[1]:
            meaning.epoch = int(cell[1])
        elif cell[1]:
            metric = _metric(group, name)
            is_bits = in_bits and metric.unit == "B/s" and group.startswith(_TRAFFIC)
            base = 1024.0 if (metric.unit or "").startswith("B") and not is_bits else 1000.0
            cells[metric] = (
                int(cell[1]),
                base ** "BKMGT".index(cell[2].upper() or "B") / (8 if is_bits else 1),
            )
    if cells and is_whole:
        meaning.layout = Layout(cells)
    elif cells:
        count = sum(name not in (*_CLOCKS, "epoch") for _, name in form.columns)
        meaning.fault = f"skipped a line that does not have the header's {count} numbers"
    return meaning


@lru_cache(maxsize=1000)
def _metric(group: str, name: str) -> Metric:
    kind = re.split(r"[-/]", group)[0]
    kind = "usage" if group.endswith("usage") and kind != "memory" else kind
    # Bare where the column's own name says what it is, as `usr` and `csw` do and `in` does not.
    is_bare = kind == "system" or (kind == "usage" and group.startswith("total"))
    unit = "1/s" if name.startswith("#") or name in ("reads", "writs") else UNITS.get(kind)
    return Metric(name if is_bare else f"{group.removesuffix('/total')}.{name}", unit)


FORMAT = Format("dstat", detect, read)
