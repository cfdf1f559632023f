"""The keys that work on rows: from `where` to `metrics`."""

import statistics

import pytest

from tests.analysis.reporting import block, cell, cells, csv, dataset, mistake, report, table, values

RUNS = """
test,threads,version,host,qps
read-only,1,9.9,a,1
read-write,2,9.10,b,2
scan,16,10.0,,3
"""


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('{test: "read-*"}', [1, 2]),
        ('{test: "sc?n"}', [3]),
        ("{threads: [1, 16]}", [1, 3]),
        ("{threads: {min: 2}}", [2, 3]),
        ("{threads: {min: 2, max: 9}}", [2]),
        ("{version: 9.10}", [2]),
        ("{version: {min: 9.10}}", [2, 3]),
        ("{version: {max: 9.10.1}}", [1, 2]),
        ("{host: {not: a}}", [2, 3]),
        ("{host: null}", [3]),
        ("{host: {not: null}}", [1, 2]),
        ('{test: {in: "read-*", not: "*write"}}', [1]),
        ("{Test: scan, file: results.csv}", [3]),
    ],
)
def test_where(condition, expected):
    assert values(table(f"where: {condition}", RUNS)) == expected


@pytest.mark.parametrize(
    ("levels", "condition", "expected"),
    [
        (["0.25", "0.5", "0.75"], "{min: 0.50}", [2, 3]),
        (["256us", "1ms", "2s"], "{max: 1ms}", [1, 2]),
        (["2025-03-01T23:00:00Z", "2025-03-02T01:00:00Z"], "{max: 2025-03-01}", [1]),
        (["on", "off", "no"], "[on, no]", [1, 3]),
    ],
)
def test_where_on_other_kinds_of_value(levels, condition, expected):
    data = dataset(csv("x,qps", zip(levels, [1, 2, 3], strict=False)), dims="x")
    assert values(table(f"where: {{x: {condition}}}", data)) == expected


@pytest.mark.parametrize("condition", ["[scan, read-onyl]", "{not: read-onyl}"])
def test_a_slip_in_where_is_pointed_out(condition):
    [warning] = table(f"where: {{test: {condition}}}", RUNS).warnings
    assert warning.endswith("did you mean `read-only`?")


def test_group_takes_the_first_match():
    computed = table('group: {kind: {by: test, writes: ["*write"], reads: ["read*"]}}', RUNS)
    assert [(each["dims"]["kind"], each["value"]) for each in cells(computed, "value")] == [
        ("writes", 2),
        ("reads", 1),
        (None, 3),
    ]


SAMPLES = [4, 1, 9, 2]


@pytest.mark.parametrize(
    ("stat", "expected"),
    [
        ("mean", 4),
        ("median", 3),
        ("geomean", statistics.geometric_mean(SAMPLES)),
        ("sum", 16),
        ("min", 1),
        ("max", 9),
        ("p99", 8.85),
        ("stdev", statistics.stdev(SAMPLES)),
        ("pstdev", statistics.pstdev(SAMPLES)),
        ("cv", statistics.stdev(SAMPLES) / 4),
        ("n", 4),
    ],
)
@pytest.mark.parametrize(("column", "over"), [("threads", "threads"), ("run", "repeats")])
def test_reduce(column, over, stat, expected):
    data = csv(f"test,{column},qps", [("x", place + 1, qps) for place, qps in enumerate([*SAMPLES, "NA"])])
    found = cell(table(f"reduce: {{over: {over}, stat: {stat}, partial: true}}", data), "value")
    assert (found["dims"], found["value"], found["n"]) == ({"test": "x"}, pytest.approx(expected), 1)


@pytest.mark.parametrize(
    "written",
    ["{over: repeats, stat: [min, max]}", "[{over: repeats, stat: min}, {over: repeats, stat: max}]"],
)
def test_several_stats_give_several_metrics(written):
    computed = table(f"reduce: {written}", "test,run,qps\nx,1,5\nx,2,7")
    assert {each["metric"]: each["value"] for each in cells(computed, "value")} == {
        "qps.min": 5,
        "qps.max": 7,
    }


@pytest.mark.parametrize(
    "files",
    [
        "host,run,qps\na,1,1\nb,1,2\na,2,10\nb,2,20",
        "host,qps\na,1\nb,2\na,10\nb,20",
        {"1.csv": "host,qps\na,1\nb,2", "2.csv": "host,qps\na,10\nb,20"},
        {"a.csv": "host,qps\na,1\na,10", "b.csv": "host,qps\nb,2\nb,20"},
    ],
)
def test_two_runs_are_never_summed_into_one(files):
    found = cell(table("reduce: {over: host, stat: sum}; center: max", dataset(files)), "value")
    assert (found["value"], found["n"]) == (30, 2)


def test_repeats_that_cannot_be_paired_are_refused():
    problem = mistake(block("reduce: {over: host, stat: sum}"), d="host,qps\na,1\nb,2\na,10")
    assert "more repeats than others" in problem.message


def test_a_failed_sample_marks_what_is_joined_to_it():
    source = block('check: {quiet: "cpu < 30"}', block_id="cpu", source="e") + block(
        "join: cpu; metrics: qps"
    )
    computed = report(source, d="test,qps\nx,1\ny,2", e="test,cpu\nx,20\ny,40").tables["t"]
    assert [each["flags"] for each in cells(computed, "value")] == [[], ["quiet"]]


def joined(keys, other, own="test,run,qps\nx,1,10\nx,2,20\ny,1,40"):
    source = block("hidden: true", block_id="other", source="e") + block(f"join: other; {keys}")
    return report(source, d=own, e=other)


def test_join_matches_repeats():
    keys = "derive: {cost: cpu / qps}; metrics: cost; rows: [test, run]"
    computed = joined(keys, "test,run,cpu\ny,1,120\nx,2,40\nx,1,10").tables["t"]
    assert (values(computed), computed.warnings) == ([1, 2, 3], [])


def test_join_says_what_it_stretched_or_missed():
    own = "test,run,qps\nx,1,10\nx,2,20\ny,1,40\nz,1,5"
    assert joined("", "test,cpu\nx,5\nz,6", own).tables["t"].warnings == [
        "`join`: 1 of 4 rows have no match in `other`",
        "`join`: one row of `other` stands for several repeats, so they count as one run in what is computed "
        "from it; a `run` column in both would pair them",
    ]


@pytest.mark.parametrize(
    ("other", "verdict", "n"),
    [
        ("build,cpu\nA,10\nB,12", "single-run", 1),
        ("build,cpu\nA,10\nB,10", "equivalent", 4),
        ("cpu\n10", "equivalent", 4),
        ("build,host,cpu\nA,p,10\nA,q,13\nB,p,14\nB,q,11", "inconclusive", 2),
    ],
)
def test_repeats_that_share_a_joined_row_are_one_run_unless_both_sides_share_it(other, verdict, n):
    rows = (f"{b},{host},{run},{100 + run / 10}" for b in "AB" for run, host in enumerate("ppqq"))
    own = "\n".join(["build,host,run,qps", *rows])
    keys = "derive: {cost: cpu / qps}; metrics: [cost, qps]; compare: build; repeats: [host]"
    found = cells(joined(keys, other, own).tables["t"], "ratio")
    assert [(each["verdict"], each["n"]) for each in found] == [(verdict, n), ("equivalent", 4)]


def test_a_joined_metric_can_always_be_named_with_its_block():
    keys = "derive: {a: other.qps / qps, b: other.cpu}; metrics: [a, b]"
    assert values(joined(keys, "test,qps,cpu\ny,80,7").tables["t"]) == [2, 7]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("test,device,cpu\nx,a,1\nx,b,2", "several rows of `other` match test=x: they differ in `device`"),
        ("test,device,cpu,iops\nx,a,1,NA\nx,b,NA,2", "they differ in `device`"),
        ("test,cpu\nx,1\nx,2", "they are repeats"),
        ("test,cpu\nz,1", "no row of `other` matches on `test`"),
    ],
)
def test_join_refuses_several_matches_or_none(other, message):
    assert message in joined("", other).errors["t"].message


NUMBERS = "test,threads,qps,latency,cpu/s\nx,4,100,2,50"


@pytest.mark.parametrize(
    ("expression", "value", "better"),
    [
        ("qps / threads", 25, "higher"),
        ("`cpu/s` / qps", 0.5, "lower"),
        ("1000 / latency", 500, "higher"),
        ("latency * -2", -4, "higher"),
        ("qps * latency", 200, "none"),
        ("qps - 10 - 2 * 3", 84, "higher"),
        ("-latency ^ 2", -4, "none"),
        ("2 ** 3 ** 2", 512, "none"),
        (
            "max(qps, 1e3) + min(latency, 1) + sqrt(abs(-4)) + log2(8) + log10(qps) + log(exp(1))",
            1009,
            "none",
        ),
    ],
)
def test_derive(expression, value, better):
    computed = table(f'derive: {{new: "{expression}"}}; metrics: new', NUMBERS)
    assert (values(computed), computed.metrics[0].better) == ([pytest.approx(value)], better)


def test_derive_takes_a_unit_and_a_direction_and_builds_on_itself():
    computed = table("derive: {a: qps * 2, b: {expr: a + 1, unit: ms, better: lower}}; metrics: b", NUMBERS)
    assert (values(computed), computed.metrics[0].unit, computed.metrics[0].better) == ([201], "ms", "lower")


@pytest.mark.parametrize(
    "expression", ["qps / 0", "log(0 * qps)", "sqrt(-qps)", "min(qps, 1 / 0)", "qps ^ 999"]
)
def test_what_has_no_value_is_missing(expression):
    computed = table(f'derive: {{new: "{expression}"}}', NUMBERS)
    assert cells(computed, "value", metric="new") == []
    assert "`new`" in computed.warnings[0]


@pytest.mark.parametrize(
    ("condition", "flags"),
    [
        ("qps >= 100 and not latency > 2", []),
        ("qps < 100 or threads != 4", ["ok"]),
        ("qps / 0 >= 1", ["ok"]),
        ("not (qps / 0 >= 1)", ["ok"]),
    ],
)
def test_check(condition, flags):
    assert cell(table(f'check: {{ok: "{condition}"}}; metrics: qps', NUMBERS), "value")["flags"] == flags


def test_one_failed_repeat_marks_the_cell():
    assert cell(table('check: {ok: "qps > 99"}', "test,run,qps\nx,1,100\nx,2,99"), "value")["flags"] == ["ok"]


def test_metrics_chooses_and_orders():
    assert values(table("metrics: [latency, QPS]", NUMBERS)) == [2, 100]


def test_use_inherits_and_merges():
    source = block("where: {threads: {min: 2}}; derive: {twice: 2 * qps}; metrics: twice; title: Parent")
    child = report(source + "```table\nuse: t\nwhere: {host: b}\n```", d=RUNS).tables["table-2"]
    assert (values(child), child.title) == ([4], "")


TEMPLATE = """
---
title: Results at $threads threads
params: {threads: 1, tests: [read-only, scan], scale: 10}
---
{{ scale }} times: {{ t[threads=$threads] }}

```table
id: t
from: d
where: {threads: $threads, test: $tests}
derive: {scaled: qps * scale}
metrics: scaled
```
"""


def test_params_make_a_template():
    assert report(TEMPLATE, d=RUNS).numbers == ["10", "10"]
    given = report(TEMPLATE, params={"threads": "2", "tests": "read-write, scan", "scale": "3"}, d=RUNS)
    assert (given.document.title, given.numbers) == ("Results at 2 threads", ["3", "6"])


def test_blocks_that_filter_one_dataset_each_get_their_own_rows():
    data = "test,host,qps\na,x,1\nb,,2\nc,y,3\nd,x,4\n"
    wanted = {"x": [1, 4], "null": [2], "{not: x}": [2, 3], "[y, null]": [2, 3], "x, test: d": [4]}
    text = "".join(block(f"where: {{host: {each}}}", block_id=f"t{n}") for n, each in enumerate(wanted))
    assert [values(each) for each in report(text, d=data).tables.values()] == list(wanted.values())
