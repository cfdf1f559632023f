"""A server's counters, a name and a value on each line, as MySQL's `SHOW GLOBAL STATUS` lists them."""

import re

from results.formats.builder import RowsBuilder
from results.formats.memory_budget import admit_irregular
from results.formats.rows import Metric, Rows
from results.formats.sheet import check_width
from results.formats.source import Source
from results.formats.text import counted, first_lines, word_set

FEWEST_KNOWN = 3

_AS_TABS = str.maketrans(",;", "\t\t", '"')
_PAIR = re.compile(r"[| ]{0,4}([A-Za-z]\w{0,100})(?: *\| *|\t| +|$)(.*)")
_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
# Counters start with a capital, and settings do not.
_HEADER = re.compile(
    r"^[| ]{0,4}Variable_name[|\t ]+Value[|\t ]*\n(?:[-+]+\n)?[| ]{0,4}[A-Z][a-z]", re.MULTILINE
)
_HINTS = word_set("variable_name aborted_ bytes_ com_ handler_ innodb_ threads_ uptime")
_KNOWN = re.compile(
    r"^[| ]{0,4}((?:aborted|bytes|com|handler|innodb_(?:rows|buffer_pool_pages)|threads)_\w{1,60}"
    r"|uptime|questions)(?: *\| *|\t| +)\d+[|\t ]*$",
    re.MULTILINE | re.IGNORECASE,
)


def read_status(source: Source) -> Rows | None:
    """Return a row for each dump in the file, or None if it is none. No counter has a direction."""
    if not any(map(source.head.lower().__contains__, _HINTS)):  # many times faster than the patterns
        return None
    head = source.head.translate(_AS_TABS)
    known = {name for name in _KNOWN.findall(head) if not name.islower()}
    if not (_HEADER.search(head) or len(known) >= FEWEST_KNOWN):
        return None
    admit_irregular(source.text)
    dumps, texts = list[tuple[int, dict[Metric, float]]](), []
    for number, line in enumerate(source.lines, 1):
        if not (pair := _PAIR.fullmatch(line.translate(_AS_TABS))) or pair[1] == "Variable_name":
            continue
        metric, value = Metric(pair[1]), pair[2].rstrip("| \t")
        is_whole = number < len(source.lines) or line.endswith("|")
        if not (is_whole and _NUMBER.fullmatch(value)):
            texts.append(number)
            continue
        if not dumps or metric in dumps[-1][1]:
            dumps.append((number, {}))
        dumps[-1][1][metric] = float(value)
        check_width(len(dumps[-1][1]))
    builder = RowsBuilder("text")
    for index, (first, values) in enumerate(dumps, 1):
        builder.add({"dump": str(index) if len(dumps) > 1 else None}, values, line=first)
    if texts:
        builder.warn(
            f"skipped {counted(len(texts), 'line')} with no number, or no line end: {first_lines(texts)}",
            texts[0],
        )
    return builder.build() if dumps else None
