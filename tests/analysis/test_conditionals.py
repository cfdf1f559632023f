"""`if` in `derive`, and conditions on texts."""

import pytest

from tests.analysis.reporting import block, cells, mistake, report, table

RUNS = "engine,threads,qps,p99_ms\nbtree,1,10,\nbtree,8,,4\nlsm,1,30,5\nlsm,8,40,6\n"


def derived(expression):
    return f"derive:\n  x: {expression}\nmetrics: x"


@pytest.mark.parametrize(
    ("expression", "expected", "better"),
    [
        ("if(threads > 1, qps / threads, qps)", {"btree1": 10, "lsm1": 30, "lsm8": 5}, "higher"),
        ("if(p99_ms < 6, qps, 0)", {"lsm1": 30, "lsm8": 0}, "higher"),
        ("if(threads == 1, qps, p99_ms)", {"btree1": 10, "btree8": 4, "lsm1": 30, "lsm8": 6}, "none"),
        ('qps * if(engine == "lsm", 2, 1)', {"btree1": 10, "lsm1": 60, "lsm8": 80}, "higher"),
        ("qps * if(engine != 'lsm', 1, -1)", {"btree1": 10, "lsm1": -30, "lsm8": -40}, "none"),
        ("min(" * 17 + "qps, 35, sqrt(threads - 2) * 99" + ")" * 17, {"lsm8": 35}, "none"),
        ("if(qps > 35, 2, if(qps > 20, 1, 0))", {"btree1": 0, "lsm1": 1, "lsm8": 2}, "none"),
    ],
)
def test_if(expression, expected, better):
    computed = table(derived(expression), RUNS)
    found = {"".join(each["dims"].values()): each["value"] for each in cells(computed, "value")}
    assert (found, computed.metrics[0].better) == (expected, better)


def test_a_check_can_compare_a_dimension_with_a_param():
    source = "---\nparams: {slow: btree}\n---\n" + block(
        "check: {fast: engine == slow or qps > 35}; metrics: qps"
    )
    assert [each["flags"] for each in cells(report(source, d=RUNS).tables["t"], "value")] == [
        [],
        ["fast"],
        [],
    ]


def test_a_text_that_only_just_misses_gets_a_warning():
    [warning] = table(derived('if(engine == "btre", 1, qps)'), RUNS).warnings
    assert "`btree`" in warning


def test_a_sum_that_lacks_a_part_matters_only_in_the_branch_that_is_taken():
    data = "db,host,reads,writes\na,h1,1,10\na,h2,2,\nb,h1,3,30\nb,h2,4,40\n"
    found = {
        name: [
            each["value"]
            for each in cells(table(f"reduce: {{over: host, stat: sum}}; {derived(text)}", data), "value")
        ]
        for name, text in {
            "spared": "if(reads < 5, reads, writes)",
            "taken": "if(reads < 5, writes, reads)",
        }.items()
    }
    assert found == {"spared": [3, 70], "taken": [None, 7]}


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("if(qps, 1, 2)", "takes a condition and two numbers"),
        ("if(qps > 1, 2)", "takes a condition and two numbers"),
        ("if(qps > 1, engine, 2)", "`engine` has the value `btree`, which is not a number"),
        ('if(engine < "m", 1, 2)', "not a number"),
        ('if(qps == "m", 1, 2)', "is a text, not a number"),
        ("if(if(qps > 1, 1, 0) > 0, 1, 2)", "derive it as a metric first"),
    ],
)
def test_mistakes(expression, message):
    assert message in mistake(block(derived(expression)), d=RUNS).message
