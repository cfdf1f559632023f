"""A dataset's rows as Parquet and CSV."""

import csv
import io

import polars as pl
import pytest

from results import downloads
from results.formats import reader
from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import read_bundle
from results.formats.options import ReadOptions
from results.formats.output import Understood
from tests.web.cast import DATASET, ok

FILES = {
    "#1.csv": "test,version,m [dimension],p99 (ms),qps\n=SUM(A1),9.10,17,1.5,100 ± 2\n-x,9.9,3,2.5,7 ± 1\n",
    "b.csv": "test,version,m [dimension],p99 (s),exit_code\nscan,9.10,41,0.004,1\n",
}


def download(person, suffix):
    response = person.api("GET", f"{DATASET}/rows.{suffix}")
    assert response.status_code == 200
    return response.getvalue()


def send(person, name, text):
    return ok(person.send(text.encode(), f"name={name.replace('#', '%23')}"), 201)


@pytest.mark.parametrize("cells", [1, downloads.CELLS_AT_ONCE])
def test_both_downloads_have_the_columns_of_read_and_read_back_as_the_same_rows(owner, monkeypatch, cells):
    monkeypatch.setattr(downloads, "CELLS_AT_ONCE", cells)
    for name, text in FILES.items():
        send(owner, name, text)
    parquet, text = download(owner, "parquet"), download(owner, "csv")
    frame = pl.read_parquet(parquet)
    assert frame.select("file", "test", "version", "p99 (ms)").rows() == [
        ("#1.csv", "=SUM(A1)", "9.10", 1.5),
        ("#1.csv", "-x", "9.9", 2.5),
        ("b.csv", "scan", "9.10", 4),
    ]
    header, *rows = csv.reader(io.StringIO(text.decode()))
    assert [row[1] for row in rows] == ["'=SUM(A1)", "'-x", "scan"]
    bundle = read_bundle(
        [(name, text.encode()) for name, text in FILES.items()], ReadOptions(), ColumnHints()
    )
    local = Understood(bundle).to_csv()
    assert header == frame.columns == next(csv.reader(io.StringIO(local)))
    expected = reader.read(local.encode())
    assert expected.frame["failed"].count() == 1
    for again in map(reader.read, (parquet, text)):
        assert (again.dimensions, again.metrics) == (expected.dimensions, expected.metrics)
        assert again.frame.equals(expected.frame)


def test_only_rows_that_count_are_downloaded_and_a_name_is_never_lost(owner):
    send(owner, "a.csv", "file,qps\nx,1\n")
    upload = send(owner, "a.csv", "file,qps\nx,2\n")["id"]
    assert pl.read_parquet(download(owner, "parquet")).rows(named=True) == [
        {"file_2": "a.csv", "file": "x", "qps (1/s)": 2}
    ]
    ok(owner.api("PATCH", f"{DATASET}/uploads/{upload}", {"excluded": True, "reason": "hot"}))
    assert pl.read_parquet(download(owner, "parquet")).shape == (0, 3)
    assert download(owner, "csv") == b'"file_2","file","qps (1/s)"\n'


def test_a_direction_that_the_name_belies_survives_a_download(owner):
    send(owner, "a.csv", "test,latency (ms) ↑,qps ↓\nscan,1,2\n")
    for suffix in ("csv", "parquet"):
        assert [each.better for each in reader.read(download(owner, suffix)).metrics] == ["higher", "lower"]
