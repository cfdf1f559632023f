"""A report as an xlsx workbook: the prose, then a sheet per block, with numbers as unrounded numbers."""

import io
import re
from collections.abc import Iterator
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from reports.analysis.table import Table
from reports.render.exports.exported_report import Block, ExportedReport
from reports.render.exports.plain_text import TextWriter
from reports.render.table.sheets import FILLS, Entry, Sheet, Sheets
from reports.render.table.text import heading_lines, width_of, xml_text
from results.formats.problems import TooLargeError

PROSE_SHEET = "Report"
LONGEST_SHEET_NAME = 31
MOST_ROWS, MOST_COLUMNS = 2**20, 2**14
WIDEST_COLUMN = 80
MOST_ROWS_FROZEN = 8
_BOLD, _RIGHT = Font(name="Calibri", size=11, bold=True), Alignment(horizontal="right")
_FILLS = {tone: PatternFill("solid", fgColor=color) for tone, color in FILLS.items()}


def workbook(report: ExportedReport) -> bytes:
    tables = {block.id: block.table for block in report.displayed.values() if block.table}
    names = _sheet_names(list(tables))
    laid_out = {block: _checked(table) for block, table in tables.items()}
    book = Workbook(write_only=True)
    page = book.create_sheet(PROSE_SHEET)
    for index, line in enumerate(_Prose(report, names).document().splitlines()):
        page.append([_text(page, line, bold=index == 0)])
    for block, table in tables.items():
        _write_table(book.create_sheet(_escaped(names[block])), table, laid_out[block])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


class _Prose(TextWriter):
    def __init__(self, report: ExportedReport, sheet_names: dict[str, str]) -> None:
        super().__init__(report)
        self._sheet_names = sheet_names

    def heading(self, level: int, written: str) -> str:
        return written

    def figure(self, block: Block) -> str:
        return f"[See the sheet “{self._sheet_names[block.id]}”]" if block.table else super().figure(block)


def _sheet_names(blocks: list[str]) -> dict[str, str]:
    taken, names = {PROSE_SHEET.lower(), "history"}, {}  # Excel keeps `History` for itself
    for block in blocks:
        name, count = block[:LONGEST_SHEET_NAME], 1
        while name.lower() in taken:
            count += 1
            name = f"{block[: LONGEST_SHEET_NAME - len(str(count)) - 1]} {count}"
        taken.add(name.lower())
        names[block] = name
    return names


def _checked(table: Table) -> Sheets:
    sheets = Sheets(table)
    rows = sum(len(sheet.rows) + len(sheet.columns[0]) + 2 for sheet in sheets.panels)
    columns = max((len(sheet.corner) + len(sheet.columns) for sheet in sheets.panels), default=0)
    if rows + len(heading_lines(table)) + len(sheets.key) >= MOST_ROWS or columns > MOST_COLUMNS:
        raise TooLargeError(f"`{table.id}` is larger than a spreadsheet can be; export it as CSV")
    return sheets


def _write_table(page: Any, table: Table, sheets: Sheets) -> None:
    heading = heading_lines(table)
    for index, width in _widths(sheets).items():
        page.column_dimensions[get_column_letter(index + 1)].width = min(width + 3, WIDEST_COLUMN)
    if len(sheets.panels) == 1:
        [only] = sheets.panels
        above = len(heading) + 1 + bool(only.title) + len(only.columns[0])
        page.freeze_panes = (
            f"{get_column_letter(len(only.corner) + 1)}{above + 1 if above <= MOST_ROWS_FROZEN else 1}"
        )
    for line in heading:
        page.append([_text(page, line, bold=line == table.title)])
    for sheet in sheets.panels:
        for row in _rows(page, sheet, table.style.display):
            page.append(row)
    page.append([])
    for mark, meaning in sheets.key.items():
        page.append([_text(page, f"{mark} {meaning}")])


def _widths(sheets: Sheets) -> dict[int, int]:
    widths: dict[int, int] = {}
    for sheet in sheets.panels:
        body = ([*row.labels, *(entry.marked for entry in row.entries)] for row in sheet.rows)
        for index, column in enumerate(zip(*sheet.header_rows(), *body, strict=True)):
            widths[index] = max(widths.get(index, 8), *map(width_of, column))
    return widths


def _rows(page: Any, sheet: Sheet, display: str) -> Iterator[list[Cell | None]]:
    yield []
    if sheet.title:
        yield [_text(page, sheet.title, bold=True)]
    for line in sheet.header_rows():
        yield [_text(page, text, bold=True, right=i >= len(sheet.corner)) for i, text in enumerate(line)]
    for row in sheet.rows:
        labels = [_text(page, label, bold=row.is_summary) for label in row.labels]
        yield [*labels, *(_number(page, entry, display, bold=row.is_summary) for entry in row.entries)]


def _text(page: Any, text: str, *, bold: bool = False, right: bool = False) -> Cell | None:
    if not text:
        return None
    cell = WriteOnlyCell(page, _escaped(xml_text(text)))
    cell.data_type = "s"  # or else `=1+1` is a formula, and `#N/A` an error
    if text.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # so that it stays text when it is edited
    if bold:
        cell.font = _BOLD
    if right:
        cell.alignment = _RIGHT
    return cell


def _escaped(text: str) -> str:
    """Escape text such as the `_x1024_` of `conv_x1024_y768`, which a spreadsheet reads as one character."""
    return re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)


def _number(page: Any, entry: Entry, display: str, *, bold: bool) -> Cell | None:
    if entry.value is None:
        return _text(page, entry.marked, right=True)
    is_change = entry.is_relative and display == "percent"
    cell = WriteOnlyCell(page, entry.value - 1 if is_change else entry.value)
    cell.number_format = _number_format(
        entry, is_signed=entry.is_relative and display in ("percent", "difference")
    )
    if entry.tone in _FILLS:
        cell.fill = _FILLS[entry.tone]
    if bold:
        cell.font = _BOLD
    return cell


def _number_format(entry: Entry, *, is_signed: bool) -> str:
    """Return the format that shows the digits that the page shows, and the marks after them."""
    decimals = re.search(r"\.\d+", entry.text)
    digits = "#,##0" + (re.sub(r"\d", "0", decimals[0]) if decimals else "") + "%" * entry.text.endswith("%")
    if "e" in entry.text or entry.text.startswith("<"):
        digits = "0.000E+00"
    marked = digits + (f'" {"".join(entry.marks)}"' if entry.marks else "")
    return f"+{marked};-{marked};{marked}" if is_signed else marked
