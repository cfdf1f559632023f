"""The overview of a history."""

import pytest

from reports.analysis.overview import Overview
from tests.analysis.reporting import csv, dataset, everything_rendered, report, values


def day(number):
    return f"2026-{1 + number // 28:02}-{1 + number % 28:02}"


def commit(number):
    return f"c{number * 7919 % 10007:06}"


def overview(data, **options):
    source = Overview("d", data, **options).source
    computed = report(source, d=data)
    assert not computed.errors
    return source, computed.tables


def nights(numbers, main="main"):
    rows = [
        (commit(n), f"pr-{n}" if n % 4 == 3 else main, day(n), testbed, test, scale * (100 + n))
        for n in numbers
        for testbed in ("arm", "x86")
        for test, scale in (("read", 1000), ("scan", 1))
    ]
    return dataset(csv("commit,branch,date,testbed,test,qps", rows))


def test_it_shows_the_main_lines_newest_runs_and_judges_none():
    source, tables = overview(nights(range(60)))
    assert values(tables["qps"], testbed="arm", test="scan") == [158, 157, 156, 154, 153]
    chart = tables["qps-chart"]
    assert values(chart, testbed="arm", test="scan") == [100 + n for n in range(20, 60) if n % 4 != 3]
    assert (chart.layout.facet, chart.layout.rows) == (["testbed", "test"], ["date"])
    for table in tables.values():
        assert (table.warnings, table.pairs, table.changes_along) == ([], [], None)
        assert "pr-" not in source + everything_rendered(table)


def test_the_newest_runs_are_enough_to_write_it():
    assert Overview("d", nights(range(20, 60))).source == Overview("d", nights(range(60))).source


def test_the_main_branch_can_be_named():
    _, tables = overview(nights(range(4), main="trunk"), main_branch="trunk")
    assert values(tables["qps"], testbed="arm", test="scan") == [102, 101, 100]


@pytest.mark.parametrize(
    ("header", "rows", "x"),
    [
        ("commit,qps", [(commit(n), 100 + n) for n in range(3)], ["commit"]),
        ("date,qps", [(day(n), 100 + n) for n in range(3)], ["date"]),
        ("commit,date,qps", [(commit(n), day(n // 2), 100 + n) for n in range(3)], ["date", "commit"]),
        ("commit,date,qps", [(commit(n // 9), day(n), 100 + n) for n in range(12)], ["date"]),
        ("commit,branch,qps", [(commit(n), "develop", 100 + n) for n in range(3)], ["commit"]),
    ],
)
def test_each_run_is_a_point(header, rows, x):
    chart = overview(dataset(csv(header, rows)))[1]["qps-chart"]
    assert (chart.layout.rows, values(chart)) == (x, [row[-1] for row in rows])


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("version,date,qps", [(f"1.{n}", day(n), 100 + n) for n in range(5)]),
        ("version,date,qps", [(f"1.{n // 3}", day(n), 100 + n) for n in range(6)]),
        ("version,commit,qps", [(f"1.{n}", commit(n), 100 + n) for n in range(5)]),
        ("commit,date,qps", [(commit(n // 3), day(n), 100 + n) for n in range(6)]),
        ("config,date,qps", [("ab"[n % 2], f"{day(0)}T10:0{n // 2}", 100 + n) for n in range(8)]),
    ],
)
def test_sides_that_have_dates_or_commits_are_still_compared(header, rows):
    assert next(iter(overview(dataset(csv(header, rows)))[1].values())).pairs


def test_a_few_settings_share_a_tests_panel():
    rows = [
        (day(n), test, threads, 100 * threads + n) for n in range(3) for test in "ab" for threads in (1, 64)
    ]
    chart = overview(dataset(csv("date,test,threads,qps", rows)))[1]["qps-chart"]
    assert (chart.layout.facet, chart.layout.cols, chart.chart.log) == (["test"], ["threads"], ["y"])
