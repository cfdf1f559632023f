"""One line as named values: `Elapsed: 1.2 s`, `threads = 8`, or what the shell's `time` prints."""

import re
from dataclasses import dataclass
from functools import cached_property

from results.formats.rows import name_key
from results.formats.sheet import LABEL
from results.formats.tables.split.pairs import assigned_pairs
from results.formats.values.name_directions import is_time
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import split_unit, words
from results.formats.values.numerals import is_number, parse_clock_duration
from results.formats.values.stamps import names_start_or_end
from results.formats.values.units import WORK, canonical_unit

LONGEST_LINE = 1000

_FIELD = re.compile(
    r"(?:[-*] )?(.{1,80}?)(?:[ .\t]{0,60}(?::(?=\s|$)|=(?!=))|(?<=[a-z)]):(?=[\d.]+[a-z ]*$))(.*)"
)
_BETWEEN_FIELDS = re.compile(r"[,;|] ")
_EXPANDED = re.compile(r"(\w{1,80}) +\|(?: ([^|]*))?")  # psql's `\x`
_NAME = re.compile(r"(?=.*[^\W\d])[\w%#(][\w %#/().,:+±@\[\]'-]*")
_REMARK = re.compile(r"(.{0,60}?\S) (?:\[([^\[\]]*)\](.*)|\((.*)\))")
_NUMBER_AND_WORD = re.compile(r"(\S+) ([^\W\d][\w/%-]*(?: per \w+)?)")
_FORMAT_IN_NAME = re.compile(r" ?\([^()]*:[^()]*\)")  # `(h:mm:ss)`
_KIND = re.compile(r"\(([^\d()]{1,40})\)$")
_MOST_WORDS = 8

_SPAN = r"(?:\d+m)?\d[\d:]*(?:[.,]\d+)?s?"
_TIME_LINES = [
    re.compile(pattern)
    for pattern in (
        rf"real\s+(?P<real>{_SPAN})|user\s+(?P<user>{_SPAN})|sys\s+(?P<sys>{_SPAN})",
        rf"(?P<real>{_SPAN}) real\s+(?P<user>{_SPAN}) user\s+(?P<sys>{_SPAN}) sys",
        rf"(?P<user>{_SPAN})user (?P<sys>{_SPAN})system (?P<real>{_SPAN})elapsed \S+CPU"
        r"(?: \(\S+ (?P<max_rss>\d+)maxresident\)k)?",
        rf"(?:(?P<command>\S.*?)  )?(?P<user>{_SPAN}) user (?P<sys>{_SPAN}) system \d+% cpu "
        rf"(?P<real>{_SPAN}) total",
    )
]
TIMED = re.compile(r"\nuser\s+\d\S*\nsys\s+\d|system \d[\d:.]*elapsed | user +\d\S* sys(?:tem)?\b")
EXIT = re.compile(r"Command (?:exited with non-zero status|terminated by signal) (\d+)")
TIMES = ("real", "user", "sys")


@dataclass
class Field:
    line: int
    name: str
    value: str
    above: list[str]  # the lines since the field before it; a blank or a rule is an empty one

    @cached_property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def is_number(self) -> bool:
        return is_number(self.value)


def named_values(line: str, *, is_expanded: bool = False) -> list[tuple[str, str]]:
    """Return the names and values that a stripped line states."""
    if len(line) > LONGEST_LINE:
        return []
    for pattern in _TIME_LINES if "user" in line or line.startswith(TIMES) else ():
        if found := pattern.fullmatch(line):
            return [_timed(name, value) for name, value in found.groupdict().items() if value]
    if is_expanded and (found := _EXPANDED.fullmatch(line)):
        return [(found[1], (found[2] or "").strip())]
    return _several(line) or _single(line)


def _several(line: str) -> list[tuple[str, str]]:
    """Read `zstd level=3 time=1.2` or `time = 1.2 s, rate = 5 MB/s`."""
    if line.count("=") + line.count(": ") < 2:
        return []
    pairs = assigned_pairs(line) or []
    if sum(bool(name) for name, _ in pairs) > 1:
        is_call = not pairs[0][0] and not is_name(pairs[0][1])  # `Namespace(a=1, b=2, c=3)`
        return [] if is_call else [(name or LABEL, value) for name, value in pairs]
    parts = [_single(part.strip()) for part in _BETWEEN_FIELDS.split(line)]
    return [pair for part in parts for pair in part] if len(parts) > 1 and all(parts) else []


def _single(line: str) -> list[tuple[str, str]]:
    found = _FIELD.fullmatch(line) if ":" in line or "=" in line else None
    if not found or "  " in found[1].strip():
        return []
    name, value = _FORMAT_IN_NAME.sub("", found[1]).strip(), " ".join(found[2].rstrip(",;").split())
    is_row = sum(map(is_number, parts := value.split())) > 1 and all(
        is_number(p) or canonical_unit(p) for p in parts
    )
    if not value or len(name.split()) > _MOST_WORDS or (is_row and not is_number(value)):
        return []
    if not is_name(name):
        return []
    return [_measurement(name, value[1:-1] if value[0] == value[-1] == '"' else value)]


def is_name(text: str) -> bool:
    """Return whether it could name a value, unlike a piece of code or of a longer remark."""
    is_closed = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    return is_closed and not re.search(r"\(\)| \d{5,} ", text) and bool(_NAME.fullmatch(text))


def _timed(name: str, value: str) -> tuple[str, str]:
    if name not in TIMES:
        return name, f"{value} KiB" if name == "max_rss" else value
    value = value.replace(",", ".")
    numeral = parse_clock_duration(value)
    return f"{name} (s)", f"{numeral.likeliest!r}" if numeral else value


def _measurement(name: str, value: str) -> tuple[str, str]:
    """Take what follows a number off it: a remark, a noun, or a unit that only the name can hold."""
    if name_kind(name) is Kind.LABEL and not re.match(r"[\d.,]+ ?[mun]?s\b", value):
        return name, value
    number = value.removesuffix(".") if is_number(value[:-1]) else value
    if not is_number(number) and (found := _REMARK.fullmatch(number)):
        unit = canonical_unit((found[2] or found[4] or "").replace("#/", "/"))
        number = f"{found[1]} {unit}" if unit and is_number(f"{found[1]} {unit}") else found[1]
        # `1.2 s (cold)` and `0.3 s (warm)` are no repeats.
        if is_number(number) and (kind := _KIND.search(value)) and not canonical_unit(kind[1]):
            stem, stated = split_unit(name)
            name = f"{stem} ({kind[1]})" + (f" ({stated})" if stated else "")
    if is_number(number):
        return name, number
    is_duration = is_time(name, None) and not names_start_or_end(name)
    if (
        is_duration
        and (numeral := parse_clock_duration(number))
        and (words(name) != ("time",) or numeral.likeliest < 3600)
    ):
        return name, f"{numeral.likeliest!r} s"
    if (found := _NUMBER_AND_WORD.fullmatch(number)) and is_number(found[1]):
        is_noun = found[2].lower() in WORK or found[2].lower() in words(name)
        return name if is_noun else f"{name} ({found[2].replace(' per ', '/')})", found[1]
    return name, value
