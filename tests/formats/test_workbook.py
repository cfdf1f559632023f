"""xlsx as libraries and spreadsheet programs write it."""

import io
import zipfile

import pytest
from openpyxl import Workbook
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from tests.formats.reading import refusal, table, tuples

UNCALCULATED = '<calcPr calcId="124519" fullCalcOnLoad="1"/>'
CALCULATED = '<calcPr calcId="191029"/>'
MANUAL = '<calcPr calcId="124519" calcMode="manual" calcOnSave="0"/>'


def workbook(name, header, cell, settings=CALCULATED):
    """A header and one row, with the texts as shared strings and `cell` as B2."""
    empty, saved = io.BytesIO(), io.BytesIO()
    Workbook().save(empty)
    with zipfile.ZipFile(empty) as archive:
        parts = {part: archive.read(part).decode("latin-1") for part in archive.namelist()}
    texts = "".join(f"<si><t>{text}</t></si>" for text in ("test", header, name))
    parts["xl/strings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{texts}</sst>'
    listed = f'<Override PartName="/xl/strings.xml" ContentType="{SHARED_STRINGS}"/><Override'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("<Override", listed, 1)
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].partition("<calcPr")[0] + f"{settings}</workbook>"
    parts["xl/worksheets/sheet1.xml"] = (
        f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>'
        '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>'
        f'<row r="2"><c r="A2" t="s"><v>2</v></c><c r="B2"{cell}</c></row></sheetData></worksheet>'
    )
    with zipfile.ZipFile(saved, "w") as archive:
        for part, text in parts.items():
            archive.writestr(part, text.encode("latin-1"))
    return saved.getvalue()


@pytest.mark.parametrize(
    ("cell", "settings"),
    [
        ("><f>9/2</f><v>0</v>", UNCALCULATED),
        ("><f>9/2</f><v/>", UNCALCULATED),
        ("><f>9/2</f>", CALCULATED),
        ("><f>9/2</f><v>0</v>", MANUAL),
    ],
)
def test_a_formula_that_was_never_calculated_is_refused(cell, settings):
    problem = refusal(workbook("a", "qps", cell, settings))
    assert problem.line == 2
    assert all(words in problem.message for words in ("`Sheet!B2`", "never calculated", "open the file"))


@pytest.mark.parametrize(
    ("cell", "settings", "value"),
    [
        ("><f>1-1</f><v>0</v>", CALCULATED, 0),
        ("><f>1-1</f><v>0</v>", MANUAL.replace("124519", "191029"), 0),
        ("><f>9/2</f><v>4.5</v>", UNCALCULATED, 4.5),
        ("><v>0</v>", UNCALCULATED, 0),
    ],
)
def test_a_saved_value_is_read(cell, settings, value):
    assert tuples(table(workbook("a", "qps", cell, settings))) == [("a", value)]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("conv_x005F_x1024_y768", "conv_x1024_y768"),
        ("conv_x1024_y768", "conv_x1024_y768"),
        ("pad_x005F_x0032_y", "pad_x0032_y"),
        ("max005F_a", "max005F_a"),
        ("</t><r><t>in </t></r><r><t>two runs</t></r><t>", "in two runs"),
    ],
)
def test_escapes_are_undone_once(written, name):
    rows = table(workbook(written, "latency_x000D_\n(ms)", "><v>5</v>"))
    assert (tuples(rows), rows.metrics[0].name, rows.metrics[0].unit) == ([(name, 5)], "latency", "ms")
