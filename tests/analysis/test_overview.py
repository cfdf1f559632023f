import csv as csv_module
import io

import pytest

from reports.analysis.overview import Overview
from tests.analysis.reporting import ROOT, cells, csv, dataset, everything_rendered, read, report
from tests.corpus import CORPUS, needs_corpus

FIXTURES = ROOT / "tests/formats/fixtures"
FILES = [path for folder in (FIXTURES, CORPUS) for path in sorted(folder.glob("*/*")) if path.is_file()]


def overview(data):
    written = Overview("d", data)
    computed = report(written.source, known=written.tables, d=data)
    assert (computed.errors, [each.error for each in computed.references.values() if each.error]) == ({}, [])
    assert any(cells(table, "value") or cells(table, "ratio") for table in computed.tables.values())
    return computed.tables


@pytest.mark.parametrize(
    "path",
    [path for path in FILES if path.name not in ("README.md", ".gitattributes", "damaged.parquet")],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_every_real_file_has_an_overview(path):
    tables = overview(read([(path.name, path.read_bytes())], []))
    has_a_stray_run = path.name == "pgbench-15-sweep.txt"
    assert any(table.warnings for table in tables.values()) == has_a_stray_run


@needs_corpus
def test_new_is_compared_with_old():
    files = [(name, (CORPUS / "go-bench" / name).read_bytes()) for name in ("new.txt", "old.txt")]
    ratios = cells(next(iter(overview(read(files, [])).values())), "ratio")
    assert [(each["of"], each["to"], each["verdict"]) for each in ratios] == [
        ("new", "old", verdict) for verdict in ("changed", "inconclusive")
    ]


@pytest.mark.parametrize(
    "files",
    [
        "test,qps\nx,1",
        "qps\n1",
        "qps,latency\n1,2\n3,4",
        csv("test,config,qps", [(test, f"c{i}", i + 1) for test in "xy" for i in range(60)]),
        csv("config,qps", [(f"c{i}", i) for i in range(60)]),
        "test,config,host,qps\nx,A,,1\nx,B,h,2\n,A,h,3\ny,,,4",
        "test,config,qps\nx,first,1\nx,best,2\nx,previous,3",
        {"a.csv": "test,qps\nx,1", "b.csv": "host,latency\nh,2"},
        {"a.csv": "test,config,qps\nx,A,1\nx,B,2", "b.csv": "test,qps\nx,2"},
    ],
    ids=range(9),
)
def test_odd_shapes(files):
    for table in overview(dataset(files)).values():
        assert everything_rendered(table.for_readers())


@pytest.mark.parametrize(
    "odd", ["*", "$x", "${x}", "{{ x }}", "```", "=1+1", "<b>", "a: b #c", "[x] y", "~", "a\nb"]
)
def test_odd_names(odd):
    text = io.StringIO()
    rows = [(test, config, 1) for test in (odd, "y") for config in ("new", f"old {odd}")]
    csv_module.writer(text).writerows([(f"test {odd}", f"config {odd}", f"qps {odd}"), *rows])
    data = dataset(text.getvalue())
    table, chart = overview(data).values()
    assert [(each["of"], each["value"]) for each in cells(table, "ratio")] == [("new", 1)] * 2
    assert table.metrics == chart.metrics == data.shape.metrics


def test_numbered_runs_are_repeats():
    [table] = overview(dataset({f"run{run}.csv": f"test,qps\nx,{run}" for run in (1, 2, 3)})).values()
    assert [each["n"] for each in cells(table, "value")] == [3]


def test_a_lone_run_gets_no_chart_and_one_list_of_metrics():
    tables = overview(dataset("test,qps,latency,errors\nx,1,2,3"))
    assert {name: table.chart for name, table in tables.items()} == {"qps": None, "other-metrics": None}


def test_each_family_has_its_own_baseline():
    tables = overview(dataset({"steps.txt": "qps\ttag\n10\tmy5\n20\tmy8\n-\n30\tpg11\n15\tpg12\n"}))
    assert [(each["to"], each["value"]) for each in cells(tables["qps"], "ratio")] == [
        ("my5", 2),
        ("pg11", 0.5),
    ]
