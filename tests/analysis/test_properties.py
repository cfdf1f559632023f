"""Whatever is asked of whatever data, the answer is a table that renders, or a message.

Set RANDOM_BLOCKS for a longer run.
"""

import json
import os
import random
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reports.analysis.address import select, selection_of
from reports.analysis.stages import drill
from reports.render.table.cells_json import table_json
from results.formats.problems import InputError
from tests.analysis.reporting import csv, dataset, everything_rendered, html, report

LEVELS = {
    "test": ["x", "y*", ""],
    "config": ["A", "B", "C"],
    "version": [f"1.{i}" for i in range(8)],
    "run": "123",
}
NUMBERS = [0, 1, 1, 2, 2.5, 100, 101, -3, 1e-300, 1e300, "NA"]
AXES = ["test", "config", "version", "run", "metric", "file", "kind"]


def random_data(choose):
    names = ["config", *(name for name in ("test", "version", "run") if choose.random() < 0.7)]
    numbers = choose.choice([NUMBERS, NUMBERS[1:7]])
    rows = [
        [*(choose.choice(LEVELS[name]) for name in names), choose.choice(numbers), choose.choice(numbers)]
        for _ in range(choose.choice([1, 4, 30, 120]))
    ]
    return dataset(csv(",".join([*names, "qps", "latency"]), rows), dims=",".join(names)), names


def random_block(choose, kind, names):
    axes = [*names, *names, "metric", choose.choice(AXES)]

    def some(choices):
        return list(dict.fromkeys(choose.choices(choices, k=choose.randint(0, 2))))

    how = choose.choice(
        [
            {},
            {},
            {"as": "share"},
            {"as": "percent", "base": "previous"},
            {"base": "best"},
            {"within": some(axes)},
        ]
    )
    pairs = [
        {"along": "config", "pairs": {"p": ["B", "A"], "same": ["A", "A"]}},
        {"along": "metric", "pairs": {"p": ["qps", "latency"]}},
    ]
    keys = {
        "where": {"config": choose.choice([["A", "B"], {"not": "C"}, {"min": "B"}])},
        "group": {"kind": {"by": choose.choice(names), "one": ["x", "A", "1*"]}},
        "reduce": {
            "over": choose.choice([*names, "repeats"]),
            "stat": choose.choice(["sum", "cv", "p99", ["min", "n"]]),
        },
        "join": "other",
        "derive": {"new": choose.choice(["qps / latency", "1", "qps - qps", "log(qps)"])},
        "check": {"ok": "qps > 1"},
        "metrics": some(["qps", "latency"]),
        "order": {choose.choice(axes): choose.choice(["reverse", "natural", ["C", None]])},
        "center": choose.choice(["median", "mean", "min"]),
        "changes": choose.choice(names),
        "facet": some(axes),
        "rename": {"A": "old", "test": "case", "qps": "speed"},
        "digits": choose.choice([0, 12]),
        "color": choose.choice(["shade", {"range": 0.25}]),
    }
    if kind == "table":
        keys |= {"rows": some(axes), "cols": some(axes)}
        likely = {"show": some(["values", "ratios"]), "drill": "other"}
    else:
        keys |= {"x": some(axes), "series": some(axes), "log": ["x", "y"]}
        likely = choose.choice(
            [{"type": "line"}, {"type": "scatter", "x": "latency", "y": "qps", "pareto": True}]
        )
    block = {key: value for key, value in keys.items() if choose.random() < 0.17}
    block |= likely if choose.random() < 0.6 else {}
    block |= {"summary": some(["geomean", "max", "mean"])} if choose.random() < 0.5 else {}
    compare = choose.choice(pairs) if choose.random() < 0.2 else {"along": choose.choice(axes), **how}
    return block | ({"compare": compare} if choose.random() < 0.7 else {})


def fenced(kind, block_id, keys):
    return f"```{kind}\n{json.dumps({'id': block_id, 'from': 'd', **keys})}\n```\n"


@settings(
    max_examples=int(os.environ.get("RANDOM_BLOCKS", 50)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.integers(0, 2**32))
def test_a_block_gives_a_table_or_a_message(seed):
    choose = random.Random(seed)
    kind = choose.choice(["table", "chart"])
    other = choose.choice(
        [{"reduce": {"over": "repeats", "stat": "mean"}}, {"compare": "config"}, {"compare": "metric"}]
    )
    try:
        data, names = random_data(choose)
        source = fenced(kind, "t", random_block(choose, kind, names)) + fenced("table", "other", other)
        computed = report(source + "{{ t }} {{ t[config=A, metric=qps] }} {{ t[stat=max] }}", d=data)
    except InputError:
        return
    assert ("t" in computed.tables) != ("t" in computed.errors)
    if table := computed.tables.get("t"):
        assert_renders(table, computed.tables.get("other"), choose)


def assert_renders(table, other, choose):
    view = table.for_readers()
    everything_rendered(table)
    everything_rendered(view)
    assert html(view) == re.sub(r"lines [^<>]+? have one key", "several rows have one key", html(table))
    assert html(table).count("data-cell=") == len(table_json(table)["cells"]), (
        "each cell has a place of its own"
    )
    if view.cells.height:
        cell = view.cells.row(choose.randrange(view.cells.height), named=True)
        assert cell["id"] in select(view, selection_of(view, cell).address(view)).cells(view)["id"]
        if table.drill and (why := drill.explanation(table, cell, other)):
            assert html(why.for_readers()).count("data-cell=") == why.cells.height
