"""Tells fields that were measured from a list of settings or a description of a machine."""

import re
from collections import defaultdict

from results.formats.tables.logs.fields import Field
from results.formats.text import word_set
from results.formats.values.name_directions import guess_better, is_throughput, is_time
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import split_unit, unit_in_name, words
from results.formats.values.numerals import parse_numeral
from results.formats.values.units import WORK

_SCORES = word_set("score ratio result speed performance loss")
_BOUNDS = word_set("limit target timeout interval threshold")
# Nobody chooses 0.43 or 1234.
_PRECISE = re.compile(r"[.,]\d\d|[1-9][.,]?\d[.,]?[1-9]|\d[.,][1-46-9]")


def is_speed(field: Field) -> bool:
    """Return whether it is a number whose name or unit says that it is a time, a rate or a score."""
    if not (numeral := parse_numeral(field.value)):
        return False
    name, stated = split_unit(field.name)
    unit, parts = numeral.unit or stated or unit_in_name(name), set(words(name))
    if parts & _BOUNDS or name_kind(field.name) in (Kind.STAMP, Kind.NOTE):
        return False
    is_score = not parts.isdisjoint(_SCORES) and unit in (None, "x", "%", stated)
    return (
        is_time(name, unit) or is_throughput(name, unit) or guess_better(name, unit) == "higher" or is_score
    )


def _is_plainly_measured(speed: Field) -> bool:
    """Return whether it is like `qps: 120` or `time: 2 s`, and not `duration: 60` or `net: 10 Gbit/s`."""
    kind = name_kind(speed.name)
    return kind is Kind.MEASURE or (
        not speed.value.isdecimal() and (kind is Kind.EITHER or "." in speed.value)
    )


def holds_results(fields: list[Field], records: int) -> bool:
    speeds = [each for each in fields if is_speed(each)]
    precise = sum(bool(_PRECISE.search(each.value)) for each in speeds)
    texts = sum(not each.is_number and not each.value[:1].isdigit() for each in fields)
    if precise and precise * 5 >= texts and precise * 20 >= len(fields):
        return True
    plain = sum(map(_is_plainly_measured, speeds))
    if plain and plain * 3 >= len(fields) and (records > 1 or plain * 2 >= len(fields) - texts):
        return True
    values = defaultdict(set)
    for each in fields if records > 1 and texts * 2 <= len(fields) else ():
        if each.is_number and (is_speed(each) or not (WORK | {"size"}).isdisjoint(words(each.name))):
            values[each.key].add(each.value)
    return any(len(each) * 2 > max(records, 2) for each in values.values())
