"""The headers of several lines that pandas writes, made into one."""

import re
from dataclasses import replace

from results.formats.tables.split.records import Record
from results.formats.values.numerals import is_number

_TOP = re.compile(r"(.*)\n(.*)\n(.*)")


def with_index_names(text: str) -> str:
    """Join a printed frame's header with the line under it, which names its index."""
    if not (top := _TOP.match(text)):
        return text
    first, second, third = top.groups()
    index = list(re.finditer(r"\S+", second))
    if not index or "\t" in first + second or any(is_number(name[0]) for name in index):
        return text
    end = index[-1].end()
    corner, columns = first[:end].strip(), first[end:]
    if len(third) != len(first) or re.search(r"[,;|]", first + second):
        return text
    if corner and not len(second) == len(first) > end + 2:  # only pandas pads a line of labels so
        return text
    if corner:  # the name of the columns' own level
        columns = re.sub(r"^\S+", lambda word: " " * len(word[0]), columns)
    if not columns.startswith(" ") or not columns.strip() or len(corner.split()) > 1:
        return text
    lines = [second[:end] + columns, *text[top.start(3) :].split("\n")]
    for name in reversed(index[1:]):  # a single space sets the levels apart
        lines = [f"{line[: name.start()]} {line[name.start() :]}" if line else line for line in lines]
    return "\n".join(["", *lines])


def unmerged(cells: list[str]) -> list[str]:
    """Give each empty cell the text to its left, as a merged cell would show it."""
    filled: list[str] = []
    for cell in cells:
        filled.append(cell or "".join(filled[-1:]))
    return filled


def with_one_header(records: list[Record]) -> list[Record]:
    """Join the header lines of a saved frame: one for each level, then one for the index."""
    levels = next((count for count, record in enumerate(records[:5]) if record.has_number), 0)
    if levels < 3 or len({len(record.cells) for record in records[: levels + 1]}) > 1:
        return records
    *columns, index = records[:levels]
    width = index.width
    if not 0 < width < len(index.cells) or not all(columns[-1].cells[width:]):
        return records
    if any(level.kind != "cells" for level in columns) or columns[0].cells[0] or not columns[0].cells[width]:
        return records
    merged = [unmerged(level.cells[width:]) for level in columns]
    names = [" ".join(parts) for parts in zip(*merged, strict=True)]
    header = replace(index, cells=[*index.cells[:width], *names], text=", ".join(names))
    return [header, *records[levels:]]
