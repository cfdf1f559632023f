"""What a reader's view leaves of a table, whatever its layout."""

import pytest

from reports.render.table.presentation import Presentation
from reports.render.table.sheets import Sheets
from reports.render.table.view import View
from tests.analysis.reporting import block, csv, dataset, mistake, table

QPS = {"scan": (100, 150, 150), "load": (100, 101, 102), "sort": (100, 100, 50)}
ROWS = csv(
    "test,threads,version,qps",
    [
        (test, threads, version, qps)
        for test, each in QPS.items()
        for threads in (1, 8)
        for version, qps in zip(("v1", "v2", "v3"), each, strict=True)
    ],
)
ONE = "where: {threads: 1}; "
DOWN = ONE + "compare: {along: version, base: previous}; rows: [version]; cols: [test]"
PAIRED = ONE + "compare: {along: version, pairs: {on/off: [v3, v1], a/b: [v2, v1]}}; show: [ratios]"


@pytest.fixture(scope="module")
def data():
    return dataset(ROWS)


def lines(computed, **view):
    sheets = Sheets(Presentation(computed, View(**view)).viewed).panels
    return [
        " ".join(filter(None, [sheet.title, *row.labels, *(entry.text for entry in row.entries)]))
        for sheet in sheets
        for row in sheet.rows
    ]


@pytest.mark.parametrize(
    ("keys", "view", "expected"),
    [
        (
            ONE + "compare: {along: version}; rows: [version]; cols: [test]; show: [ratios]",
            {"changed": "1", "base": "v3"},
            ["v1 0.67 0.98 2.00", "v2 1.00 0.99 2.00"],
        ),
        (DOWN, {"filter": "v3", "show": "ratios"}, ["v3 1.00 1.01 0.50"]),
        (PAIRED, {"filter": "on/off"}, ["scan 1 1.50", "load 1 1.02", "sort 1 0.50"]),
        (PAIRED + "; rows: [version]; cols: [test]", {"filter": "ON/off"}, ["on/off 1.50 1.02 0.50"]),
        (PAIRED, {"filter": "a/b", "transpose": "1"}, ["a/b 1.50 1.01 1.00"]),
        ("facet: [threads]; cols: [version]", {"filter": "threads 8 load"}, ["threads 8 load 100 101 102"]),
        (
            "rows: [test]; facet: [threads]; cols: [version]; summary: [max]",
            {"only": (("threads", ("8",)), ("test", ("sort",)))},
            ["threads 8 sort 100 100 50", "threads 8 max of all 100 150 150"],
        ),
        (
            ONE + "compare: {along: version, as: difference}",
            {"base": "v2", "show": "differences", "changed": "1"},
            ["scan 1 -50 0", "sort 1 0 -50"],
        ),
    ],
)
def test_a_view_keeps_whole_rows_by_the_labels_on_screen(data, keys, view, expected):
    computed = table(keys, data)
    assert lines(computed, **view) == lines(computed.for_readers(), **view) == expected


def test_a_chart_of_summaries_is_narrowed_without_the_dimensions_that_it_folds(data):
    computed = table("x: version; summary: [max]", data, "chart").for_readers()
    assert lines(computed, only=(("version", ("v2",)),)) == ["max, v2 150.0"]


def test_a_difference_is_never_shown_as_a_ratio(data):
    computed = table(ONE + "compare: {along: version, as: difference}", data)
    assert lines(computed, show="percent") == lines(computed)
    assert Presentation(computed, View(show="percent")).lacking == ["This cannot be shown as “percent”."]


def test_intervals_can_be_shown_or_hidden_where_there_are_any(data):
    repeated = dataset("test,run,qps\nscan,1,100\nscan,2,102\nscan,3,101\n")
    assert "[" in lines(table("rows: [test]", repeated), intervals="1")[0]
    assert "[" not in lines(table("show: [values, intervals]", repeated), intervals="0")[0]
    assert not Presentation(table(DOWN, data), View()).choices["has_intervals"]


@pytest.mark.parametrize("control", ["thread", "version"])
def test_a_control_that_no_displayed_block_places_is_a_mistake(data, control):
    blocks = block("where: {version: v1}; rows: [test, threads]") + block("hidden: true", block_id="h")
    problem = mistake(f"---\ntitle: A\ncontrols: [test, {control}]\n---\n{blocks}", d=data)
    assert problem.line == 3
    assert f"no displayed block places a dimension `{control}`" in problem.message
