"""Loads a workbook, with two things that openpyxl leaves undone: escapes in text, and checking formulas."""

import re
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import fromstring, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from results.formats.problems import InputError, Problem
from results.formats.text import excerpt, storable

# No program escapes a character such as U+1024, but many write `conv_x1024_y768` as it is.
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2}|(?![0-9]{4})[0-9A-Fa-f]{4})_")
_FORMULA_TAG = re.compile(rb"[<:]f[\s/>]")
_MANUAL_IN_XLSXWRITER = {"calcId": "124519", "calcMode": "manual", "calcOnSave": "0"}
_MAIN = f"{{{SHEET_MAIN_NS}}}"


def unescaped(text: str) -> str:
    """Undo OOXML's escapes, such as `_x000D_` for a carriage return and `_x005F_` for `_`."""
    return storable(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text))


def _read_strings(reader: Any) -> None:
    """Read shared strings with their escapes. openpyxl undoes only one, which hides the others."""
    if part := reader.package.find(SHARED_STRINGS):
        with reader.archive.open(part.PartName[1:]) as stream:
            for _, node in iterparse(stream):
                if node.tag == f"{_MAIN}si":
                    texts = [*node.findall(f"{_MAIN}t"), *node.findall(f"{_MAIN}r/{_MAIN}t")]
                    reader.shared_strings.append("".join(each.text or "" for each in texts))
                    node.clear()


class _Reader(ExcelReader):
    read_strings = _read_strings


def visible_worksheets(data: bytes) -> list[Any]:
    reader: Any = _Reader(BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.read()
    settings = fromstring(reader.archive.read(reader.parser.workbook_part_name)).find(f"{_MAIN}calcPr")
    awaits_calculation = settings is not None and (
        settings.get("fullCalcOnLoad") in ("1", "true") or settings.attrib == _MANUAL_IN_XLSXWRITER
    )
    for sheet, part in reader.parser.find_sheets():
        if sheet.state == "visible" and part.target in reader.valid_files:
            _check_formulas(reader.archive.read(part.target), sheet.name, awaits_calculation)
    return [worksheet for worksheet in reader.wb.worksheets if worksheet.sheet_state == "visible"]


def _check_formulas(xml: bytes, title: str, awaits_calculation: bool) -> None:
    """Refuse formulas that were never calculated. A library saves no value for them, or 0."""
    if not _FORMULA_TAG.search(xml):
        return
    for _, node in iterparse(BytesIO(xml)):
        if node.tag == f"{_MAIN}c" and node.find(f"{_MAIN}f") is not None:
            saved = node.findtext(f"{_MAIN}v")
            is_empty_text = saved == "" and node.get("t") == "str"
            if not (saved or is_empty_text) or (awaits_calculation and saved in ("0", "0.0")):
                cell = node.get("r", "")
                message = (
                    f"the formula in {excerpt(f'{unescaped(title)}!{cell}')} was never calculated, so it "
                    "has no value; open the file in a spreadsheet program, recalculate it and save it"
                )
                row = re.search(r"[0-9]{1,7}$", cell)
                raise InputError(Problem(message, int(row[0]) if row else None))
        elif node.tag == f"{_MAIN}row":
            node.clear()
