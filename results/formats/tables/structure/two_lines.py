"""Headers of two or three lines, made into one: names under their groups, or wrapped."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress, pairwise

from results.formats.tables.split.data_frames import unmerged
from results.formats.tables.split.headers import is_known_name, is_units_row
from results.formats.tables.split.records import Dialect, Record
from results.formats.values.numerals import is_missing
from results.formats.values.outcomes import says_failure
from results.formats.values.units import canonical_unit

Span = tuple[int, int]
Lines = tuple[list[str], list[str]]  # the upper and the lower, with a cell for each column

_STROKES = "-=_<>\u2500 "
_PHRASE = re.compile(r"<?[-=_\u2500]+ ?\w[\w/%().]*(?:[ -][\w/%().]+){0,5} ?[-=_\u2500]+>?|\S+(?: \S+)*")
_LONGEST_LINE = 2000


def with_joined_headers(records: list[Record], dialect: Dialect) -> list[Record]:
    joined: list[Record] = []
    above: list[int] = []  # where, in `joined`, the lines are that may head the next row
    rows = 0  # that came in a run
    for record in records:
        if record.kind == "cells" and record.has_number:
            rows += 1
            if rows < 4 and not is_units_row(record) and _join(joined, above, record, dialect):
                above = []
        elif record.kind == "blank":
            above, rows = [] if rows or not dialect.is_strict else above, 0
        elif record.kind != "rule":
            above, rows = [] if rows > 1 or record.kind not in ("cells", "text") else above, 0
        if record.kind in ("cells", "text"):
            above = [*above[-2:], len(joined)] if rows < 3 else []
        joined.append(record)
    return joined


def _join(records: list[Record], above: list[int], row: Record, dialect: Dialect) -> bool:
    """Replace the two lines above the row, or above its row of units, if they are one header."""
    pairs = list(pairwise(above))
    for first, last in pairs if pairs and is_units_row(records[above[-1]]) else pairs[-1:]:
        upper, lower = records[first], records[last]
        if lower.kind == "cells" and (names := _names(upper, lower, row, dialect)):
            is_header = upper.is_header or lower.is_header or lower.has_number
            first, names = _with_third_line(records, first, names, row, dialect)
            records[first : last + 1] = [Record(lower.line, "cells", lower.text, names, is_header)]
            return True
    return False


def _with_third_line(
    records: list[Record], first: int, names: list[str], row: Record, dialect: Dialect
) -> tuple[int, list[str]]:
    """Return the header's start and names, with the line above if it has a word over each number."""
    top, upper = records[max(first - 1, 0)], records[first]
    is_free = top.kind == "cells" and top.line + 1 == upper.line and not top.has_number
    placed = _by_place(top, upper, row, dialect) if is_free else None
    if not placed or sum(row.numbers) < 2 or not all(compress(placed[0], row.numbers)):
        return first, names
    return first - 1, [f"{start} {name}".strip() for start, name in zip(placed[0], names, strict=True)]


def _names(upper: Record, lower: Record, row: Record, dialect: Dialect) -> list[str] | None:
    """Return each column's name, or None if the two lines are not one header."""
    if dialect.separator == "\t" and len(lower.cells) != len(row.cells):  # the tabs only line them up
        lower, row = replace(lower, cells=lower.filled), replace(row, cells=row.filled)
    if not (placed := _in_order(upper, lower, row, dialect) or _by_place(upper, lower, row, dialect)):
        return None
    tops, names = placed
    measured = [index for index, number in enumerate(row.numbers) if number]
    own = [names[index] for index in measured if names[index]]
    if any((is_missing(name) or says_failure(name)) and not is_known_name(name) for name in own):
        return None  # a row
    if lower.has_number and not is_units_row(lower):
        is_label = names[0] and not is_known_name(names[0])
        recur = own and min(Counter(own).values()) > 1
        if upper.has_number or is_label or not (recur and _are_groups(tops, names, measured)):
            return None
    elif not (_are_groups(tops, names, measured) or _is_wrapped(tops, names, measured, upper, lower)):
        return None
    # Each group's name stands over its first column, unless the columns' own names show the groups.
    is_merged = len(set(own)) == len(own) and tops[measured[0]] and _are_groups(tops, names, measured)
    tops = unmerged(tops) if is_merged else _spread(tops, names)
    return [
        f"{top} {name}".strip() if index in measured or names.count(name) > 1 else name or top
        for index, (top, name) in enumerate(zip(tops, names, strict=True))
    ]


def _are_groups(tops: list[str], names: list[str], measured: list[int]) -> bool:
    """Return whether each line needs the other to tell the columns apart."""
    groups, own = [tops[index] for index in measured], [names[index] for index in measured if names[index]]
    if len(set(filter(None, tops))) < 2 or len(set(groups) - {""}) in (0, len(groups)):
        return False
    return len(set(own)) < len(own) or (bool(own) and not names[0] and not all(map(_is_unit, own)))


def _is_wrapped(tops: list[str], names: list[str], measured: list[int], upper: Record, lower: Record) -> bool:
    """Return whether the upper line has the start of the names, and is no title and no header by itself."""
    pairs = [(tops[index], names[index]) for index in measured if tops[index] and names[index]]
    labels = [index for index in range(len(names)) if index not in measured]
    if not pairs or (is_units_row(lower) and all(tops[index] for index in measured) and not names[0]):
        return False
    if upper.has_number or lower.line > upper.line + 2 or any(":" in top or "=" in top for top in tops):
        return False
    if any(name.startswith(("per ", "(", "/")) or top.split()[-1] == "per" for top, name in pairs):
        return True
    if any(names[index] and (tops[index] or not is_known_name(names[index])) for index in labels[:1]):
        return False
    return len(pairs) > 1 and (len(pairs) >= len(measured) - (0 in measured) or not all(names))


def _is_unit(cell: str) -> bool:
    return bool(canonical_unit(cell.strip("()[]")))


def _groups(names: list[str]) -> list[dict[str, int]]:
    """Return the columns of each group, by name. A group ends where one of its names comes again."""
    counts = Counter(filter(None, names))
    groups: list[dict[str, int]] = [{}]
    for index, name in enumerate(names):
        if name in groups[-1]:
            groups.append({})
        if counts[name] > 1 or groups[-1]:
            groups[-1][name] = index
    return groups


def _spread(tops: list[str], names: list[str]) -> list[str]:
    """Give a group's name to those of its columns that need it."""
    counts = Counter(filter(None, names))
    tops = list(tops)
    for group in _groups(names):
        top = next((tops[index] for index in group.values() if tops[index]), "")
        for name, index in group.items():
            top = tops[index] or top
            tops[index] = top if counts[name] > 1 else tops[index]
    return tops


def _in_order(upper: Record, lower: Record, row: Record, dialect: Dialect) -> Lines | None:
    """Return both lines by column, if the upper one has a name for each group, wherever it stands."""
    phrases = _PHRASE.findall(upper.text[:_LONGEST_LINE]) if dialect.separator == " " else upper.filled
    groups = _groups(lower.cells)
    if len(lower.cells) != len(row.cells) or not len(phrases) == len(groups) > 1:
        return None
    if dialect.separator != " " and len(upper.cells) == len(row.cells):
        return None
    starts = {min(group.values()): each.strip(_STROKES) for group, each in zip(groups, phrases, strict=True)}
    return [starts.get(index, "") for index in range(len(row.cells))], lower.cells


def _by_place(upper: Record, lower: Record, row: Record, dialect: Dialect) -> Lines | None:
    """Return both lines' words by the column of the row that they stand over."""
    if dialect.separator != " ":
        padding = len(row.cells) - len(upper.cells)
        return (
            ([*upper.cells, *[""] * padding], lower.cells)
            if padding >= 0 and len(lower.cells) == len(row.cells)
            else None
        )
    if upper.kind != "cells":  # a log's line, which has lost its indent
        return None
    if max(len(record.text) for record in (upper, lower, row)) > _LONGEST_LINE:
        return None
    columns, end = list[Span](), 0
    for cell in row.cells:
        start = row.text.find(cell, end)
        if start < 0 or not cell:
            return None
        end = start + len(cell)
        columns.append((row.indent + start, row.indent + end))
    names = _placed(lower, _PHRASE, columns) or _placed(lower, re.compile(r"\S+"), columns)
    tops = names and _placed(upper, _PHRASE, columns)
    return (tops, names) if tops and names else None


def _placed(record: Record, phrase: re.Pattern[str], columns: list[Span]) -> list[str] | None:
    """Put each phrase over the nearest column, which then takes in its width."""
    cells, spans = [""] * len(columns), list(columns)
    for found in phrase.finditer(record.text):
        start, end = (record.indent + edge for edge in found.span())
        overlaps = [min(end, right) - max(start, left) for left, right in spans]
        covered = [index for index, overlap in enumerate(overlaps) if overlap > 0]
        is_ruled = found[0][0] in _STROKES and found[0][-1] in _STROKES
        if len(covered) > 1 and not is_ruled and found[0].count(" ") >= len(covered) - 1:
            return None  # a title, or names with one space between them
        for index in covered if is_ruled else [overlaps.index(max(overlaps))]:
            if cells[index]:
                return None
            cells[index] = found[0].strip(_STROKES)
            spans[index] = min(start, spans[index][0]), max(end, spans[index][1])
    columns[:] = spans
    return cells
