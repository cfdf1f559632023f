"""CSV and its kin. Unlike the csv module, this survives a stray quote and spaces around a quoted cell."""

import re
from functools import lru_cache

from results.formats.tables.split.data_frames import with_one_header
from results.formats.tables.split.records import Record, line_kind, record_of


def split_delimited(text: str, separator: str) -> list[Record]:
    records = []
    position, line = 0, 1
    while position < len(text):
        end = text.find("\n", position)
        end = len(text) if end < 0 else end
        kind, content = line_kind(text[position:end])
        if kind == "comment" and content.startswith(separator):
            kind, content = "cells", text[position:end]  # a column headed `#`
        if kind in ("blank", "rule"):
            records.append(Record(line, kind, content.strip()))
        else:
            if '"' not in content:
                cells = [cell.strip() for cell in content.split(separator)]
            elif kind == "comment":
                cells, _ = _quoted_cells(content, 0, separator)
            else:
                cells, end = _quoted_cells(text, position, separator)
            records.append(record_of(line, kind, content, cells))
        line += text.count("\n", position, end) + 1
        position = end + 1
    return with_one_header(records)


def _quoted_cells(text: str, position: int, separator: str) -> tuple[list[str], int]:
    cells = []
    while found := _cell_pattern(separator).match(text, position):
        cells.append((found[2] if found[1] is None else found[1].replace('""', '"')).strip())
        position = found.end()
        if not text.startswith(separator, position):
            break
        position += 1
    return cells, position


@lru_cache(maxsize=16)
def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf' *+"((?>(?:[^"]++|"")*))" *+(?={mark}|\n|\Z)|([^{mark}\n]*+)')
