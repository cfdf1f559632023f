"""A `±` in a cell, and columns of deviations and counts."""

import pytest

from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import read_bundle
from results.formats.options import ReadOptions
from results.formats.output import Understood
from results.formats.rows import count_column, margin_column, spread_column
from tests.formats.reading import metrics, table, values


def understood(text):
    return Understood(read_bundle([("a.csv", text.encode())], ReadOptions(), ColumnHints()))


def stated(rows, metric):
    """The first row's margin, count and spread."""
    row = rows.frame.row(0, named=True)
    return pytest.approx(
        tuple(row.get(each(metric)) for each in (margin_column, count_column, spread_column))
    )


@pytest.mark.parametrize(
    ("cell", "value", "share"),
    [
        ("200 ± 10", 200, 0.05),
        ("200+/-10", 200, 0.05),
        ("200 +- 1e1", 200, 0.05),
        ("200 (± 3%)", 200, 0.03),
        ("200 ± 3% ms", 200, 0.03),
        ("80% ± 4%", 80, 0.05),
        ("1.2 ms ± 30 us", 1.2, 0.025),
        ("200 ± 10 ms", 200, 0.05),
        ("1,250 ± 0,125", 1.25, 0.1),
        (r"$0.8 \pm .04$", 0.8, 0.05),
        ("**80**<sub>±4</sub>", 80, 0.05),
        ("0 ± 1", 0, None),
    ],
)
def test_a_cell_keeps_its_margin(cell, value, share):
    rows = table(f"test\tscore\truns\na\t{cell}\t5\n")
    assert values(rows, "score") == [value]
    assert stated(rows, "score") == (share, None, None)
    assert not rows.warnings


TABLES = [
    ("test,mean,stddev,n\na,200,10,5\nb,30,1,4", "mean", (0.05, 5, None)),
    ("test,runs,qps,qps_std\na,5,200,10\nb,5,30,1", "qps", (0.05, 5, None)),
    ("test,time_mean,time_sd\na,200,10", "time_mean", (0.05, None, None)),
    ("test,mean_fit_time,std_fit_time,trials\na,200,10,3", "mean_fit_time", (0.05, 3, None)),
    ("test,Mean (ms),Min (ms),Std Dev (us),rounds\na,2,1,100,30", "mean", (0.05, None, 0.0025)),
    ("test,count,mean,std\na,5123.0,200,10", "mean", (0.05, None, 0.0025)),
    ("test,qps,stderr,n\na,200,5,4", "qps", (0.05, 4, None)),
    ("test,qps,stddev %,n\na,200,5,4", "qps", (0.05, 4, None)),
    ("test,qps,95% CI,n\na,200,10,4", "qps", (0.05, None, None)),
    ("test,qps,±\na,200,10", "qps", (0.05, None, None)),
    ("test,score,error\na,200,± 10", "score", (0.05, None, None)),
    ("test,time (mean ± sd),runs\na,200 ± 10,5", "time (mean ± sd)", (0.05, 5, None)),
    ("test,old,old_sd,new,new_sd,n\na,200,10,210,3,5\nb,20,1,21,3,5", "value", (0.05, 5, None)),
    ("test,old,new\na,200 ± 10,210\nb,20,21 ± 1", "value", (0.05, None, None)),
    ("test,metric,value,stddev,runs\na,qps,200,10,5\na,p99,3,1,4", "qps value", (0.05, 5, None)),
    ("test,metric,value\na,qps,200\na,qps_std,10\na,runs,5", "qps", (0.05, 5, None)),
    ("test;mean;sd;n\na;1,250;0,125;5", "mean", (0.1, 5, None)),
    ('[{"name": "a", "time": {"mean": 200, "stdev": 10, "n": 5}}]', "time.mean", (0.05, 5, None)),
    ("test,n,mean,sd\na,10,200,10\na,20,400,10", "mean", (0.05, None, None)),
    ("test,n,mean,sd\na,100000,200,10\nb,100000,400,10", "mean", (0.05, None, None)),
    ("test,sort_ms,std_sort_ms\na,200,190", "sort_ms", (None, None, None)),
    ("test,iterations,±\na,200,10", "iterations", (0.05, None, None)),
    ("test,time,error\na,200,0.001", "time", (None, None, None)),
]


@pytest.mark.parametrize(("text", "metric", "expected"), TABLES)
def test_a_column_of_spreads_belongs_to_its_metric_and_reads_back(text, metric, expected):
    rows = table(text + "\n")
    assert values(rows, metric)
    assert stated(rows, metric) == expected
    again = table(understood(text).to_csv())
    assert stated(again, metric) == expected
    assert metrics(again) == metrics(rows)


def test_counts_and_deviations_neither_split_rows_nor_have_a_direction():
    rows = table("test,build,runs,mean_time,std_time,time_err\na,old,5,200,10,4\na,new,10,210,30,9\n")
    assert (rows.dimensions, rows.notes) == (["test", "build"], ["runs"])
    assert [metric.undirected for metric in rows.metrics] == [False, True, True]


def test_read_shows_the_margin():
    shown = understood("test,qps\na,625.58 ± 109.36\nb,3\n")
    assert "625.58 ± 109.36" in shown.to_text()
    assert shown.to_csv() == "test,qps (1/s),qps ±\na,625.58,109.36\nb,3,\n"
    assert shown.to_json()["rows"][0]["margins"] == {"qps": 109.36}
