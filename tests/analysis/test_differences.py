"""`as: difference`, `summary: sum` and `show: intervals`, against numpy and scipy."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from benchsite.client.gate import judge
from reports.analysis.rebase import rebased
from reports.analysis.table import Table
from reports.diffs.cell_changes import CellChanges
from reports.render.table.caption import caption
from reports.render.table.cell_details import cell_details
from reports.render.table.cells_json import table_json
from reports.render.table.colors import TONE, with_tones
from reports.render.table.numbers import Numbers
from tests.analysis.reporting import (
    block,
    cell,
    cells,
    csv,
    everything_rendered,
    mistake,
    report,
    table,
    values,
)

DIFFERENCE = "compare: {along: build, as: difference}"
LAG = "derive: {lag: {expr: lag, better: lower}}"
WAITS = "part,build,wait_ms\nwal,old,1\nwal,new,4.5\nlock,old,0\nlock,new,2\ncpu,old,8\ncpu,new,7\n"
PARTS = "build,wal_ms,lock_us,qps\nold,1,500,9\nnew,4,250,8\n"


def runs(ratios, noise=0.05, count=5, builds=("old", "new")):
    """Repeats of a test for each ratio, by which each build is slower than the one before."""
    rng = np.random.default_rng(1)
    drawn = np.exp(rng.normal(0, noise, (len(ratios), len(builds), count))) * 100
    drawn *= np.array(ratios)[:, None, None] ** np.arange(len(builds))[:, None]
    rows = [
        (f"t{test}", builds[build], run, drawn[test, build, run])
        for test, build, run in np.ndindex(drawn.shape)
    ]
    return drawn, csv("test,build,run,time_ms", rows)


def shown(computed, kind="ratio"):
    return computed.shown_cells.filter(kind=kind).to_dicts()


def test_a_difference_has_the_verdict_and_the_gate_of_its_ratio():
    drawn, data = runs(np.linspace(0.8, 1.25, 60))
    data += "".join(
        f"zero,{build},{run},{run * size}\n" for build, size in (("old", 1), ("new", 9)) for run in range(5)
    )
    differences, ratios = table(DIFFERENCE, data), table("compare: build", data)
    centers = stats.gmean(drawn, axis=2)
    assert values(differences, "difference")[:-1] == pytest.approx(centers[:, 1] - centers[:, 0])
    for difference, ratio in zip(shown(differences)[:-1], shown(ratios), strict=False):
        assert all(difference[key] == ratio[key] for key in ("p", "q", "verdict", "direction"))
        assert (difference["low"] > 0, difference["high"] < 0) == (ratio["low"] > 1, ratio["high"] < 1)
    assert {each["verdict"] for each in shown(ratios)} >= {"changed", "inconclusive"}
    tones = [with_tones(each, each.cells.with_columns(col=0))[TONE][:-1] for each in (differences, ratios)]
    assert tones[0].equals(tones[1])
    gates = [judge([table_json(each, for_check=True)], [], 0.05) for each in (differences, ratios)]
    found = [
        [(each["dims"], each["verdict"], round(each["value"], 9)) for each in gate.regressions]
        for gate in gates
    ]
    assert found[0] == found[1] != []


@pytest.mark.parametrize("ratio", [0.1, 1, 3])
def test_intervals_hold_the_true_difference(ratio):
    found = cells(table(DIFFERENCE, runs([ratio] * 600)[1]), "difference")
    assert 0.9 < np.mean([each["low"] <= 100 * (ratio - 1) <= each["high"] for each in found]) < 0.98


def test_repeats_without_logarithms_get_welchs_test_as_they_are():
    old, new = [0, -1, 1, 0.5], [4, 6, 5.5, 7]
    rows = [(build, *each) for build, side in (("old", old), ("new", new)) for each in enumerate(side)]
    computed = table(f"{DIFFERENCE}; {LAG}; show: intervals", csv("build,run,lag", rows))
    found, expected = cell(computed, "difference"), stats.ttest_ind(new, old, equal_var=False)
    assert (found["value"], found["verdict"], found["direction"]) == (5.5, "changed", "worse")
    assert [found["p"], found["low"], found["high"]] == pytest.approx(
        [expected.pvalue, *expected.confidence_interval()]
    )
    [row] = shown(computed)
    assert Numbers(computed).interval(row) == "[+3.587, +7.413]"
    assert ("95% interval", "+3.587 to +7.413") in cell_details(computed, row).facts
    assert "Brackets hold 95% intervals" in caption(computed)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("base: previous", [-7, 4]),
        ("base: best", [7, 0, 4]),
        ("pairs: {up: [a, c]}", [3]),
        ("base: b", [7, 4]),
    ],
)
def test_baselines(keys, expected):
    computed = table(f"compare: {{along: build, as: difference, {keys}}}; {LAG}", "build,lag\na,5\nb,-2\nc,2")
    assert values(computed, "difference") == expected
    assert everything_rendered(Table.from_stored(*computed.stored()).for_readers())


def test_metrics_are_subtracted_in_one_unit():
    computed = table("metrics: [wal_ms, lock_us]; compare: {along: metric, as: difference}", PARTS)
    assert [cell_details(computed, each).text for each in shown(computed)] == ["-0.50 ms", "-3.75 ms"]


def test_the_parts_add_up_to_the_total_in_prose():
    prose = "{{ t[stat=sum, of=new] }} {{ t[part=wal, of=new] }} {{ t[stat=sum, build=old] }}"
    done = report(f"{prose}\n\n" + block(f"{DIFFERENCE}; summary: sum"), d=WAITS)
    assert done.numbers == ["+4.5", "+3.5", "9.0"]
    assert [(each["value"], each["direction"]) for each in cells(done.tables["t"], "summary")] == [
        (9, None),
        (13.5, None),
        (4.5, "worse"),
    ]


@pytest.mark.parametrize(("summary", "small"), [("sum", "0.000"), ("max", "+0.000012")])
def test_parts_have_like_decimals_and_other_rows_keep_two_digits(summary, small):
    data = "part,build,wait_ms\na,old,1\na,new,4.67308\nb,old,1\nb,new,1.0000123\n"
    computed = table(f"{DIFFERENCE}; summary: {summary}", data)
    assert [Numbers(computed).text(each, each["value"]) for each in shown(computed)] == ["+3.673", small]


def test_metrics_can_be_the_parts():
    computed = table(f"metrics: [wal_ms, lock_us]; {DIFFERENCE}; summary: sum", PARTS)
    assert values(computed, "summary") == [1.5, 4.25, 2.75]
    assert cell_details(computed, shown(computed, "summary")[-1]).text == "+2.75 ms"


def test_a_total_leaves_out_of_every_column_what_one_lacks_or_failed():
    data = WAITS + "gc,new,50\nio,old,3\nio,new,900\n"
    computed = table(f"{DIFFERENCE}; summary: sum; check: {{sane: wait_ms < 100}}", data)
    found = [(each["value"], each["note"]) for each in cells(computed, "summary")]
    assert found == [(9, "3 of 5"), (13.5, "3 of 5"), (4.5, "3 of 5")]
    bars = table("x: build; summary: sum", data, "chart")
    assert values(bars, "summary") == [12, 913.5]


def test_under_ratios_and_shares_a_total_is_compared_like_a_row():
    assert values(table("compare: build; summary: sum; show: ratios", WAITS), "summary") == [1.5]
    shares = table("compare: {along: part, as: share}; summary: sum", WAITS + "gc,new,2.5\n")
    assert values(shares, "summary") == pytest.approx([5.5 / 25, 2 / 25, 15 / 25, 2.5 / 25])


@pytest.mark.parametrize("show", ["[values, ratios]", "ratios"])
def test_another_baseline_gives_what_the_block_would(show):
    data, keys = runs([1.3, 0.9], builds="abc")[1], f"summary: [sum, mean]; show: {show}"
    wanted = table(f"compare: {{along: build, as: difference, base: b}}; {keys}", data)
    given = table(f"{DIFFERENCE}; {keys}", data)
    for computed in (given, given.for_readers()):
        found = rebased(computed, 1)
        for kind in ("difference", "summary"):
            assert values(found, kind) == pytest.approx(values(wanted, kind))
        assert [each["ratio"] for each in shown(found)] == pytest.approx(
            [each["ratio"] for each in shown(wanted)]
        )
    assert [each["low"] for each in shown(rebased(given, 1))] == pytest.approx(
        [each["low"] for each in shown(wanted)]
    )


def test_outsiders_get_no_total_of_values_that_are_not_shown():
    given = table("compare: build; summary: sum; show: ratios", WAITS + "wal,next,1\n").for_readers()
    assert given.cells.filter(pl.col("pair").is_null()).is_empty()
    assert not cells(rebased(given, 1), "summary")


def test_a_ratio_that_became_a_difference_has_not_moved():
    changes = CellChanges()
    changes.add(table("compare: build", WAITS), table(DIFFERENCE, WAITS))
    assert (changes.moved.total, changes.gone.total, changes.appeared.cells[0].address["kind"]) == (
        0,
        3,
        "difference",
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (f"{DIFFERENCE}; summary: geomean; rows: [build]", "no geomean"),
        (f"{DIFFERENCE}; summary: sum", "so they have no sum"),
        (f"{DIFFERENCE}; summary: [sum, max]", "only `sum` runs across metrics"),
        ("compare: build; metrics: qps; rows: build; summary: sum", "do not add up"),
    ],
)
def test_mistakes(keys, message):
    assert message in mistake(block(keys), d=PARTS).message
