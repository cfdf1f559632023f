import json
from datetime import datetime, timedelta
from io import BytesIO

import polars as pl
import pytest

from results.formats.limits import limits
from results.formats.problems import TooLargeError
from results.formats.tables.split import parquet, parquet_frame
from tests.formats.reading import FIXTURES, metrics, refusal, table, tuples

FRAME = pl.DataFrame(
    {
        "test": ["read", "read", 'a,"b"', "total"],
        "threads": [1, 8, 1, None],
        "qps (1/s)": [1.5, 1200.0, 3.0, 1204.5],
        "host [note]": ["db1", None, "db2", None],
    }
)


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr(parquet, "_decoded", parquet_frame.as_csv)


def saved(frame, **options):
    buffer = BytesIO()
    frame.write_parquet(buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("frame", [FRAME, pl.concat([FRAME[:3]] * 50)])
def test_it_reads_as_its_csv(in_process, frame):
    rows, expected = table(saved(frame)), table(frame.write_csv())
    assert (rows.format, rows.notes, metrics(rows)) == ("parquet", ["host"], [("qps", "1/s", "higher")])
    assert rows.frame.equals(expected.frame)


def test_the_index_and_levels_of_pandas(in_process):
    rows = table(FIXTURES / "pandas.parquet")
    assert [metric.name for metric in rows.metrics] == ["qps mean", "qps max"]
    assert (rows.dimensions, tuples(rows)) == (["test"], [("read", 15, 20), ("write", 5, 5)])
    index = {"kind": "range", "name": "threads", "start": 4, "stop": 12, "step": 4}
    data = saved(pl.DataFrame({"qps": [5, 9]}), metadata={"pandas": json.dumps({"index_columns": [index]})})
    assert tuples(table(data)) == [("4", 5), ("8", 9)]


def test_dates_durations_and_labels_that_look_like_comments():
    frame = pl.DataFrame(
        {"test": ["# a"], "date": [datetime.fromisoformat("2024-03-01")], "elapsed": [timedelta(seconds=1.5)]}
    )
    rows = table(saved(frame.cast({"test": pl.Categorical})))
    assert (tuples(rows), metrics(rows)) == ([("# a", "2024-03-01", 1.5)], [("elapsed", "s", "lower")])


def test_what_is_refused():
    assert "`tries` is nested" in refusal(saved(FRAME.with_columns(tries=[1, 2]))).message
    assert "cut short" in refusal(saved(FRAME)[:-9]).message
    assert "not Parquet" in refusal("test,qps\na,1\n", "from=parquet").message
    assert table("PAR1,PAR2\n1.5,2.5\n").format == "csv"


@pytest.mark.parametrize(
    ("limit", "column", "words"),
    [
        ("file_cells", pl.repeat(1, 2000, eager=True), "2,000 cells"),
        ("file_bytes", pl.Series(["x" * 2000]), "written out in full"),
        ("file_bytes", pl.Series(["x" * 100] * 50, dtype=pl.Categorical), "written out in full"),
    ],
)
def test_a_small_file_that_unpacks_to_too_much(in_process, monkeypatch, limit, column, words):
    data = saved(column.to_frame("qps"))
    monkeypatch.setattr(limits(), limit, 1000)
    monkeypatch.delattr(pl, "read_parquet")
    assert words in refusal(data, kind=TooLargeError).message


def test_damage_that_ends_polars_process_is_an_error():
    assert refusal(FIXTURES / "damaged.parquet").message == parquet.DAMAGED
