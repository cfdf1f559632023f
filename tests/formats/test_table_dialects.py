import io
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from results.formats.problems import NoResultsError, TooLargeError
from tests.formats.reading import FIXTURES, metrics, refusal, table, tuples, warned

CLEAN = "test,threads,qps\ncafé scan,1,1234.5\ninsert,8,90\n"
ROWS = [("café scan", "1", 1234.5), ("insert", "8", 90.0)]
BODY = CLEAN.partition("\n")[2]

SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": "test;threads;qps\ncafé scan;1;1234,5\ninsert;8;90\n",
    "thousands points": "test;threads;qps\ncafé scan;1;1.234,5\ninsert;8;90\n",
    "thousands spaces": "test;threads;qps\ncafé scan;1;1\xa0234,5\ninsert;8;90\n",
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "multiplier": CLEAN.replace("1234.5", "1.2345k"),
    "spaces": CLEAN.replace(",", " , ").replace("insert", '"insert"'),
    "capitals": "Test,THREADS, QPS \n" + BODY,
    "trailing separators": CLEAN.replace("\n", ",\n") + ",,,\n",
    "trailing separator in the header": "test,threads,qps,\n" + BODY,
    "title": "Results, March\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "export details": "Host,db1\nCores,8\n\n" + CLEAN,
    "comments": "# one\n" + CLEAN.replace("insert", "# two\ninsert"),
    "commented header": "# " + CLEAN,
    "repeated header": CLEAN.replace("insert", "\ntest,threads,qps\ninsert"),
    "units row": "test,threads,qps\n,,req/s\n" + BODY,
    "total": CLEAN + "Total,,1324.5\n",
    "row numbers": ",test,threads,qps\n0,café scan,1,1234.5\n1,insert,8,90\n",
    "counts as floats": CLEAN.replace(",1,", ",1.0,").replace(",8,", ",8.0,"),
    "excel hint": "sep=^\n" + CLEAN.replace(",", "^"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "aligned": "test       threads     qps\ncafé scan        1  1234.5\ninsert           8      90\n",
    "footnote": "test  threads  qps\ncafé scan  1  1234.5\ninsert  8  90\n\nTook 2 45\n",
    "no-break spaces": "test\xa0 threads\xa0 qps\ncafé\xa0scan\xa0 1\xa0 1234.5\ninsert\xa0 8\xa0 90\n",
    "single spaces": CLEAN.replace(",", " "),
    "markdown": "| test | threads | qps |\n|--|--:|--|\n"
    "| `café scan` | 1 | **1234.5** |\n| insert | 8 | 90 |\n",
    "boxes": "+--+--+--+\n| test | threads | qps |\n+--+--+--+\n| café scan | 1 | 1234.5 |\n+--+--+--+\n"
    "| insert | 8 | 90 |\n+--+--+--+\n",
    "psql": " test | threads | qps\n------+---------+----\n"
    " café scan | 1 | 1234.5\n insert | 8 | 90\n(2 rows)\n",
    "json columns": '{"test": ["café scan", "insert"], "threads": [1, 8], "qps": [1234.5, 90]}',
    "json arrays": '[["test", "threads", "qps"], ["café scan", 1, 1234.5], ["insert", 8, 90]]',
    "json by name": '{"café scan": {"threads": 1, "qps": 1234.5}, "insert": {"threads": 8, "qps": 90}}',
    "json lines": '{"test": "café scan", "threads": 1, "qps": 1234.5}\n'
    '{"test": "insert", "threads": 8, "QPS": 90}',
    "carriage returns": CLEAN.replace("\n", "\r"),
    "colours": CLEAN.replace("90", "\x1b[1;32m90\x1b[0m"),
} | {name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_rows(form):
    rows = table(SAME[form])
    assert (rows.dimensions, metrics(rows)) == (["test", "threads"], [("qps", "1/s", "higher")])
    assert tuples(rows) == ROWS


def test_a_clean_file_has_no_warnings():
    rows = table(FIXTURES / "long.csv")
    assert (rows.format, rows.warnings, rows.frame["line"].to_list()) == ("csv", [], [2, 3, 4, 5, 6, 7])


def test_quoted_names_are_whole_and_lines_still_count():
    rows = table('test,qps\n"load, 1,000 ""hot""\nrows",5\n5" disk,6\n')
    assert tuples(rows) == [('load, 1,000 "hot"\nrows', 5), ('5" disk', 6)]
    assert rows.frame["line"].to_list() == [2, 4]


def test_aligned_text_keeps_an_empty_cell_in_its_column():
    rows = table("test    qps   p99\npg 16     1     2\nc               4\n")
    assert tuples(rows) == [("pg 16", 1, 2), ("c", None, 4)]


def test_two_tabs_are_an_empty_cell_unless_they_pad():
    assert tuples(table("test\tqps\tp99\na\t\t1\nb\t2\t3\n")) == [("a", None, 1), ("b", 2, 3)]
    assert tuples(table("test\t\tqps\tp99\na\t\t1\t2\nlong name\t3\t4\n")) == [
        ("a", 1, 2),
        ("long name", 3, 4),
    ]


def test_overrides():
    data = "junk,1,2\ntest:qps\nж:1.500\nb:slow\n".encode("cp1251")
    rows = table(data, "skip=1", "separator=:", "decimal=,", "encoding=cp1251", "missing=slow")
    assert (tuples(rows), rows.frame["line"].to_list()) == ([("ж", 1500), ("b", None)], [3, 4])


def test_json_keeps_the_text_of_numbers_and_the_lines_of_records():
    assert tuples(table('[{"version": 9.10, "qps": 5}]')) == [("9.10", 5)]
    assert table(FIXTURES / "records.json").frame["line"].to_list() == [2, 3, 4]
    assert refusal('[{"test": "a", "qps": 5},\n{"test": "b", "qps": }]').line == 2


def test_json_lists_are_repeats_and_outer_labels_reach_each_record():
    rows = table('{"kernel": "6.1", "results": [{"params": {"test": "a"}, "qps": [5, 6]}]}')
    assert (rows.repeat, tuples(rows)) == ("run", [("6.1", "a", "1", 5), ("6.1", "a", "2", 6)])


def xlsx(**worksheets):
    book, saved = Workbook(), io.BytesIO()
    for name, lines in worksheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(saved)
    return saved.getvalue()


def test_xlsx_with_a_cover_sheet_a_title_and_a_margin():
    data = [[None, "Nightly"], [], [None, "Date", "QPS"], [None, date(2024, 3, 1), 5.5]]
    rows = table(xlsx(cover=[["Read me"]], data=data))
    assert (rows.format, tuples(rows), rows.frame["line"][0]) == ("xlsx", [("2024-03-01", 5.5)], 4)


def test_worksheets_become_a_dimension():
    rows = table(xlsx(old=[["test", "qps"], ["a", 1]], new=[["test", "qps"], ["a", 2]]))
    assert (rows.dimensions, tuples(rows)) == (["sheet", "test"], [("old", "a", 1), ("new", "a", 2)])


def test_a_workbook_may_not_inflate_without_bound(set_limits):
    set_limits(file_bytes=10_000)
    assert "unpacks" in refusal(xlsx(data=[["qps"], [1]]), kind=TooLargeError).message


def test_a_broken_workbook_is_an_error():
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("xl/workbook.xml", "<")
    assert "xlsx" in refusal(saved.getvalue()).message


def test_line_reads_any_log():
    log = "starting\nindex(m=8) 0.91 700\nindex(m=16) 0.97 450\n"
    rows = table(log, r"line=m=(?P<m>\d+)\) (?P<recall>\S+) (?P<qps>\S+)")
    assert (tuples(rows), warned(rows, "skipped").line) == ([("8", 0.91, 700), ("16", 0.97, 450)], 1)


def test_a_pattern_that_would_backtrack_ends():
    assert "no line" in refusal("a" * 5000 + "!", "line=^(?P<x>(a+)+)$", kind=NoResultsError).message


@pytest.mark.parametrize("pattern", ["(?P<a>", r"(?P<a>x)\1", r"\d+"])
def test_bad_patterns(pattern):
    assert "`line`" in refusal(CLEAN, f"line={pattern}").message


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        ("test,qps\n", "header but no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "PNG"),
        (bytes(range(256)), "binary"),
        ("Hello there.\nWe ran 3 tests, and it took 5 minutes.\nThe end, 2024.\n", "no table"),
        ("[server]\nport = 3306\nthreads = 8\n", "no table"),
        ("Sockets:   2\nCores:     16\n", "no table"),
        ("#!/bin/sh\nsleep 5\nexit 0\n", "script"),
        ('{"name": "app", "version": "1.0"}', "no records"),
    ],
)
def test_stray_files_say_what_they_are(data, words):
    assert words in refusal(data, kind=NoResultsError).message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("label", ["°C", "€", "naïve ×", "µs ± 1 – é"])
def test_a_short_file_keeps_its_letters(encoding, label):
    assert table(f"test,qps\n{label},1\n".encode(encoding)).frame["d:test"].to_list() == [label]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_at_the_end_of_a_long_file_is_kept(encoding):
    text = "test,qps\n" + "".join(f"t{number},1\n" for number in range(40_000)) + "café,2\n"
    assert table(text.encode(encoding)).frame["d:test"][-1] == "café"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\x1a", "\x1b[0m", "\0" * 100], ids=["DOS", "colour", "crash"])
def test_control_characters_do_not_hide_the_encoding(encoding, ending):
    assert table(f"test,qps\ncafé,1\n{ending}".encode(encoding)).frame["d:test"].to_list() == ["café"]


def test_a_small_file_may_not_stand_for_a_huge_table():
    data = f'{{"test": "{"x" * 100_000}", "qps": {[1] * 3000}}}'
    assert "characters" in refusal(data, kind=TooLargeError).message


def test_too_many_columns():
    data = ",".join(f"c{n}" for n in range(1001)) + "\n" + ",".join("1" * 1001)
    assert "1,000" in refusal(data, kind=TooLargeError).message


@pytest.mark.parametrize(
    "data",
    [b"test,qps\na\0b,1\n", rb'[{"test": "a\u0000b", "qps": 1}]', rb'[{"test": "a\ud800b", "qps": 1}]'],
)
def test_unstorable_characters_are_replaced(data):
    assert tuples(table(data)) == [("a\ufffdb", 1)]
