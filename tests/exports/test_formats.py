"""What each format holds."""

import csv
import io
import json

import pytest
from openpyxl import load_workbook

from reports.render.exports.archive import Archive
from reports.render.exports.cells import table_csv
from reports.render.exports.text_charts import chart_lines
from reports.render.table.text import table_text, width_of
from results.formats import reader
from results.formats.options import parse_options
from tests.exports.exporting import CHART, ROWS, TABLE, Parsed, edition_in, export, unzipped

PNG = b"\x89PNG\r\n\x1a\n"


def test_a_table_as_text(tmp_path):
    text = TABLE.replace("id: main", "id: main\ntitle: Speed\nsummary: [geomean]")
    edition = edition_in(tmp_path, text, ROWS + "idle,old,0\nidle,new,7\n")
    lines = table_text(edition.blocks[0].table).splitlines()
    assert lines[0] == "Speed"
    assert "higher is better. Ratios are against old." in lines[1]
    assert lines[3:-1] == [
        "test       old    new  new / old",
        "-------  -----  -----  ---------",
        "scan     3,000  2,000   0.67 ▼",
        "load        50     60   1.20 ▲",
        "idle         0      7      – [1]",
        "-------  -----  -----  ---------",
        "geomean                 0.89 [2]",
        "",
    ]
    assert lines[-1] == "▲ better   ▼ worse   [1] baseline is zero   [2] from 2 of 3 rows; 1 rose from zero"


def test_wide_letters_stay_aligned(tmp_path):
    edition = edition_in(tmp_path, rows=ROWS.replace("scan", "读取读取"))
    assert [width_of(line) for line in table_text(edition.blocks[0].table).splitlines()[2:6]] == [33] * 4


def test_ascii_bars_of_ratios_grow_from_one(tmp_path):
    *_, scan, load = chart_lines(edition_in(tmp_path, CHART).charts["bars"][0])
    assert scan.endswith(f"0.67  {'#' * 25}|")
    assert load.endswith(f"1.20  {' ' * 25}|{'#' * 15}")


def test_an_ascii_bar_is_followed_by_its_interval(tmp_path):
    rows = "test,config,run,qps\nscan,old,1,100\nscan,old,2,102\nscan,new,1,110\nscan,new,2,113\n"
    assert chart_lines(edition_in(tmp_path, CHART, rows).charts["bars"][0])[-1].endswith(
        "#  (1.021 to 1.194)"
    )


def test_a_long_line_is_shortened_and_keeps_its_stall(tmp_path):
    rows = "second,qps\n" + "".join(f"{i},{7 if i == 333 else 900 + i % 9}\n" for i in range(1, 600))
    chart = "```chart\nid: line\nfrom: runs\ntype: line\nx: second\n```\n"
    lines = chart_lines(edition_in(tmp_path, chart, rows).charts["line"][0])
    assert len(lines) < 50
    assert ["333", "7", "|"] in [line.split() for line in lines]


def test_csv_has_unrounded_numbers_and_a_unit_only_for_values(tmp_path):
    table = edition_in(tmp_path, rows=ROWS.replace("test", "kind")).blocks[0].table
    rows = [row for row in csv.DictReader(io.StringIO(table_csv(table))) if row["dims.kind"] == "scan"]
    assert [(row["kind"], row["config"], row["unit"], float(row["value"])) for row in rows] == [
        ("value", "old", "1/s", 3000),
        ("value", "new", "1/s", 2000),
        ("ratio", "", "", 2000 / 3000),
    ]


@pytest.mark.parametrize("name", ['load, 1,000 "hot" rows', "=1+1", "# one", "读取"])
def test_a_name_is_the_same_after_export_and_upload(tmp_path, name):
    rows = f'test,qps\nscan,5\n"{name.replace(chr(34), chr(34) * 2)}",7\n'
    table = edition_in(tmp_path, "```table\nfrom: runs\n```\n", rows).blocks[0].table
    frame = reader.read(table_csv(table).encode(), "again.csv", parse_options([])).frame
    assert frame.select("d:test", "m:value").rows() == [("scan", 5), (name, 7)]


def test_xlsx_has_numbers_as_numbers_with_their_marks(tmp_path):
    percent = TABLE.replace("main", "history").replace("old}", "old, as: percent}")
    book = load_workbook(io.BytesIO(export(edition_in(tmp_path, f"Prose.\n\n{TABLE}{percent}"), "xlsx")))
    assert book.sheetnames == ["Report", "main", "history 2"]
    assert ("Prose.",) in book["Report"].values
    ratio, change = (next(row for row in page if row[0].value == "scan") for page in book.worksheets[1:])
    assert [cell.value for cell in ratio] == ["scan", 3000, 2000, pytest.approx(2 / 3, rel=1e-14)]
    assert ratio[3].number_format == '#,##0.00" ▼"'
    assert change[3].value == pytest.approx(-1 / 3)
    assert change[3].number_format.startswith('+#,##0.0%" ▼";-')


def test_json_says_which_blocks_failed(tmp_path):
    failing = (
        "```table\nid: mixed\nfrom: runs\nrows: [test]\ncols: []\ncompare: {along: config, base: x}\n```\n"
    )
    report = json.loads(export(edition_in(tmp_path, TABLE + failing), "json"))
    assert (list(report["tables"]), list(report["errors"])) == (["main"], ["mixed"])


@pytest.fixture
def illustrated(tmp_path):
    (tmp_path / "a plot.png").write_bytes(PNG)
    (tmp_path / "old.cnf").write_text("password = hunter2\nthreads = 4\n")
    (tmp_path / "new.cnf").write_text("password = hunter2\nthreads = 8\n")
    (tmp_path / "notes.txt").write_text("notes")
    prose = "![plot](a%20plot.png) [notes](notes.txt) ![far](https://example.org/x.png)"
    prose += " {{ main[test=load, of=new] }}"
    return edition_in(tmp_path, f"{prose}\n\n```diff old.cnf new.cnf\n```\n{TABLE}{CHART}")


def test_markdown_comes_with_its_files(illustrated):
    files = unzipped(export(illustrated, "md.zip"))
    assert set(files) == {"index.md", "files/a plot.png", "files/notes.txt", "charts/chart-bars.svg"}
    text = files["index.md"].decode()
    assert (
        "![plot](files/a%20plot.png) [notes](files/notes.txt) [far](https://example.org/x.png) 1.20" in text
    )
    assert "| load | 50 | 60 | 1.20 ▲ |" in text
    assert "](charts/chart-bars.svg)" in text
    assert "+threads = 8" in text
    assert "hunter2" not in text


def test_markdown_alone_needs_no_file(illustrated):
    text = export(illustrated, "md")
    assert "![plot](data:image/png;base64," in text
    assert "notes (notes.txt, not included)" in text
    assert "|###" in text


def test_blog_html_needs_no_style_sheet_script_or_file(illustrated):
    html = export(illustrated, "blog.html")
    parsed = Parsed(html)
    assert not {"style", "script", "link"} & set(parsed.tags)
    assert [value[:15] for name, value in parsed.attributes if name == "src"] == ["data:image/png;"] * 2
    assert ("download", "notes.txt") in parsed.attributes
    assert 'background:#C5DBF7">1.20 ▲</td>' in html


def test_the_html_file_keeps_the_licence_of_chart_js(illustrated):
    assert "Permission is hereby granted" in export(illustrated, "html")


def test_names_in_a_zip_stay_inside_it_and_apart():
    names = ["../x", "/etc/x", "..\\x", "C:x", "a", "A", "a/b", "REPORT.md", "é" * 400]
    with Archive(buffer := io.BytesIO(), "report.md") as archive:
        paths = [archive.add(name, name.encode()) for name in names]
    assert paths == ["._/x", "_/etc/x", ".._x", "C_x", "a", "2/A", "2/b", "2/REPORT.md", "é" * 100]
    assert [data.decode() for data in unzipped(buffer.getvalue()).values()] == names
