"""The fast path: the layout is found in a long file's first lines, and polars reads the others."""

import re

import polars as pl

from results.formats.options import ReadOptions
from results.formats.pieces import count_line_ends
from results.formats.sheet import check_width
from results.formats.tables.split.delimited import split_delimited
from results.formats.tables.split.records import Dialect
from results.formats.tables.structure.computed import SUMMARY
from results.formats.tables.structure.layout import Block, Layout, find_layout

HEAD_LINES = 100

HEAD = re.compile(rf"(?:[^\n]*+\n){{{HEAD_LINES}}}")
_REMARK = r"^[#/]|^[-=_*~]+$|(?i-u:(ratio|speed-?up): |relative to)"
_LINE = "line"


def read_in_bulk(
    text: str, dialect: Dialect, options: ReadOptions, encoded: bytes | None = None
) -> tuple[Layout, pl.DataFrame] | None:
    """Return the head's layout and the other rows, or None if they are not simply more of the same.

    `encoded` is the text as UTF-8, if that is at hand: a copy of a large file costs more than reading it.
    """
    separator = dialect.separator
    head = HEAD.match(text)
    if not head or not separator or separator in " \n" or not separator.isascii() or head[0].count('"') % 2:
        return None
    layout = find_layout(split_delimited(head[0], separator), dialect, options)
    if len(layout.blocks) != 1 or layout.warnings or not _is_regular(layout.blocks[0]):
        return None
    rest = _read_rest(encoded or text.encode(), len(head[0].encode()), separator, layout.blocks[0])
    return None if rest is None else (layout, rest)


def _is_regular(block: Block) -> bool:
    last = block.rows[-1]
    header = block.header.cells if block.header else last.cells
    return (
        last.line == HEAD_LINES
        and block.families[-1] == 1
        and any(row.has_number for row in block.rows)
        and all(len(row.cells) == len(last.cells) for row in block.rows)
        and max(row.width for row in block.rows) <= len(header)
        and (
            block.header is None
            or (block.header.width <= len(last.cells) and "" not in header[1 : block.header.width])
        )
        and not (block.header and block.header.has_number and len(header) < len(last.cells))
    )


def _read_rest(data: bytes, start: int, separator: str, block: Block) -> pl.DataFrame | None:
    width = len(block.rows[-1].cells)
    schema = {f"c{index}": pl.String for index in range(width)}
    if data.startswith(b"x"):  # polars would take `x^` for the start of zlib
        data = b" " + data[1:]
    if data.endswith(b"\n\n"):
        data = data.rstrip(b"\n")
    height = count_line_ends(data) + (not data.endswith(b"\n")) - HEAD_LINES
    check_width(width, height)
    try:  # polars takes its first line for the table's width, so it begins with the head's last row
        rows = pl.scan_csv(
            data, separator=separator, schema=schema, has_header=False, skip_lines=HEAD_LINES - 1
        )
        # Numbered here, the lines come in the same chunks as the cells. Otherwise polars would copy those.
        frame = rows.with_row_index(_LINE, HEAD_LINES).collect().slice(1)
    except pl.exceptions.PolarsError:
        return None
    if frame.height != height or not height:
        return None  # a quoted cell spans lines
    if _has_padding(data, start, separator):
        if _has_any(data, start, f'{separator} "', f'" {separator}', '" \n') or data.endswith(b'" '):
            return None
        frame = frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    if block.header and any(column.count() for column in frame.get_columns()[block.header.width + 1 :]):
        return None
    if _has_only_rows(frame, block):
        return None if pl.Series(frame.row(-1)[1:]).str.contains(SUMMARY).any() else frame
    return _without_gaps(frame, data, separator, block)


def _has_only_rows(frame: pl.DataFrame, block: Block) -> bool:
    """Return whether the distinct first cells show that only the last line can be a total."""
    first, last = frame.to_series(1), frame.to_series(-1)
    if first.has_nulls() or last.has_nulls():
        return False
    labels = first.unique()
    return not (labels.str.contains(_REMARK).any() or (block.header and block.header.cells[0] in labels))


def _has_any(data: bytes, start: int, *signs: str) -> bool:
    return any(data.find(sign.encode(), start) >= 0 for sign in signs)


def _lines(data: bytes) -> pl.Series:
    return pl.read_lines(data).to_series().slice(HEAD_LINES)


def _has_padding(data: bytes, start: int, separator: str) -> bool:
    """Return whether a cell has space around it, or is an empty pair of quotes."""
    if data.isascii() and not _has_any(data, start, *' \t\v\f\r"'.replace(separator, "")):
        return False
    mark = f"\\x{ord(separator):02x}"
    pattern = rf'[^\S\n{mark}](?:[{mark}\n"]|$)|(?:^|[{mark}\n"])[^\S\n{mark}]|""'
    return bool(_lines(data).str.contains(pattern).any())


def _without_gaps(frame: pl.DataFrame, data: bytes, separator: str, block: Block) -> pl.DataFrame | None:
    """Drop blank lines, comments and repeated headers. Other oddities are left to the slow path."""
    _, *columns = frame.columns
    sample = next(row for row in block.rows if row.has_number)
    probe = pl.col(columns[max(index for index, number in enumerate(sample.numbers) if number)])
    first, last = pl.col(columns[0]), pl.col(columns[-1])
    blank = pl.all_horizontal(pl.col(columns).is_null())
    dropped = blank | first.str.contains(r"^(#($|[^\d#ND])|// )")
    if block.header:
        names = zip(columns, block.header.cells, strict=False)
        dropped |= pl.all_horizontal(pl.col(column).eq_missing(name or None) for column, name in names)
    flags = frame.select(
        dropped=dropped.fill_null(False),
        odd=~probe.str.contains(r"^[+-]?[0-9.]").fill_null(False),
        short=last.is_null(),
        commented_row=first.str.starts_with("#") & last.is_not_null(),
        remark=first.str.contains(_REMARK),
    )
    gone = flags["dropped"]
    at_gap = (gone.shift(1, fill_value=False) | gone.shift(-1, fill_value=True)) & ~gone
    if flags["commented_row"].any() or (flags["remark"] & ~gone).any():
        return None
    if gone.any() and (flags["odd"] & at_gap).any():
        return None
    if frame.filter(at_gap).select(pl.any_horizontal(pl.col(columns).str.contains(SUMMARY)).any()).item():
        return None
    short = flags["short"] & ~gone
    if short.any():
        lines = _lines(data).filter(short).str.replace_all(r'"[^"]*"', "")
        if (lines.str.count_matches(separator, literal=True) != len(columns) - 1).any():
            return None
    return frame.filter(~gone) if gone.any() else frame
