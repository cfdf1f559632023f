"""One ratio at a time: A is the baseline."""

import csv as csv_module
import re

import pytest

from reports.render.table.caption import tally
from tests.analysis.reporting import EXAMPLES, cell, cells, chart, csv, dataset, html, report, table, values

COMPARED = "compare: {along: config}; summary: [geomean]"


def runs(a, b):
    sides = {"A": a, "B": b}
    return csv("config,run,qps", [(name, run, qps) for name in sides for run, qps in enumerate(sides[name])])


def ratio_of(a, b, keys=""):
    computed = table(f"compare: {{along: config}}; {keys}", runs(a, b))
    return cell(computed, "ratio"), html(computed)


def is_coloured(page):
    return bool(re.search(r'class="[^"]*(better|worse|moved)', page))


def test_direction_follows_the_metric():
    computed = table("compare: config", "config,qps,latency\nA,50,5\nB,60,6")
    found = [(each["metric"], each["value"], each["direction"]) for each in cells(computed, "ratio")]
    assert found == [("qps", pytest.approx(1.2), "better"), ("latency", pytest.approx(1.2), "worse")]


@pytest.mark.parametrize(
    ("a", "b", "value", "note"),
    [
        (0, 7, None, "baseline is zero"),
        (0, 0, None, "both zero"),
        (7, 0, 0, "fell to zero"),
        (-2, 7, None, "a value is negative"),
        (7, -2, None, "a value is negative"),
    ],
)
def test_zeros_and_negatives_stay_out_of_the_geomean(a, b, value, note):
    computed = table(COMPARED, f"test,config,accuracy\nx,A,{a}\nx,B,{b}\ny,A,100\ny,B,102")
    ratio = cell(computed, "ratio", test="x")
    assert (ratio["value"], ratio["note"], ratio["flags"]) == (value, note, ["zero"] if value == 0 else [])
    assert values(computed, "ratio", test="y") == [1.02]
    assert cell(computed, "summary", note="1 of 2")["value"] == pytest.approx(1.02)
    assert is_coloured(html(computed)) == (value == 0)


def test_a_missing_side_shifts_no_row():
    computed = table(COMPARED, "test,config,qps\ny,A,9000\nx,A,10\nx,B,10")
    assert cell(computed, "summary", note="1 of 2")["value"] == 1
    assert cell(computed, "ratio", test="y", note="missing")["value"] is None
    rows = [re.findall(r">([^<>]+)</t[dh]>", row) for row in html(computed).split("<tr")[2:4]]
    assert rows == [["y", "9,000", "–", "–"], ["x", "10", "10", "1.00"]]


@pytest.mark.parametrize(("a", "b"), [([10], [7]), ([9, 10, 100 / 9], [7])])
def test_a_single_run_has_no_interval(a, b):
    ratio, page = ratio_of(a, b)
    assert (ratio["value"], ratio["verdict"]) == (pytest.approx(0.7), "single-run")
    assert [ratio[name] for name in ("low", "high", "p", "q")] == [None] * 4
    assert is_coloured(page)


def test_identical_repeats_are_constant():
    ratio, _ = ratio_of([20] * 5, [15] * 5)
    assert (ratio["value"], ratio["verdict"], ratio["p"]) == (0.75, "constant", None)


STEADY = [100, 102, 98, 101, 99]


@pytest.mark.parametrize(
    ("a", "b", "expected", "p", "verdict"),
    [
        ([100, 102], [110, 113], (1.10391, 1.02076, 1.19385), 0.033245, "changed"),
        (STEADY, [110, 113, 108, 111, 109], (1.10198, 1.07553, 1.12907), 1.6288e-05, "changed"),
        (STEADY, [101, 99, 100, 103, 98], (1.00195, 0.97647, 1.02810), None, "equivalent"),
        ([100, 130, 80], [105, 85, 140], (1.06308, 0.60747, 1.86041), None, "inconclusive"),
    ],
)
def test_repeats(a, b, expected, p, verdict):
    ratio, page = ratio_of(a, b)
    assert (ratio["value"], ratio["low"], ratio["high"]) == pytest.approx(expected, abs=1e-5)
    assert p is None or ratio["p"] == pytest.approx(p, rel=1e-4)
    assert ratio["verdict"] == verdict
    assert is_coloured(page) == (verdict == "changed")


def test_repeats_with_a_zero_use_the_mean_and_get_no_verdict():
    ratio, page = ratio_of([0, 10, 20], [20, 20, 20])
    assert (ratio["value"], ratio["verdict"], is_coloured(page)) == (2, None, False)
    assert "unsure" in page
    assert tally(table("compare: config", runs([0, 10, 20], [20, 20, 20]))) == "1 untested"


def test_thresholds_are_settings():
    a, b = [1000, 1001, 999], [1010, 1011, 1009]
    assert ratio_of(a, b)[0]["verdict"] == "equivalent"
    assert ratio_of(a, b, "stats: {effect: 0.005}")[0]["verdict"] == "changed"
    assert ratio_of(a, b, "stats: {band: 0.005}")[0]["verdict"] == "inconclusive"
    assert ratio_of(a, b, "stats: {effect: 0, alpha: 0.00001}")[0]["verdict"] == "equivalent"


def test_wild_repeats_are_noisy():
    computed = table("", "test,qps\nx,400\nx,4")
    assert cell(computed, "value", n=2)["flags"] == ["noisy"]


SLA = "test,config,ips,qps\nx,A,80,100\nx,B,100,112\ny,A,100,100\ny,B,100,101"
CHECKED = 'check: {sla: "ips >= 95"}; metrics: [qps]; '


def test_a_missed_sla_is_no_gain():
    computed = table(CHECKED + COMPARED, SLA)
    ratio = cell(computed, "ratio", test="x")
    assert (ratio["value"], ratio["flags"], ratio["direction"]) == (1.12, ["sla"], None)
    assert not is_coloured(html(computed))
    assert cell(computed, "summary", note="1 of 2")["value"] == pytest.approx(1.01)
    assert tally(computed) == "1 single-run, 1 on a failed run"


def test_a_missed_sla_marks_the_chart_point():
    [panel] = chart(CHECKED + "compare: config", SLA)
    assert [point.get("failed") for point in panel["series"][0]["points"]] == [True, None]


def test_a_run_that_its_tool_failed_marks_the_ratio():
    fixtures = EXAMPLES.parent / "tests/formats/fixtures/databases"
    logs = {name: (fixtures / name).read_text() for name in ("wrk-4.1.txt", "wrk-4.1-not-found.txt")}
    data = dataset(logs)
    keys = f"compare: file; metrics: [{data.shape.metrics[0].name}]; rows: []"
    assert cell(table(keys, data), "ratio")["flags"] == ["failed"]


def published(name):
    with (EXAMPLES / "meltdown" / name).open() as file:
        return list(csv_module.DictReader(file))


@pytest.fixture(scope="module")
def meltdown():
    return report((EXAMPLES / "meltdown/report.md").read_text(), EXAMPLES / "meltdown").tables


def test_the_published_meltdown_ratios_but_for_one_misprint(meltdown):
    ours = {
        (*each["dims"].values(), each["of"], each["to"]): each["value"]
        for each in cells(meltdown["pti"], "ratio")
    }
    printed = {tuple(row.values())[:4]: float(row["ratio"]) for row in published("published-ratios.csv")}
    assert len(printed) == len(ours) == 96
    differing = {key: ours[key] for key in printed if abs(ours[key] - printed[key]) > 0.001}
    assert differing == {("test-03", "2", "pti enabled", "pti disabled"): pytest.approx(12688 / 12581)}


def test_the_published_spectre_ratios(meltdown):
    rows = published("spectre-published-ratios.csv")
    assert len(rows) == 36
    for row in rows:
        printed = row.pop("no-fix/fix")
        assert f"{1 / cell(meltdown['spectre'], 'ratio', **row)['value']:.2f}" == f"{float(printed):.2f}"
