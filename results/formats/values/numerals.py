"""One cell as a number, the way people write them: `1 234,5`, `12 ms`, `69.7k`, `0.37 ± 0.01`."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from results.formats.text import word_set
from results.formats.values.units import canonical_unit, conversion_factor

MISSING = word_set(
    "na n/a n.a. nan -nan +nan null none nil - -- --- – — ? . <na> \\n #n/a #div/0! #value! #ref! #num! "
    "#name? #null!"
)
INFINITE = r"(?i)^[+-]?(?:inf|infinity|infinite|∞)(?: ?(?:[nuµμm]?s|sec|ns/op))?$"
PLUS_MINUS = r"±|\+/?[-−]|&plusmn;|\\pm"

_INFINITE = re.compile(INFINITE)
_LONGEST_CELL = 120
_MARKUP = re.compile(r"</?(?:sub|sup|b|i|em|strong|small|code|span|font)\b[^<>]*>|\*\*|`")
# `17.6 (8.7x)`, `48.1 (+1.6)`, `0.1 s (94 MB/s)`
_COMPARED = re.compile(
    r"\s{1,9}\( {0,9}(?:[+−-]?[0-9.]+ ?(?:[x×%]|\w{1,8}/s)|[+−-][0-9.]+|best|base(?:line)?)\)$"
)
_OTHER_RATE = re.compile(r"[A-Za-z]{2,20}/(?:s|sec)|(?i:[kmgt]?flops|[kmg]?[ip]ps|mps)")
_DIGITS = r"(?:[0-9]{1,3}(?:[ '’_][0-9]{3})+(?![0-9])(?:[.,][0-9]+)?|[.,]?[0-9][0-9.,]*)"
_NUMERAL = re.compile(
    rf"(?P<sign>[+-]?)(?P<digits>{_DIGITS})(?:[eE](?P<exponent>[+-]?[0-9]{{1,4}}))? ?(?P<suffix>[^±(]*?)"
    r"(?: ?\(?± ?(?P<margin>[0-9.][0-9.,]*(?:[eE][+-]?[0-9]{1,4})?) ?(?P<margin_suffix>[^0-9 ()]*)\)?"
    r"(?: (?P<last_suffix>[^0-9 ()]+))?)?"
)
_SHAPES = {
    ".": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*,[0-9]{3}|(?:,[0-9]{3})+))(?:\.[0-9]*)?"),
    ",": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]+)?"),
}
_POWERS = {"k": 3, "K": 3, "M": 6, "G": 9}
_SPELLED_DURATION = re.compile(r"(?:([0-9]+)h ?)?([0-9]+)m(?:in)? ?([0-9]+(?:\.[0-9]+)?)s")
_TIMEDELTA = re.compile(r"([0-9]{1,6}) days?,? ([0-9:.]+)")
_CLOCK_DURATION = re.compile(r"(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:\.[0-9]+)?)")
_CUSTOMARY = (12, 24, 25, 48, 96, 192, 384)
_PLAIN = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,15})?")  # most cells, which need no parsing to be told


@dataclass(frozen=True)
class Numeral:
    readings: dict[str, Decimal]  # by decimal mark; a mark that the digits rule out is absent
    unit: str | None = None
    margin: "Numeral | None" = None  # what follows a `±`
    is_sum: bool = False

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    @property
    def likeliest(self) -> float:
        return float(next(iter(self.readings.values())))

    def share(self, mark: str, column_unit: str | None) -> float | None:
        """Return the margin as a share of the value. Beside a percentage, `± 3%` is in points."""
        if not self.margin or mark not in self.margin.readings or not self.readings.get(mark):
            return None
        margin, unit = float(self.margin.readings[mark]), self.unit or column_unit or self.margin.unit or ""
        if self.margin.unit == "%" != (self.unit or column_unit):
            return margin / 100
        factor = conversion_factor(self.margin.unit or unit, unit)
        value = float(self.readings[mark])
        return margin * factor / value if factor and value else None


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell)) or parse_numeral(cell) is not None


def is_round(cell: str) -> bool:
    """Return whether a person would choose this number: 8, 48, 500, 4096, 16k."""
    found = re.fullmatch(r"([0-9]{1,15})(?:\.0+)? ?[A-Za-z]{0,3}", cell)
    if not found:
        return False
    number = int(found[1])
    return number.bit_count() == 1 or number in _CUSTOMARY or len(str(number).rstrip("0")) <= 1


def is_missing(cell: str) -> bool:
    return not cell or cell.lower() in MISSING or bool(_INFINITE.match(cell))


@lru_cache(maxsize=8192)
def parse_numeral(cell: str) -> Numeral | None:
    if len(cell) > _LONGEST_CELL:
        return None
    text = _COMPARED.sub("", _MARKUP.sub("", cell))
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return None  # normalising would turn 10² into 102
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if days := _TIMEDELTA.fullmatch(text):
        return _sum(_single(f"{int(days[1]) * 86400} s"), parse_clock_duration(days[2]), is_sum=False)
    text = re.sub(PLUS_MINUS, "±", text.replace("$", "") if "\\pm" in text else text).strip()
    first, plus, second = text.partition(" + ")
    return _sum(_single(first), _single(second)) if plus else _single(text)


def parse_clock_duration(cell: str) -> Numeral | None:
    """Read `1:02.5` as seconds. Outside a metric's column it would be a time of day."""
    return _duration(_CLOCK_DURATION.fullmatch(cell[:_LONGEST_CELL]))


def _single(text: str) -> Numeral | None:
    if not (found := _NUMERAL.fullmatch(text)):
        return None
    suffix = found["suffix"].strip()
    if not suffix and found["margin"]:  # `12 ± 3 ms`, or `12 ± 3% ms`
        suffix = found["last_suffix"] or found["margin_suffix"].removesuffix("%")
    power, unit = int(found["exponent"] or 0), canonical_unit(suffix) if suffix else None
    if not unit and _OTHER_RATE.fullmatch(suffix) and f" {suffix}" in text:
        unit = suffix
    elif suffix and not unit:
        unit = canonical_unit(suffix[1:])
        if suffix[0] not in _POWERS or (suffix[1:] and not (unit and suffix[1] == " ")):
            return _duration(_SPELLED_DURATION.fullmatch(text))
        power += _POWERS[suffix[0]]
    digits = re.sub("[ '’_]", "", found["digits"])
    margin = _single(f"{found['margin']} {found['margin_suffix']}") if found["margin"] else None
    readings = {
        mark: Decimal(f"{found['sign']}{digits.replace(other, '').replace(mark, '.')}e{power}")
        for mark, other in (".,", ",.")
        if _SHAPES[mark].fullmatch(digits) and (not margin or mark in margin.readings)
    }
    return Numeral(readings, unit, margin) if readings else None


def _sum(first: Numeral | None, second: Numeral | None, *, is_sum: bool = True) -> Numeral | None:
    if not first or not second or first.unit not in (None, second.unit):
        return None
    readings = {
        mark: value + second.readings[mark]
        for mark, value in first.readings.items()
        if mark in second.readings
    }
    return replace(second, readings=readings, is_sum=is_sum) if readings else None


def _duration(found: re.Match[str] | None) -> Numeral | None:
    if not found:
        return None
    seconds = int(found[1] or 0) * 3600 + int(found[2]) * 60 + Decimal(found[3])
    return Numeral({".": seconds, ",": seconds}, "s")
