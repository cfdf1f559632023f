"""How well a way of splitting lines explains a file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from results.formats.tables.split.records import Record

# A cell that still holds a separator and a number was probably split the wrong way.
_UNSPLIT = re.compile(r"[\t;|]|\s\s[-+]?\d|\d +\d|[\d=],$|=$|,\d+\.\d+,|[^\W\d],\d")


@dataclass
class Fitness:
    score: float = 0
    rows: int = 0  # that hold a number and have their neighbours' width
    headed_rows: int = 0  # those of them under a line of words of that width
    lines: int = 0


def paragraphs(records: list[Record]) -> Iterator[list[Record]]:
    for is_blank, group in groupby(records, lambda record: record.kind == "blank"):
        if not is_blank:
            yield list(group)


def usual_width(records: list[Record]) -> int:
    widths = Counter(len(r.cells) for r in records if r.kind == "cells" and len(r.cells) > 1 and r.has_number)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def fitness(records: list[Record]) -> Fitness:
    total = Fitness()
    headers: set[int] = set()
    for paragraph in paragraphs(records):
        width = usual_width(paragraph)
        for record in paragraph:
            total.lines += record.kind in ("cells", "text")
            if len(record.filled) > 1 and not record.has_number:
                if all(len(cell.split()) < 8 for cell in record.cells):
                    headers.add(len(record.cells))
            elif record.kind == "cells" and len(record.cells) == width and record.has_number:
                headed = width in headers
                total.rows += 1
                total.headed_rows += headed
                total.score += (3 if headed else 1) * (0.5 if any(map(_UNSPLIT.search, record.cells)) else 1)
    return total
