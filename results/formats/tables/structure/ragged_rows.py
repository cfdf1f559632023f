"""Makes a block's rows as wide as its header, or says which row is not."""

from collections import Counter

from results.formats.problems import InputError, Problem
from results.formats.sheet import check_width
from results.formats.tables.split.records import Dialect, Record
from results.formats.text import counted, first_lines
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.numerals import is_missing, is_number


def square(
    header: list[str] | None, rows: list[Record], dialect: Dialect, warnings: list[Problem]
) -> tuple[list[str], list[list[str]]]:
    """Return headers, empty where a column has none, and rows of that many cells."""
    check_width(max(row.width for row in rows), len(rows))
    label_last = sum(map(_has_label_last, rows)) * 2 > len(rows)
    padded = dialect.separator == "\t" and _is_padded(header, rows)
    cells = [_squeezed(row.cells) if padded else row.cells for row in rows]
    if header is None:
        widths = Counter(map(len, cells))
        names = [""] * (
            max(widths) if label_last or dialect.format == "xlsx" else widths.most_common(1)[0][0]
        )
    else:
        names = _names(_squeezed(header) if padded else header, cells, label_last, dialect)
    check_width(len(names), len(rows))
    squared, filled_from_left = [], []
    for record, row in zip(rows, cells, strict=True):
        if label_last and _has_label_last(record) and len(row) < len(names) and row[-1]:
            filled_from_left.append(record.line)
            row = [*row[:-1], *[""] * (len(names) - len(row)), row[-1]]
        elif len(row) != len(names):
            row = _resized(record, row, len(names), header is not None, dialect)
        squared.append(row)
    if filled_from_left:
        count = counted(len(filled_from_left), "short row")
        message = f"{count} filled from the left: {first_lines(filled_from_left)}"
        warnings.append(Problem(message, filled_from_left[0]))
    return names, squared


def _has_label_last(row: Record) -> bool:
    filled = row.filled
    last = filled[-1]
    return len(filled) > 1 and is_number(filled[0]) and not is_number(last) and not is_missing(last)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: Record(0, "cells", cells=cells).width]


def _squeezed(cells: list[str]) -> list[str]:
    return [*cells[:1], *filter(None, cells[1:])]


def _is_padded(header: list[str] | None, rows: list[Record]) -> bool:
    """Return whether two tabs in a row only line the columns up.

    Otherwise there is an empty cell between them.
    """
    widths = {len(_squeezed(row.cells)) for row in rows}
    if len(widths) > 1:
        return False
    if header is None:
        return len({row.width for row in rows}) > 1 and len({len(row.cells) for row in rows}) > 1
    header = _trimmed(header)
    uneven = "" in header[1:] or any(row.width > len(header) for row in rows)
    return uneven and widths.pop() - len(_squeezed(header)) in (0, 1)


def _names(header: list[str], rows: list[list[str]], label_last: bool, dialect: Dialect) -> list[str]:
    names = _trimmed(header)
    widths = [len(_trimmed(row)) for row in rows]
    # The header has empty cells there, as a spreadsheet saves it. Decimal commas would fill every row's.
    is_saved = all(len(row) == len(header) for row in rows) and (
        dialect.separator != "," or min(widths) < max(widths) or not all(row[-1].isdigit() for row in rows)
    )
    if is_saved:
        return header[: max(len(names), *widths)]
    longer = [row for row in map(_trimmed, rows) if len(row) == len(names) + 1]
    if not longer:
        return names
    if not any(is_number(row[-1]) for row in longer) and (
        len(header) > len(names) or (label_last and len(longer) * 2 > len(rows))
    ):
        return [*names, ""]
    # R leaves the label column unnamed. In a CSV file the likelier cause is a decimal comma.
    label_first = len(longer) == len(rows) and not any(is_number(row[0]) for row in rows)
    first_is_numeric = all(is_number(row[1]) or is_missing(row[1]) for row in longer) if names else False
    if label_first and first_is_numeric and not dialect.is_strict and name_kind(names[0]) is not Kind.LABEL:
        return ["", *names]
    return names


def _resized(record: Record, row: list[str], width: int, has_header: bool, dialect: Dialect) -> list[str]:
    if len(row) > width and not any(row[width:]):
        return row[:width]
    if len(row) < width and dialect.separator is None:
        return [*row, *[""] * (width - len(row))]  # Markdown and xlsx leave out empty cells at the end
    others = f"the header has {width}" if has_header else f"the other rows have {width}"
    found = len(_trimmed(row)) if len(row) > width else len(row)
    message = f"the row has {counted(found, 'field')}, but {others}"
    if found > width and dialect.separator == ",":
        message += "; a name or a number that holds a comma needs quotes"
    elif dialect.separator == " ":
        message += "; put two spaces between columns, and `-` for a missing value"
    raise InputError(Problem(message, record.line))
