"""`order: {system: best}` and `top`."""

import numpy as np
import pytest
from scipy import stats

from benchsite.client.gate import judge
from reports.analysis.rebase import baselines, rebased
from reports.analysis.table import Table
from reports.render.table.caption import caption
from reports.render.table.cells_json import table_json
from reports.render.table.grid import Grid
from tests.analysis.reporting import block, chart, csv, everything_rendered, mistake, report, table, values

BEST = "order: {system: best}"
# Times of the tests x and y. By their geometric means the order is c, a, b; by their sums a, b, c.
TIMES = {"a": (4, 5), "b": (9, 3), "c": (1, 16)}


def times(**more):
    rows = [
        (name, test, time)
        for name, own in (TIMES | more).items()
        for test, time in zip("xyz", own, strict=False)
    ]
    return csv("system,test,time_ms", rows)


def order(computed, name="system"):
    """Each panel's values of a dimension as they are displayed, ratios by their numerators."""
    grid, axis = Grid(computed), computed.axes[name]
    found = []
    for panel in grid.panels:
        cells = panel.cells.sort("col" if name in computed.layout.cols else "row").to_dicts()
        codes = (
            cell["of"] if cell[axis.column] is None and axis is computed.along else cell[axis.column]
            for cell in cells
        )
        found.append("".join(dict.fromkeys(axis.levels[code] for code in codes if code is not None)))
    return found


@pytest.mark.parametrize(
    ("keys", "kind", "expected"),
    [
        (f"{BEST}; cols: test", "table", ["cab"]),
        ("order: {system: worst}; cols: system", "table", ["bac"]),
        (f"{BEST}; cols: system; summary: sum", "table", ["abc"]),
        (f"{BEST}; cols: system; summary: max", "table", ["abc"]),
        (f"{BEST}; facet: test", "table", ["cab", "bac"]),
        (f"{BEST}; facet: test; rows: system; summary: sum; compare: system", "table", ["cab", "bac", "abc"]),
        (
            f"{BEST}; facet: test; rows: system; compare: {{along: system, base: previous}}",
            "table",
            ["cab"] * 2,
        ),
        (f"{BEST}; compare: {{along: system, base: b}}; summary: max", "table", ["bac"]),
        (f"{BEST}; facet: test; top: {{system: 1}}", "chart", ["c", "b"]),
        (f"{BEST}; x: system; summary: geomean", "chart", ["cab"]),
        (f"{BEST}; x: system; series: test; stack: true", "chart", ["abc"]),
        ("top: {system: 2}; cols: test", "table", ["ab"]),
    ],
)
def test_orders(keys, kind, expected):
    computed = Table.from_stored(*table(keys, times(), kind).stored())
    assert order(computed) == order(computed.for_readers()) == expected
    assert everything_rendered(computed.for_readers())


def test_a_ranking_agrees_with_scipy_and_each_metric_has_its_direction():
    drawn = np.random.default_rng(3).lognormal(size=(9, 6))
    rows = [
        (system, f"t{test}", drawn[system, test], drawn[system, test])
        for system, test in np.ndindex(drawn.shape)
    ]
    data = csv("system,test,time_ms,qps", [("abcdefghi"[system], *rest) for system, *rest in rows])
    lowest = "".join("abcdefghi"[index] for index in np.argsort(stats.gmean(drawn, axis=1)))
    assert order(table(f"{BEST}; facet: metric; cols: test", data)) == [lowest, lowest[::-1]]


@pytest.mark.parametrize("keys", ["cols: test", "cols: system; summary: geomean", "compare: system"])
@pytest.mark.parametrize("way", ["best", "worst"])
def test_what_is_missing_or_failed_comes_last(keys, way):
    data = times(easy=[0.1], failed=[0.2, 999])
    [found] = order(table(f"order: {{system: {way}}}; check: {{ends: time_ms < 999}}; {keys}", data))
    assert sorted(found[:3]) == ["a", "b", "c"]


def test_a_test_that_few_have_run_counts_for_nobody():
    data = times(c=(1, 16, 1e6))
    assert order(table(f"{BEST}; cols: test", data)) == ["cab"]
    chart = table(f"{BEST}; x: system; summary: geomean", data, "chart")
    assert order(chart) == ["cab"]
    assert "Summaries cover 2 of 3 rows" in caption(chart)


def test_a_dimension_that_describes_the_systems_is_no_test():
    data = "system,language,qps\na,go,1\nb,go,3\nc,rust,9\nd,perl,2\n"
    assert order(table(f"{BEST}; rows: [system, language]", data)) == ["cbda"]


CHANGES = "test,build,time_ms\nw,old,100\nw,new,110\nx,old,1\nx,new,3\ny,old,10\ny,new,5\nz,old,1\n"


@pytest.mark.parametrize(("form", "expected"), [("ratio", "xwyz"), ("difference", "wxyz")])
def test_the_worst_regressions(form, expected):
    computed = table(f"compare: {{along: build, as: {form}}}; order: {{test: worst}}", CHANGES)
    assert order(computed, "test") == [expected]


def test_top_changes_no_number_and_no_gate():
    keys = "compare: build; order: {test: best}; summary: geomean; where: {test: {not: z}}"
    whole, cut = table(keys, CHANGES), table(f"{keys}; top: {{test: 1}}", CHANGES)
    assert values(cut, "ratio") == [0.5]
    assert values(cut, "summary") == values(whole, "summary")
    assert "“test”: the best 1 of 3; summaries cover all." in caption(cut)
    assert len(judge([table_json(cut, for_check=True)], [], 0.05).regressions) == 2
    assert values(rebased(cut, 1), "summary") == values(rebased(whole, 1), "summary")
    assert (
        values(rebased(cut.for_readers(), 1), "ratio"),
        values(rebased(cut.for_readers(), 1), "summary"),
    ) == ([2], [])


def test_a_baseline_outside_the_top_still_serves_and_outsiders_get_nothing_else():
    data = times(secret=(70, 80), base=(100, 200))
    keys = f"{BEST}; top: {{system: 2}}; compare: {{along: system, base: base}}"
    given = table(keys, data).for_readers()
    assert sorted(values(given, "ratio")) == [0.01, 0.025, 0.04, 0.08]
    assert "against base. “system”: the best 2 of 5." in caption(given)
    assert "secret" not in str(given.stored()[0]) + everything_rendered(given)
    assert given.cells["value"].max() == 16
    assert [given.along.levels[code] for code in baselines(table(keys, data))] == ["c", "a", "base"]
    done = report("{{ t[system=secret, test=x] }}\n\n" + block(keys), d=data)
    assert "no such cell" in done.numbers[0]


def test_ranked_commits_have_no_change_points():
    data = csv(
        "commit,time_ms", [(f"c{index}x", (10 if index % 2 else 20) + index / 100) for index in range(12)]
    )
    assert not table("compare: commit; order: {commit: best}", data).cells["change"].count()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("top: {system: 0}", "greater than or equal to 1"),
        ("top: {sistem: 1}", "`system`"),
        ("top: {metric: 1}", "choose metrics with `metrics`"),
        ("top: {test: 1}; x: system; summary: sum", "`test` is not placed"),
    ],
)
def test_mistakes(keys, message):
    assert message in mistake(block(keys, "chart"), d=times()).message


@pytest.mark.parametrize(("kind", "keys"), [("chart", "x: system; facet: test"), ("table", "show: ratios")])
def test_a_ranking_of_ratios_has_a_place_for_its_baseline(kind, keys):
    computed = table(
        f"{BEST}; compare: system; where: {{test: x}}; top: {{system: 2}}; {keys}", times(), kind
    )
    assert (order(computed), values(computed, "ratio")) == (["ca"], [1, 4])
    assert len(judge([table_json(computed, for_check=True)], [], 0.05).regressions) == 2
    if kind == "table":
        assert values(rebased(computed.for_readers(), 1), "ratio") == [0.25, 1]


def test_a_stack_has_a_total_only_while_top_leaves_all_its_parts():
    totals = [
        chart(f"x: system; series: test; stack: true; top: {top}", times())[0]["x"].get("totals")
        for top in ("{system: 2}", "{test: 1}")
    ]
    assert totals == [["9", "12"], None]
