"""The labels that name a run."""

from pathlib import Path

import pytest

from results.formats import reader
from results.formats.options import parse_options
from results.formats.problems import InputError
from results.formats.rows import dim_column

MICRO = Path(__file__).parent / "fixtures" / "micro"
TABLE = b"test,qps\nscan,10\nsort,20\n"


def read(data, *labels):
    return reader.read(data, name="results", options=parse_options([("label", each) for each in labels]))


@pytest.mark.parametrize(
    ("label", "stored", "warnings"),
    [
        ("date=2026-03-03T04:00:00+02:00", "2026-03-03T02:00:00Z", 0),
        ("date=2026-03-03 04:00:00 +0200", "2026-03-03T02:00:00Z", 0),
        ("date=Tue Mar 3 04:00:00 2026 +0200", "2026-03-03T02:00:00Z", 0),
        ("date=1772503200", "2026-03-03T02:00:00Z", 1),
        ("date=2026-03-03", "2026-03-03", 0),
        ("date=yesterday", "yesterday", 1),
        ("commit=0123456", "0123456", 0),
        ("commit=12e4567", "12e4567", 0),
    ],
)
def test_a_date_is_in_utc_and_a_commit_stays_as_typed(label, stored, warnings):
    rows, name = read(TABLE, label), label.partition("=")[0]
    assert (rows.labels, len(rows.warnings)) == ({name: stored}, warnings)
    assert set(rows.frame[dim_column(name)]) == {stored}


@pytest.mark.parametrize(
    "data",
    [
        b"commit,date,test,qps\n9c04aa8,2020-01-01,scan,10\n9c04aa8,2020-01-01,sort,20\n",
        b"commit: 9c04aa8\nbranch: other\ngoos: linux\nBenchmarkScan-8 100 12 ns/op\n",
        (MICRO / "gbench-1.9.json").read_bytes(),
        next(MICRO.glob("pytest*.json")).read_bytes(),
    ],
    ids=["table", "go", "gbench", "pytest"],
)
def test_labels_beat_the_files_own_run_and_leave_its_series_alone(data):
    given = {"commit": "abc1234", "branch": "main", "date": "2026-03-03T02:00:00Z"}
    rows = read(data, *map("=".join, given.items()))
    assert {name: set(rows.frame[dim_column(name)]) for name in given} == {k: {v} for k, v in given.items()}
    assert {*rows.dimensions} == {*read(data).dimensions, *given}


def test_a_label_does_not_pool_the_runs_of_a_table():
    with pytest.raises(InputError, match="already"):
        read(b"commit,test,qps\n9c04aa8,scan,10\n1f04ab7,scan,20\n", "commit=abc1234")
