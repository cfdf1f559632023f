import numpy as np
import pytest
from scipy import stats

from reports.analysis.groups import PIECE, in_pieces
from reports.analysis.stats.statistics import t_quantile
from reports.render.table.caption import caption, findings, tally
from tests.analysis.reporting import cell, cells, chart, csv, table
from tests.analysis.simulation import share_with_a_change_point, verdicts


def test_identical_cells_are_not_called_changed():
    assert max(verdicts(seed, real=0)[0] for seed in range(5)) <= 1


def test_most_real_changes_are_found():
    false, found = np.mean([verdicts(seed, real=20) for seed in range(10)], axis=0)
    assert found >= 0.75 * 20
    assert false <= 1


def test_welch_and_benjamini_hochberg_agree_with_scipy():
    random = np.random.default_rng(1)
    runs = {
        (f"t{test}", side): np.exp(
            random.normal(5 + test * shift, random.uniform(0.01, 0.2), random.integers(2, 9))
        )
        for test in range(30)
        for side, shift in (("A", 0), ("B", 0.01))
    }
    rows = [(*key, run, qps) for key in runs for run, qps in enumerate(runs[key])]
    computed = table("compare: config", csv("test,config,run,qps", rows))
    ratios = cells(computed, "ratio")
    assert len(ratios) == 30
    for ratio in ratios:
        of, to = (np.log(runs[ratio["dims"]["test"], side]) for side in "BA")
        welch = stats.ttest_ind(of, to, equal_var=False)
        assert ratio["p"] == pytest.approx(welch.pvalue)
        assert [ratio["low"], ratio["high"]] == pytest.approx(np.exp(welch.confidence_interval()))
    assert [each["q"] for each in ratios] == pytest.approx(
        stats.false_discovery_control([each["p"] for each in ratios])
    )
    value = cell(computed, "value", test="t0", config="A")
    interval = stats.ttest_1samp(np.log(runs["t0", "A"]), 0).confidence_interval()
    assert [value["low"], value["high"]] == pytest.approx(np.exp(interval))


def test_t_quantiles_agree_with_scipy_to_13_digits():
    degrees = np.geomspace(1, 1e9, 3 * PIECE)
    assert np.abs(in_pieces(t_quantile, degrees) / stats.t.ppf(0.975, degrees) - 1).max() < 1e-13


def test_a_table_opens_with_its_tally_and_a_chart_has_error_bars():
    steady = [100, 102, 98, 101, 99]
    after = {"up": [120, 121, 119], "down": [80, 81, 79], "same": steady, "wild": [60, 100, 170]}
    rows = [(test, "A", run, qps) for test in after for run, qps in enumerate(steady)]
    rows += [(test, "B", run, qps) for test in after for run, qps in enumerate(after[test])]
    data = csv("test,config,run,qps", rows)
    assert tally(table("compare: config", data)) == "1 better, 1 worse, 1 equivalent, 1 inconclusive"
    [panel] = chart("compare: config", data)
    assert [point["low"] < point["y"] < point["high"] for point in panel["series"][0]["points"]] == [True] * 4
    assert "intervals of geometric means" in caption(table("compare: config; center: median", data, "chart"))


def history(levels, name="version", label="8.0.{}".format):
    noise = np.random.default_rng(3).normal(1, 0.01, len(levels))
    return csv(f"test,{name},qps", [("scan", label(20 + i), qps) for i, qps in enumerate(levels * noise)])


DROP = [1000] * 8 + [850] * 6


def marked(computed, kind="value"):
    return [each.get("of") or each["dims"] for each in cells(computed, kind, flags=["change-point"])]


@pytest.mark.parametrize("keys", ["", "order: {version: reverse}", "compare: version; show: [ratios]"])
def test_a_drop_is_found_in_its_version(keys):
    [finding] = findings(table(keys, history(DROP)))
    assert finding.startswith("scan, qps: the drop arrived in 8.0.28 (-1")
    assert finding.endswith("worse)")


def test_dates_and_commits_are_ordered_too():
    by_date = table("", history(DROP, "date", lambda day: f"2025-03-{day - 10}"))
    assert marked(by_date) == [{"test": "scan", "date": "2025-03-18"}]
    commits = history(DROP, "commit", lambda place: f"{place * 7919 % 256:02x}abcde")
    assert marked(table("", commits)) == marked(table("order: {commit: reverse}", commits)) != []


def test_a_drop_and_its_fix_are_both_found():
    computed = table("", history([1000] * 6 + [800] * 5 + [1000] * 6))
    assert [dims["version"] for dims in marked(computed)] == ["8.0.26", "8.0.31"]


def test_one_odd_run_is_no_change_point_and_hides_none():
    assert marked(table("", history([1000] * 6 + [500] + [1000] * 6))) == []
    assert marked(table("", history([1000, 1000, 1000, 500, *DROP[4:]]))) == [
        {"test": "scan", "version": "8.0.28"}
    ]


def test_changes_names_the_dimension_or_turns_the_search_off():
    steps = history(DROP, "step", "s{}".format)
    assert marked(table("", steps)) == marked(table("changes: none", history(DROP))) == []
    assert marked(table("changes: step", steps)) == [{"test": "scan", "step": "s28"}]


def test_a_sweep_has_no_change_points():
    assert marked(table("", history(DROP, "config", str))) == []


def test_failed_runs_make_no_change_point():
    assert marked(table('check: {fast: "qps > 900"}', history(DROP))) == []


@pytest.mark.parametrize("length", [6, 15, 100])
def test_flat_noisy_series_yield_none(length):
    assert share_with_a_change_point(length, 0, trials=300) <= 0.01


def test_most_steps_are_placed_exactly():
    assert share_with_a_change_point(15, -0.1, trials=200) >= 0.9
