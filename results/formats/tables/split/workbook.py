"""xlsx workbooks: every visible worksheet's cells, as the text that a CSV export would hold."""

import re
import warnings
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from results.formats.limits import limits
from results.formats.memory_budget import NotReservedError
from results.formats.problems import InputError, TooLargeError
from results.formats.sheet import check_text, check_width
from results.formats.tables.split.data_frames import with_one_header
from results.formats.tables.split.records import Record, line_kind, record_of
from results.formats.tables.split.workbook_package import check_package


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook" in data


def split_workbook(data: bytes, skip: int) -> dict[str, list[Record]]:
    """Return the records of each worksheet."""
    try:
        check_package(data)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            return _worksheets(data, skip)
    except (InputError, NotReservedError):
        raise
    except Exception as error:  # openpyxl lets its zip and XML parsers' many errors through
        raise InputError(f"the file is not a readable xlsx workbook ({type(error).__name__})") from None


def _worksheets(data: bytes, skip: int) -> dict[str, list[Record]]:
    # openpyxl is slow to import, and seldom needed.
    from results.formats.tables.split.workbook_loading import unescaped, visible_worksheets

    found: dict[str, list[Record]] = {}
    most = limits().workbook_cells
    budget, characters = most, 0
    for worksheet in visible_worksheets(data):
        worksheet.reset_dimensions()  # some writers declare too few rows
        records = found[unescaped(worksheet.title)] = []
        for number, row in enumerate(worksheet.iter_rows(), 1):
            if (budget := budget - len(row) - 1) < 0:
                raise TooLargeError(f"the workbook is over the limit of {most:,} cells; save it as CSV")
            characters += sum(len(cell.value) for cell in row if isinstance(cell.value, str))
            check_text(characters)
            record = _record(
                number, [unescaped(_text(cell)).strip() for cell in row] if number > skip else []
            )
            if record.kind != "blank" or (records and records[-1].kind != "blank"):
                records.append(record)
        _align(records)
        records[:] = with_one_header(records)
    return found


def _record(number: int, cells: list[str]) -> Record:
    filled = [cell for cell in cells if cell]
    kind, text = line_kind(filled[0]) if len(filled) == 1 else ("cells", " ".join(filled))
    return record_of(number, kind, text, cells)


def _align(records: list[Record]) -> None:
    """Drop the empty columns at the sides, and give all rows one length."""
    rows = [record for record in records if record.cells]
    left = min((row.cells.index(row.filled[0]) for row in rows), default=0)
    right = max((row.width for row in rows), default=0)
    check_width(right - left, len(rows))
    for row in rows:
        row.cells = (row.cells + [""] * right)[left:right]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    if (
        isinstance(value, datetime)
        and value.time() == time()
        and "h" not in (cell.number_format or "").lower()
    ):
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    return str(value)


def _number(value: float, style: str) -> str:
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return f"{Decimal(repr(value)).scaleb(2):f}%"
    if re.fullmatch(r"0\.0{1,15}", style) and float(shown := f"{value:.{len(style) - 2}f}") == value:
        return shown  # version 9.10
    return repr(value).removesuffix(".0")
