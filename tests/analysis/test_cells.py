"""The keys that work on cells: from `order` to `drill`."""

import json
import re

import pytest

from reports.analysis.table import Table
from reports.render.table.caption import caption
from reports.render.table.cells_json import table_json
from tests.analysis.reporting import (
    block,
    cell,
    cells,
    csv,
    dataset,
    explained,
    html,
    mistake,
    report,
    table,
    values,
)

THREE = """
test,config,qps,latency
x,A,100,4
x,B,200,2
x,C,50,1
y,A,10,1
y,B,5,2
y,C,40,8
"""


def ratios(keys, data=THREE, **wanted):
    found = cells(table(keys, data), "ratio", **wanted)
    return [(each["of"], each["to"], each["value"]) for each in found]


def text_rows(computed):
    rows = re.findall(r"<tr.*?</tr>", html(computed))
    return [[re.sub("<[^>]*>", "", each) for each in re.findall(r"<t[dh].*?</t[dh]>", row)] for row in rows]


@pytest.mark.parametrize(
    ("name", "written", "order", "expected"),
    [
        ("version", "10.0 9.10 9.9", None, "9.9 9.10 10.0"),
        ("x", "8.0.28 8.0.9 5.7", None, "5.7 8.0.9 8.0.28"),
        ("x", "16 2 0.5", None, "0.5 2 16"),
        ("x", "1ms 2s 256us", None, "256us 1ms 2s"),
        ("x", "b10 b9 a", None, "b10 b9 a"),
        ("x", "b10 b9 a", "natural", "a b9 b10"),
        ("x", "16 2 4", "appearance", "16 2 4"),
        ("x", "16 2 4", "reverse", "16 4 2"),
        ("version", "9.9 9.10", "size", "9.10 9.9"),
        ("x", "a b c", "[c, zzz]", "c a b"),
    ],
)
def test_order(name, written, order, expected):
    data = dataset(csv(f"{name},qps", [(level, 1) for level in written.split()]), dims=name)
    computed = table(f"order: {{{name}: {order}}}" if order else "", data)
    assert [row[0] for row in text_rows(computed)[1:]] == expected.split()


def test_order_sets_the_first_and_the_metrics():
    assert ratios("order: {config: [C], metric: [latency]}; compare: config", test="x", of="A") == [
        ("A", "C", 4),
        ("A", "C", 2),
    ]


@pytest.mark.parametrize(
    "keys", ["order: {config: [Baseline]}", "rename: {baselin: old}", "rename: {config: {baselin: old}}"]
)
def test_a_slip_in_order_or_rename_is_pointed_out(keys):
    [warning] = table(keys, "config,qps\npatched,1\nbaseline,2").warnings
    assert warning.endswith("did you mean `baseline`?")


@pytest.mark.parametrize(
    ("center", "value"), [("geomean", 4), ("median", 2), ("mean", 35 / 3), ("min", 1), ("max", 32)]
)
def test_center(center, value):
    assert values(table(f"center: {center}", "test,run,qps\nx,1,1\nx,2,2\nx,3,32")) == [pytest.approx(value)]


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("base: first", [("B", "A", 2), ("C", "A", 0.5)]),
        ("base: B", [("A", "B", 0.5), ("C", "B", 0.25)]),
        ("base: previous", [("B", "A", 2), ("C", "B", 0.25)]),
        ("base: best", [("A", "B", 0.5), ("B", "B", 1), ("C", "B", 0.25)]),
        ("pairs: {back: [A, C]}", [("A", "C", 2)]),
        ("as: percent", [("B", "A", 2), ("C", "A", 0.5)]),
    ],
)
def test_bases(how, expected):
    assert ratios(f"compare: {{along: config, {how}}}", test="x", metric="qps") == expected


def test_the_best_follows_the_direction_and_is_never_a_failed_run():
    best = "compare: {along: config, base: best}"
    assert {to for _, to, _ in ratios(best, test="x", metric="latency")} == {"C"}
    assert {to for _, to, _ in ratios(f'{best}; check: {{ok: "qps < 200"}}', test="x", metric="qps")} == {"A"}


def test_a_value_named_best():
    assert ratios("compare: {along: config, base: {value: best}}", "config,qps\nx,4\nbest,2") == [
        ("x", "best", 2)
    ]


def test_within_gives_each_group_its_base():
    data = "engine,config,qps\nmy,5.6,10\nmy,8.0,5\npg,11,100\npg,12,300"
    assert ratios("compare: {along: config, within: engine}", data) == [("8.0", "5.6", 0.5), ("12", "11", 3)]


def test_within_files():
    data = dataset({"1.csv": "config,qps\nA,1\nB,2", "2.csv": "config,qps\nC,1\nD,3"})
    assert ratios("compare: {along: config, within: file}; facet: file", data) == [
        ("B", "A", 2),
        ("D", "C", 3),
    ]


def test_along_metric_converts_units():
    data = "test,p50 (us),p99 (ms),read (MB),write (kB)\nx,500,2,1,250"
    keys = "compare: {along: metric, pairs: {tail: [p99, p50], mix: [write, read]}}"
    assert ratios(keys, data) == [("p99", "p50", pytest.approx(4)), ("write", "read", pytest.approx(0.25))]


@pytest.mark.parametrize("how", ["base: first", "as: share"])
def test_unlike_units_are_not_compared(how):
    problem = mistake(block(f"compare: {{along: metric, {how}}}"), d="test,p50 (ms),rss (MB)\nx,1,2")
    assert re.search("is in (ms|MB) and .* in (ms|MB)", problem.message)


def test_shares_of_a_histogram():
    rows = [("A", 1, 60000, 0, 1), ("A", 2, 20000, 0, 0), ("B", 1, 1, 1, 2), ("B", 2, 0, 0, 0)]
    data = dataset(
        csv("config,client,256us,1ms,4ms", rows), dims="config,client", across="bucket", value="count"
    )
    keys = (
        "reduce: {over: client, stat: sum}; compare: {along: bucket, as: share}; show: ratios; color: shade"
    )
    computed = table(keys, data)
    assert values(computed, "share", config="B") == [0.25, 0.25, 0.5]
    assert text_rows(computed)[1] == ["A", "100.0%", "0%", "&lt;0.1%"]
    assert re.findall(r"shade\d", html(computed)) == ["shade5", "shade1", "shade2", "shade2", "shade3"]


def test_shares_of_nothing_or_of_a_negative_part():
    computed = table("compare: {along: config, as: share}", "test,config,score\nx,A,0\nx,B,0\ny,A,-1\ny,B,3")
    found = {(each["value"], each["note"]) for each in cells(computed, "share")}
    assert found == {(None, "the total is zero"), (None, "a part is negative")}


def test_summaries_are_per_metric():
    computed = table("compare: config; summary: [geomean, median, min, max, mean]", THREE)
    assert values(computed, "summary", of="C", metric="qps") == pytest.approx([2**0.5, 2.25, 0.5, 4, 2.25])
    assert cell(computed, "summary", of="C", metric="latency", stat="max")["direction"] == "worse"


def test_summaries_are_per_group():
    keys = 'group: {kind: {by: test, one: x, other: "*"}}; metrics: qps; compare: config; summary: geomean'
    found = cells(table(keys, THREE + "z,A,1,1\nz,B,8,1\nz,C,1,1"), "summary", of="B")
    assert [(each["dims"], each["value"], each["n"]) for each in found] == [
        ({"kind": "one"}, 2, 1),
        ({"kind": "other"}, pytest.approx(2), 2),
    ]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("compare: config", [2, 0.5]),
        ("cols: config", [100, 200, 50]),
        ("compare: config; show: values", [100, 200, 50]),
    ],
)
def test_summaries_side_by_side_cover_the_same_rows(keys, expected):
    computed = table(f"metrics: qps; summary: mean; {keys}", THREE.replace("y,C,40,8\n", ""))
    assert values(computed, "summary", note="1 of 2") == expected
    assert len(text_rows(computed)[-1]) == len(text_rows(computed)[1])


def test_a_config_that_failed_throughout_leaves_the_others_their_summary():
    data = "test,config,qps,errors\nx,A,1,0\nx,B,2,0\nx,C,9,1\ny,A,1,0\ny,B,8,0\ny,C,9,1"
    computed = table('check: {ok: "errors == 0"}; metrics: qps; compare: config; summary: geomean', data)
    assert [(each["value"], each["note"]) for each in cells(computed, "summary")] == [
        (pytest.approx(4), "2 of 2"),
        (None, "0 of 2"),
    ]


def test_a_summary_down_the_compared_dimension():
    computed = table("where: {test: x}; metrics: qps; compare: config; rows: config; summary: max", THREE)
    assert text_rows(computed)[-1] == ["max", "2.00"]


def test_the_default_layout():
    assert text_rows(table("metrics: qps; compare: config", THREE)) == [
        ["", "", "against A"],
        ["testconfig", "A", "B", "C", "B", "C"],
        ["x", "100", "200", "50", "2.00", "0.50"],
        ["y", "10", "5", "40", "0.50", "4.00"],
    ]


def test_layout_changes_no_cell():
    placed = table("compare: config; facet: metric; rows: config; cols: test", THREE)
    assert text_rows(placed)[:2] == [["configtest", "x", "y"], ["A", "100", "10"]]
    assert html(placed).count("<table") == 2
    assert sorted(values(placed, "ratio")) == sorted(values(table("compare: config", THREE), "ratio"))


def test_rename_and_digits_are_for_display():
    keys = "metrics: qps; compare: {along: config, as: percent}; show: ratios; digits: 2"
    computed = table(f"{keys}; rename: {{A: old, test: case, config: {{B: new}}, qps: speed}}", THREE)
    assert text_rows(computed)[:3] == [
        ["", "against old"],
        ["caseconfig", "new", "C"],
        ["x", "+100.00%", "-50.00%"],
    ]
    assert caption(computed).startswith("speed (1/s); higher is better")
    assert cell(computed, "ratio", test="x", of="B", to="A", metric="qps")["value"] == 2


@pytest.mark.parametrize(
    ("color", "tones"),
    [
        ("{band: 0.05}", ["worse3", "better1"]),
        ("{band: 0.01}", ["worse3", "better1", "better1"]),
        ("{range: 0.05}", ["worse2", "better2"]),
        ("none", []),
    ],
)
def test_color(color, tones):
    computed = table(
        f"compare: config; color: {color}",
        dataset("test,A,B\nx,100,50\ny,100,102\nz,100,108", value="qps", across="config"),
    )
    assert re.findall(r"(?:better|worse)\d", html(computed)) == tones


def test_a_constant_dimension_of_each_config_may_be_left_unplaced():
    computed = table("compare: config; rows: test", "test,config,host,qps\nx,A,h1,1\nx,B,h2,2")
    assert computed.warnings == ["`host` changes with `config`: `h1`, `h2`"]


def drilling(keys, costs):
    source = block(f"metrics: qps; compare: config; {keys}") + block(
        "compare: dbms", block_id="cost", source="e"
    )
    return report(source, d=THREE, e=costs)


COSTS = "test,dbms,cpu/o\nx,A,4\nx,B,2\nx,C,12\ny,A,1\ny,B,1\ny,C,1"
DRILL = "drill: {block: cost, on: {config: dbms}}"


def test_drill_gives_the_same_test_and_configs():
    tables = drilling(DRILL, COSTS).tables
    found = explained(tables["t"], tables["cost"], test="x", of="C")
    assert text_rows(found) == [
        ["", "", "against A"],
        ["metricdbms", "A", "C", "C"],
        ["cpu/o", "4", "12", "3.00"],
    ]


def test_drill_defaults_to_the_shared_dimensions():
    tables = drilling("drill: cost", COSTS).tables
    assert values(explained(tables["t"], tables["cost"], test="x", of="C"), "ratio") == [0.5, 3]


def test_drill_without_a_match():
    other_tests = COSTS.replace("\nx", "\np").replace("\ny", "\nq")
    assert "no row of `cost` matches" in drilling("drill: cost", other_tests).errors["t"].message
    assert "other values of `test`" in drilling(DRILL, other_tests).tables["t"].warnings[0]


def test_a_table_outlives_the_one_it_drills_into():
    computed = report(block("drill: other") + block("where: {test: z}", block_id="other"), d=THREE)
    assert (list(computed.errors), computed.tables["t"].warnings) == (
        ["other"],
        ["`drill`: the block `other` failed"],
    )


@pytest.mark.parametrize(("kind", "keys"), [("table", "summary: min; drill: t"), ("chart", "log: y")])
def test_a_stored_table_reads_back_equal(kind, keys):
    computed = table(f"compare: {{along: config, base: best}}; rename: {{A: old}}; {keys}", THREE, kind)
    description, stored_cells = computed.stored()
    back = Table.from_stored(json.loads(json.dumps(description)), stored_cells)
    assert back.cells.equals(computed.cells)
    assert back.cells.schema == computed.cells.schema
    assert back.stored()[0] == description
    assert (table_json(back), html(back)) == (table_json(computed), html(computed))
