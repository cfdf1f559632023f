"""Runs that left no result, or only a part of one, do not pass the gate."""

import pytest

from reports.analysis.overview import overview_source
from tests.analysis.reporting import csv, dataset

START = "sysbench 1.0.20\n\nRunning the test with following options:\nNumber of threads: 2\n\n"
START += "Prime numbers limit: 10000\n\nThreads started!\n\n"
SAMPLE = "[ 1s ] thds: 2 eps: 100.00 lat (ms,95%): 1.00\n"
GO = "goos: linux\ngoarch: amd64\n" + "BenchmarkA-8 \t 1000\t 100 ns/op\n" * 3


def log(rate):
    return f"{START}{SAMPLE}CPU speed:\n    events per second: {rate}\n"


@pytest.fixture
def check(cli, write):
    def of(files, body="```table\nfrom: d\ncompare: file_group\n```\n", read="{}"):
        for name, text in files.items():
            write(name, text)
        write("report.md", f"---\ndata: {{d: {{files: '*/*', read: {read}}}}}\n---\n{body}")
        return cli("check", "report.md")

    return of


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("new/run2.log", log(100.3), 0),
        ("new/run2.log", "", 2),
        ("new/run2.log", "Segmentation fault\n", 2),
        ("new/run2.log", START, 2),
        ("new/run2.log", START + SAMPLE, 2),
        ("next/run1.log", "", 2),
        ("new/stderr.log", "", 0),
        ("new/run2.log", log(100.3) + START, 1),
        ("new/run2.log", START + SAMPLE + log(100.3), 1),
    ],
)
def test_a_crashed_run_among_logs(check, name, text, status):
    files = {"old/run1.log": log(100), "old/run2.log": log(100.1), "new/run1.log": log(100.2)}
    outcome = check(files | {name: text})
    assert (outcome.status, f"`{name}`" in outcome.err) == (status, status == 2), outcome


def test_a_run_that_extract_leaves_out_is_not_lost(check):
    files = {"old/run1.log": log(100), "new/run1.log": log(100.2), "new/run0.log": log(1)}
    assert check(files, read="{extract: 'path=run(?P<run>[1-9])'}").status == 0


@pytest.mark.parametrize(
    ("end", "status"), [("PASS\n", 0), ("BenchmarkA-8 \tpanic: boom\nexit status 2\nFAIL\ta\t1.0s\n", 1)]
)
def test_a_go_benchmark_that_panics(check, end, status):
    text = GO.replace("amd64\n", "amd64\npkg: a\n")
    assert check({"old/r.txt": text, "new/r.txt": text + end}).status == status


@pytest.mark.parametrize(
    ("values", "status"),
    [((9, 9, "NaN"), 0), ((9, "NaN", "NaN"), 2), ((9, "", "NA"), 2), ((9, "inf", "inf"), 2)],
)
def test_most_repeats_need_a_value(check, values, status):
    sides = {"old/r.csv": (9, 9, 9), "new/r.csv": values}
    rows = {name: [(run, 5, qps) for run, qps in enumerate(each)] for name, each in sides.items()}
    assert check({name: csv("run,latency_ms,qps", each) for name, each in rows.items()}).status == status


@pytest.mark.parametrize(("last", "status"), [(1.5, 0), (15.5, 2)])
def test_the_overviews_other_metrics_are_judged(check, last, status):
    files = {"d/r.csv": csv("build,qps,a,b,c,d,e,f", [("old", 9, *[1.5] * 6), ("new", 9, *[1.5] * 5, last)])}
    outcome = check(files, overview_source("d", dataset(files)).split("---\n")[2])
    assert (outcome.status, "unknown direction: other-metrics: f" in outcome.out) == (status, bool(status))
