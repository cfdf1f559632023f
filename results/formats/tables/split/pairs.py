"""Lines that name their own fields: `test=read qps=120`, `threads 8 qps 120`, `read: 120 ops/s`."""

import re

from results.formats.memory_budget import admit_irregular
from results.formats.problems import Problem
from results.formats.rows import name_key
from results.formats.sheet import Sheet, check_width, line_series, new_sheet, text_series
from results.formats.tables.split.records import line_kind
from results.formats.text import counted, excerpt, first_lines
from results.formats.values.name_kinds import Kind, is_metric_name, name_kind
from results.formats.values.numerals import is_missing, is_number, parse_numeral
from results.formats.values.units import canonical_unit, unit_kind

Pairs = list[tuple[str, str]]  # a label has no name

_NAME = r"[^\W\d][\w/%.-]{0,40}+"
_EQUALS = r"=(?: ++(?=[-+]?\d[^\s=]{0,40}+(?!=)))?"  # printf pads a number
_TOKEN = re.compile(rf'(?<![^\s,;])({_NAME})(?:{_EQUALS}|: ++(?![^\s=]{{1,40}}=))("[^"]{{0,200}}"|\S+)|(\S+)')
_LABELLED = re.compile(r"([^:=]{1,100}): +(\S.{0,40})")
_MEASURED = re.compile(r"(?=[0.]*[1-9]\.?\d\.?\d)\d+\.\d+")  # a fraction with three digits or more
_SAMPLED_LINES = 40
_LONGEST_LINE = 4000


def read_pairs(head: str, text: str, warnings: list[Problem]) -> Sheet | None:
    """Return the sheet, if most lines are of this kind and have the same fields."""
    sample = [line for kind, line in map(line_kind, head.split("\n")[:_SAMPLED_LINES]) if kind == "cells"]
    for split in (assigned_pairs, _alternating, _labelled):
        found = [pairs for line in sample if (pairs := split(line[:_LONGEST_LINE]))]
        if (
            len(found) * 2 <= len(sample)
            or len(found) + 1 < 0.8 * len(sample)
            or (len(found) < 2 and split is not assigned_pairs)
        ):
            continue
        if (
            split is _alternating
            and not split(sample[0])
            and len(sample[0].split()) == len(sample[-1].split())
        ):
            return None  # a header
        shared = set.intersection(*({name for name, _ in pairs} for pairs in found))
        if split is _labelled and any(is_metric_name(pairs[0][1]) for pairs in found):
            return None  # metrics as rows
        if len(shared) > 1 and any(map(is_metric_name, shared)):
            admit_irregular(text)
            lines = [(number, *line_kind(line)) for number, line in enumerate(text.split("\n"), 1)]
            return _sheet([(n, line, split(line)) for n, kind, line in lines if kind == "cells"], warnings)
    return None


def assigned_pairs(line: str) -> Pairs | None:
    if "\t" in line and "=" not in line:
        return None
    pairs: Pairs = []
    label: list[str] = []
    for name, value, word in _TOKEN.findall(line):
        if name:
            pairs.append((name, value.rstrip(",;").strip('"')))
        elif not pairs:
            label.append(word)
        elif is_number(pairs[-1][1]) and canonical_unit(unit := word.rstrip(",;")):
            pairs[-1] = pairs[-1][0], f"{pairs[-1][1]} {unit}"
        elif word not in ("|", ",", ";"):
            return None
    # `a=1,b=2,120` is a row of a CSV file.
    if len(pairs) + bool(label) < 2 or not pairs or any(re.search(r"[=;]|,\D", value) for _, value in pairs):
        return None
    if "," in pairs[-1][1] and ", " not in line:
        return None
    if any(map(is_number, label)) or len(label) > 4:
        return None
    return _distinct([("", " ".join(label).removesuffix(":")), *pairs] if label else pairs)


def _alternating(line: str) -> Pairs | None:
    cells = line.split() if re.search(r"\s", line.strip()) else line.strip().split(",")
    label, cells = cells[: len(cells) % 2], cells[len(cells) % 2 :]
    pairs = list(zip(cells[::2], cells[1::2], strict=True))
    if len(pairs) < 2 or not all(re.fullmatch(_NAME, name) and not is_missing(name) for name, _ in pairs):
        return None
    if not any(
        (name_kind(name) is Kind.MEASURE or name == "time") and is_number(value) for name, value in pairs
    ):
        return None
    if not all(
        is_number(value) or is_missing(value) or name_kind(name) is Kind.LABEL for name, value in pairs
    ):
        return None
    return _distinct([*(("", text) for text in label), *pairs])


def _labelled(line: str) -> Pairs | None:
    found = _LABELLED.fullmatch(line.strip())
    numeral = parse_numeral(found[2]) if found else None
    if not found or not numeral:
        return None
    if unit_kind(numeral.unit) not in ("time", "count/time", "size/time") and not _MEASURED.fullmatch(
        found[2]
    ):
        return None
    return [("", found[1].strip()), ("value", found[2])]


def _distinct(pairs: Pairs) -> Pairs | None:
    return pairs if len({name_key(name) for name, _ in pairs}) == len(pairs) else None


def _sheet(lines: list[tuple[int, str, Pairs | None]], warnings: list[Problem]) -> Sheet:
    if skipped := [(number, text) for number, text, pairs in lines if not pairs]:
        where = first_lines([number for number, _ in skipped])
        message = f"skipped {counted(len(skipped), 'line')} of another form, such as {excerpt(skipped[0][1])}"
        warnings.append(Problem(f"{message}: {where}", skipped[0][0]))
    rows = {number: {name_key(name): cell for name, cell in pairs} for number, _, pairs in lines if pairs}
    names = {name_key(name): name for _, _, pairs in lines for name, _ in pairs or ()}
    check_width(len(names), len(rows))
    cells = [text_series([row.get(key) for row in rows.values()]) for key in names]
    return new_sheet(list(names.values()), cells, line_series(list(rows)), None)
