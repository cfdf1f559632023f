"""What lies among the results in a folder and is none: notes, scripts, settings, logs, system listings."""

import re
from itertools import pairwise
from pathlib import PurePosixPath

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import LINE, UNNAMED_METRIC, Rows, metric_column
from results.formats.source import Source
from results.formats.tables.split.dialects import find_dialect, split, without_excel_hint
from results.formats.tables.split.json_records import looks_like_json
from results.formats.tables.table import BINARY_FORMATS, TABLE_FORMATS
from results.formats.text import word_set
from results.formats.values.name_directions import guess_better, is_throughput
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import words
from results.formats.values.numerals import is_number

_DOCUMENT = re.compile(r"(?:readme|license|licence|copying|changelog|contributing|todo)(?![a-z])")
_PROGRAM_SUFFIXES = word_set(
    ".sh .bash .zsh .py .ipynb .pl .rb .awk .lua .tcl .sql .ps1 .gnuplot .patch .diff"
)
_PROGRAM_NAMES = word_set("makefile dockerfile cmakelists.txt")
_SETTINGS_SUFFIXES = word_set(".cnf .conf .cfg .ini .toml .yaml .yml .properties .env .pid .lock .fio")
_ALWAYS_SETTINGS = word_set("cnf facts vars variables sysctl lscpu")  # between the dots of a name
_SETTINGS_STEMS = word_set(
    "config configuration settings options params parameters variables env environment meta metadata "
    "manifest package hardware sysinfo pg_settings requirements"
)
_SAMPLED_LINES = 200
FEWEST_SETTINGS, MANY_SETTINGS = 8, 25
_PAIR = re.compile(r"([^\W\d][\w .()/-]{0,80}?)(?: *[=|] *|: +|\t| +(?=\S+$))([^\t|=]*)")
_FRACTION = re.compile(r"\d+\.\d+(?![\dKMGT])")  # but no size, such as 15.2G
_NUMBER = re.compile(r"\d{1,30}(?:\.\d+)?(?![\d.:-])")

# How a listing starts, or one of its lines.
_LISTINGS = {
    "the output of df": r"Filesystem +(?:Type +)?(?:Size|Inodes|\w+-blocks) ",
    "the output of ls -l": r"[-dl](?:[-r][-w][-xsStT]){3}[.+@]? +\d+ ",
    "the output of free": r"Mem: +\d\S* +\d\S* +\d",
    "a list of processes": r"(?:\w+ +)?PID +(?:%CPU|PPID|TTY|USER) ",
    "the output of lscpu": r"CPU +NODE +SOCKET |# The following is the parsable format",
    "the output of lsblk": r"NAME +MAJ:MIN ",
    "the output of uptime": r"\d\d:\d\d(?::\d\d)? +up .{1,60} load averages?:",
    "a list of limits": r"Limit +Soft Limit |(?:core file size|real-time non-blocking time) +\(",
    "a server's variables": r"[| ]*Variable_name\b",
    "a /proc file": r"nr_free_pages \d|Node \d+, zone |major +minor +#blocks|Character devices:$"
    r"|\d+ +\d+ (?:loop|ram|dm-|md|sr|[shv]d[a-z]|xvd|nvme)\w*(?: \d+){11,17}$|proc /proc proc "
    r"|CPU0(?: +CPU\d+)*$|Inter-\| +Receive|cpu +\d+(?: \d+){6,9}$",
}
_LISTING_PATTERNS = {what: re.compile(pattern) for what, pattern in _LISTINGS.items()}
# What most of its lines look like.
_LINE_PATTERNS = {
    "a log of messages": re.compile(
        r"\[ *\d+\.\d{6}\] |\[?\d[-\d/:.,TZ +]{7,40}(?:\S+ ){0,2}"
        r"\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|LOG)\b"
        r'|\{(?=.{0,300}?"(?:level|severity)" ?:)(?=.{0,300}?"(?:msg|message)" ?:)'
    ),
    "a list of files and their sizes": re.compile(r"\d[\d.,]*[KMGT]?\s+(?:\.{0,2}/\S*|\S+/\S*\.[a-z]{1,4})$"),
}


def reason_not_to_read(name: str) -> str | None:
    """Return why the file need not be read at all."""
    path = PurePosixPath(name.lower())
    if _DOCUMENT.match(path.name):
        return _reason("documentation")
    if path.suffix in _PROGRAM_SUFFIXES or path.name in _PROGRAM_NAMES:
        return _reason("a script or source code")
    return _reason("a picture") if path.suffix == ".svg" else None


def reason_to_skip_table(source: Source, rows: Rows) -> str | None:
    """Return why a file that reads as a table is no table of results."""
    if rows.format not in TABLE_FORMATS or rows.format in ("line", *BINARY_FORMATS):
        return None
    is_one_list = rows.frame.height == 1 or (
        len(rows.metrics) == 1 and rows.metrics[0].name == UNNAMED_METRIC
    )
    if is_one_list and not _ALWAYS_SETTINGS.isdisjoint(PurePosixPath(source.name.lower()).name.split(".")):
        return _reason("settings")
    is_measured = bool(rows.dimensions) and any(names_a_speed(metric.name) for metric in rows.metrics)
    is_nested = all(metric.name.count(".") > 2 for metric in rows.metrics) and rows.frame.height == 1
    if is_nested and not is_measured and all(_is_set(f"{value:f}") for value in _values(rows)):
        return _reason("settings")
    return listing(source, is_measured, has_table=_is_main_table(source, rows))


def _is_main_table(source: Source, rows: Rows) -> bool:
    """Return whether the rows are what a log is for, whatever settings it echoes: speeds, or its end."""
    if rows.frame.height < 2:
        return False
    if sum(names_a_speed(metric.name) for metric in rows.metrics) * 2 >= len(rows.metrics):
        return True
    return len(rows.metrics) > 1 and (rows.frame[LINE][-1] or 0) >= 0.9 * source.text.count("\n")


def has_header_of_speeds(source: Source, options: ReadOptions) -> bool:
    """Return whether a file that cannot be read starts like a table of results."""
    try:
        rows = _rows(source, options)
    except InputError:
        return False
    return any(
        len(row) > 1 and not _has_number(row) and _has_number(below) and any(map(names_a_speed, row))
        for row, below in pairwise(rows[:20])
    )


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _reason(what: str) -> str:
    return f"this looks like {what}, not results; to have it read, upload it by itself"


def names_a_speed(name: str) -> bool:
    return len(name.split()) < 4 and _is_speed(name)  # a longer header is prose


def _is_speed(name: str) -> bool:
    is_timing = words(name)[-1:] in (("time",), ("elapsed",), ("ms",), ("seconds",))
    is_named = name_kind(name) is Kind.MEASURE and guess_better(name, None) != "none"
    return is_timing or is_named


def listing(source: Source, is_measured: bool, *, has_table: bool) -> str | None:
    """Return what a file is a listing of, as a reason to skip it."""
    lines = [line.strip()[:400] for line in source.head.split("\n")[:_SAMPLED_LINES] if line.strip()]
    for what, pattern in _LISTING_PATTERNS.items():
        if any(map(pattern.match, lines[:3])) and not (is_measured and not pattern.match(lines[0])):
            return _reason(what)
    if not has_table and _is_dump(lines):
        return _reason("settings or a status dump")
    if is_measured:
        return None
    path = PurePosixPath(source.name.lower())
    if path.suffix in _SETTINGS_SUFFIXES or path.stem in _SETTINGS_STEMS:
        return _reason("settings")
    for what, pattern in _LINE_PATTERNS.items():
        if sum(bool(pattern.match(line)) for line in lines) * 2 > len(lines):
            return _reason(what)
    return None


def _is_dump(lines: list[str]) -> bool:
    """Return whether it gives many names one value each, which look set or counted and not measured."""
    pairs = [(found[1], found[2]) for line in lines if (found := _PAIR.fullmatch(line))]
    values = dict(pairs)
    if len(values) < FEWEST_SETTINGS or len(values) < 0.8 * len(pairs) or len(pairs) * 3 < len(lines):
        return False
    measured = [name for name, value in values.items() if not _is_set(value)]
    fractions = sum(bool(_FRACTION.match(values[name])) for name in measured)
    speeds = [name for name in measured if _is_speed(name)]
    if len(speeds) * 10 >= len(values) or any(is_throughput(name, None) for name in speeds):
        return False
    if len(values) < MANY_SETTINGS and (fractions or speeds):
        return False
    # Round numbers alone may be results, but not among this many words and zeros.
    plain = sum(value == "0" or not _NUMBER.match(value) for value in values.values())
    return plain * 4 >= len(values) and fractions * 10 <= len(values)


def _is_set(value: str) -> bool:
    """Return whether a value is a word, a round number or a power of two."""
    if not (found := _NUMBER.match(value)):
        return True
    whole, _, fraction = found[0].partition(".")
    digits = (whole + fraction).strip("0")
    return len(digits) < 3 or (not fraction.strip("0") and int(whole).bit_count() == 1)


def _values(rows: Rows) -> list[float]:
    return [rows.frame[metric_column(metric.name)][0] or 0.0 for metric in rows.metrics]


def _rows(source: Source, options: ReadOptions) -> list[list[str]]:
    if looks_like_json(source.head):  # its keys as a header, and its values as rows
        pairs = re.findall(r'"([^"\n]{1,60})" ?: ?"?([^",}\n]{0,40})', source.head)[:_SAMPLED_LINES]
        return [["", *(key for key, _ in pairs)], ["", *(value for _, value in pairs)]] if pairs[1:] else []
    text, hinted = without_excel_hint(source.head)
    records = split(text, find_dialect(text, options, hinted))
    return [record.filled for record in records if record.kind == "cells"][:_SAMPLED_LINES]
