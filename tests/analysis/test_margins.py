"""A `±` that a file states."""

import numpy as np
import pytest
from scipy import stats

from benchsite.client.gate import judge
from reports.analysis.rebase import rebased
from reports.analysis.table import Table
from reports.render.exports.cells import table_csv
from reports.render.table.caption import caption
from reports.render.table.cell_details import cell_details
from reports.render.table.cells_json import table_json
from reports.render.table.text import table_text
from tests.analysis.reporting import block, cell, csv, html, report, table

COUNTED = "metrics: qps; compare: build"


def outcome(computed):
    return judge([table_json(computed, for_check=True)], [], 0.05).outcome


def test_it_is_shown_wherever_the_value_is():
    computed = Table.from_stored(
        *table("compare: build", "build,qps\nold,625.58 ± 109.36\nnew,560.1\n").stored()
    )
    assert '625.58 <small class="margin">± 109.36</small>' in html(computed)
    assert "625.58  109.36  560.10" in table_text(computed)
    assert cell_details(computed, computed.cell(0)).text == "625.58 ± 109.36/s"
    assert cell(computed, "value", build="old")["margin"] == pytest.approx(109.36)
    assert "margin" not in cell(computed, "value", build="new")
    header, first, *_ = (line.split(",")[-1] for line in table_csv(computed).splitlines())
    assert (header, float(first)) == ("margin", pytest.approx(109.36))


@pytest.mark.parametrize(
    ("new", "form", "verdict", "expected"),
    [
        ("85 ± 6", "ratio", "inconclusive", "passed"),
        ("85 ± 6", "difference", "inconclusive", "passed"),
        ("85 ± 4", "ratio", "single-run", "failed"),
        ("50 ± 45", "percent", "inconclusive", "undecided"),
    ],
)
def test_without_a_count_overlapping_ranges_are_no_change(new, form, verdict, expected):
    computed = table(f"compare: {{along: build, as: {form}}}", f"build,qps\nold,100 ± 10\nnew,{new}\n")
    for each in (computed, rebased(computed.for_readers(), 1)):
        assert each.cells.filter(kind="ratio")["verdict"].item() == verdict
        assert ("ranges overlap" in caption(each)) == (verdict == "inconclusive")
    assert (outcome(computed), "worse" in html(computed)) == (expected, verdict == "single-run")


@pytest.mark.parametrize(
    ("runs", "verdict", "expected"), [(3, "inconclusive", "passed"), (30, "changed", "failed")]
)
def test_with_a_count_it_is_welchs_test(runs, verdict, expected):
    computed = table(COUNTED, f"build,qps,stddev,runs\nold,100,8,{runs}\nnew,90,5,{runs}\n")
    ratio = cell(computed, "ratio")
    p = stats.ttest_ind_from_stats(
        np.log(100), 8 / 100, runs, np.log(90), 5 / 90, runs, equal_var=False
    ).pvalue
    assert (ratio["value"], ratio["n"], ratio["p"]) == pytest.approx((0.9, runs, p))
    assert (ratio["verdict"], outcome(computed)) == (verdict, expected)
    assert cell(rebased(computed, 1), "ratio")["p"] == pytest.approx(p)
    assert f"the stated mean of {runs} runs. ± is the standard deviation" in caption(computed)


def test_rows_with_counts_are_pooled_as_their_runs_would_be():
    random = np.random.default_rng(1)
    sets = [
        (build, random.normal(mean, 2, size))
        for build, mean in (("old", 100), ("new", 98))
        for size in (4, 9)
    ]
    rows = [(build, at % 2 + 1, x.mean(), x.std(ddof=1), x.size) for at, (build, x) in enumerate(sets)]
    summed = table(f"{COUNTED}; center: mean", csv("build,run,qps,stddev,runs", rows))
    whole = table(
        f"{COUNTED}; center: mean", csv("build,qps", [(build, each) for build, x in sets for each in x])
    )
    for name in ("value", "n", "low", "high"):
        assert cell(summed, "ratio")[name] == pytest.approx(cell(whole, "ratio")[name], rel=1e-3)
    old = np.concatenate([x for _, x in sets[:2]])
    assert cell(summed, "value", build="old")["margin"] == pytest.approx(old.std(ddof=1))


def test_a_difference_of_negative_means_is_tested_too():
    computed = table(
        "metrics: score; compare: {along: build, as: difference}",
        "build,score,stddev,runs\nold,-3,1,5\nnew,-1,2,6\n",
    )
    p = stats.ttest_ind_from_stats(-3, 1, 5, -1, 2, 6, equal_var=False).pvalue
    assert cell(computed, "difference")["p"] == pytest.approx(p)


@pytest.mark.parametrize(
    ("keys", "value", "margin", "runs"),
    [
        ("where: {test: a}; derive: {x: 1000 / QPS}; metrics: x", 10, 1, 5),
        ("where: {test: a}; derive: {qps: qps + 50}; metrics: qps", 150, 10, 5),
        ("reduce: {over: test, stat: sum}; metrics: qps", 400, 16, 4),
        ("reduce: {over: test, stat: max}; metrics: qps", 300, 6, 4),
        ("where: {test: b}; join: other; metrics: other.qps", 300, 6, 4),
    ],
)
def test_it_passes_through_the_stages(keys, value, margin, runs):
    source = block("metrics: qps", block_id="other") + block(keys)
    found = cell(report(source, d="test,qps,stddev,runs\na,100,10,5\nb,300,6,4\n").tables["t"], "value")
    assert (found["value"], found["margin"], found["n"]) == pytest.approx((value, margin, runs))
