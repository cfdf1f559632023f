import csv
import io
import json

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from results.formats.problems import InputError
from results.formats.rows import optional_columns
from results.formats.text import storable
from tests.formats.reading import FIXTURES, table, tuples

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=120)

HEADER = ["test", "threads", "qps", "p99_ms"]
words = st.text('bcxyzé_,;"=/', max_size=5).map(lambda text: f"k{text}z")
labels = st.lists(words, min_size=1, max_size=3).map(" ".join)
amounts = st.integers(0, 10**9).map(lambda hundredths: hundredths / 100)
tables = st.lists(st.tuples(labels, st.integers(1, 512).map(str), amounts, amounts), min_size=1, max_size=6)


def spelled(rows, marks=".", grouped=False):
    swap = str.maketrans(".,", ",." if marks == "," else ".,")
    style = ",.2f" if grouped else ".2f"
    return [
        HEADER,
        *([*row[:2], *(format(value, style).translate(swap) for value in row[2:])] for row in rows),
    ]


def delimited(cells, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(cells)
    return text.getvalue()


def aligned(cells):
    return "".join(f"{row[0]:<26}{row[1]:>8}{row[2]:>16}{row[3]:>16}\n" for row in cells)


def markdown(cells):
    return "".join(f"| {' | '.join(row)} |\n" for row in [cells[0], ["---"] * 4, *cells[1:]])


WRITERS = [
    lambda rows, grouped: delimited(spelled(rows, ".", grouped), ","),
    lambda rows, grouped: delimited(spelled(rows, ".", grouped), "\t"),
    lambda rows, grouped: delimited(spelled(rows, ",", grouped), ";"),
    lambda rows, grouped: aligned(spelled(rows, ".", grouped)),
    lambda rows, grouped: markdown(spelled(rows, ".", grouped)),
]


@seeded
@given(
    tables,
    st.sampled_from(WRITERS),
    st.booleans(),
    st.sampled_from(["", "Nightly results\n", "Run 7, on db1\n\n", "# a remark\n"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_text_dialect_reads_back_the_same(rows, write, grouped, top, line_end, encoding):
    assert tuples(table((top + write(rows, grouped)).replace("\n", line_end).encode(encoding))) == rows


@settings(seeded, max_examples=15)
@given(tables)
def test_json_and_xlsx_read_back_the_same(rows):
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    book, saved = Workbook(), io.BytesIO()
    for row in [HEADER, *rows]:
        book.active.append(row)
    book.save(saved)
    for data in (json.dumps(records, indent=1), "\n".join(map(json.dumps, records)), saved.getvalue()):
        assert tuples(table(data)) == rows


PIECES = [
    *',;\t|\n\n\n "#-=:{}[]\0',
    "  ",
    "---",
    "1",
    "2.5",
    "1,234",
    "1e999",
    "5 ms",
    "NA",
    "a",
    "\\ud800",
    "col-1",
]
PIECES += ["test", "qps", "metric", "value", "unit", "run", "date", "2024-03-01", "total", "col-1 : x\n"]
scraps = st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode())


@st.composite
def damaged(draw):
    # Not Parquet, whose every reading starts a process.
    paths = [path for path in sorted(FIXTURES.iterdir()) if path.suffix != ".parquet"]
    data = draw(st.sampled_from(paths)).read_bytes()
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(scraps)[:12] + data[start + draw(st.integers(0, 30)) :]


@settings(seeded, max_examples=400)
@given(st.binary(max_size=200) | scraps | damaged())
def test_any_bytes_give_rows_or_a_clear_error(data):
    try:
        rows = table(data)
    except InputError as error:
        texts = [str(error)]
    else:
        numbers = rows.frame.select(pl.col(pl.Float64))
        assert numbers.width - len(optional_columns(numbers)) == len(rows.metrics) > 0
        assert all(column.is_finite().all() for column in numbers)
        assert "metric" not in rows.dimensions
        texts = [
            *rows.frame.columns,
            *map(str, rows.warnings),
            *(str(cell) for row in tuples(rows) for cell in row),
        ]
    assert all(text and storable(text) == text for text in texts)
