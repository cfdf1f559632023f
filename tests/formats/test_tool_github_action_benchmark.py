import json

import pytest

from results.formats.column_hints import ColumnHints
from results.formats.problems import InputError
from results.formats.reader import read
from results.formats.shape import Shape
from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    column,
    described,
    fixture_text,
    read_fixture,
    read_text,
    warned,
)

FILE = "data.js"


def history(**suites):
    """Reads the plain JSON of one entry for each tool. A bench is its name, value, unit and extra."""
    entries = {
        tool: [
            {
                "commit": {"id": "c1"},
                "date": "2026-03-03T03:00:00+01:00",
                "tool": tool,
                "benches": [
                    dict(zip(("name", "value", "unit", "extra"), each, strict=False)) for each in benches
                ],
            }
        ]
        for tool, benches in suites.items()
    }
    return read_text(json.dumps({"entries": entries}))


def series(rows):
    dims = [name for name in rows.dimensions if name not in ("commit", "date", "pkg", "run")]
    return {
        (metric, frozenset((name, row[f"d:{name}"]) for name in dims if row[f"d:{name}"]))
        for row in rows.frame.iter_rows(named=True)
        for metric in rows.metrics
        if row[f"m:{metric.name}"] is not None
    }


def test_the_suites_of_a_commit_are_one_run_and_a_rerun_is_another():
    rows = read_fixture(FILE)
    assert column(rows, "date") == ["2026-03-03T02:00:00Z"] * 3 + ["2026-03-04T02:00:00Z"]
    assert set(column(rows, "commit")) == {"a" * 40}
    assert column(rows, "duration", suite="Rust") == [1520, 1500]
    assert "example.com" not in rows.frame.write_csv()


def test_the_unit_gives_the_direction_unless_the_tool_declares_one():
    rows = read_fixture(FILE)
    assert [described(rows, name) for name in ("duration", "rate", "size")] == [
        ("ns", "lower"),
        ("1/s", "higher"),
        ("MB", "lower"),
    ]
    rows = history(
        customBiggerIsBetter=[("hits", 9, "Percent"), ("up", 2, "h")], customSmallerIsBetter=[("cpu", 5, "%")]
    )
    assert [(each.name, each.better) for each in rows.metrics] == [
        ("%_higher", "higher"),
        ("duration", "higher"),
        ("%_lower", "lower"),
    ]


def test_go_metrics_are_read_once_in_each_of_the_actions_forms():
    old = [("BenchmarkA", 5, "ns/op\t 16 B/op")]
    split = [("BenchmarkA - ns/op", 5, "ns/op"), ("BenchmarkA - B/op", 16, "B/op")]
    for benches in (old, split, old + split):
        rows = history(go=benches * 2)
        assert [column(rows, name, test="A") for name in ("ns/op", "B/op", "run")] == [
            [5, 5],
            [16, 16],
            ["1", "2"],
        ]
    assert column(history(go=[("BenchmarkA (x/y) - B/op", 1, "B/op")]), "pkg", test="A") == ["x/y"]


def test_series_are_those_of_the_tools_own_readers():
    own = read_text("BenchmarkEncode/format=json-8 10 5 ns/op\n")
    assert series(history(go=[("BenchmarkEncode/format=json", 5, "ns/op", "10 times\n8 procs")])) == series(
        own
    )

    first = json.loads(fixture_text("jmh.json"))[0]
    name = f"{first['benchmark']} ( {json.dumps(first.get('params', {}))} )"
    kept = history(jmh=[(name, 1, first["primaryMetric"]["scoreUnit"], f"threads: {first['threads']}")])
    assert series(kept) < series(read_fixture("jmh.json"))

    kept = history(googlecpp=[("BM_Copy/8", 2, "ns/iter", "iterations: 9\ncpu: 1.5e-3 ns\nthreads: 1")])
    own = read_text('{"benchmarks": [{"name": "BM_Copy/8", "real_time": 2, "cpu_time": 0.0015}]}')
    assert series(kept) == series(own)
    assert column(kept, "cpu_time") == [0.0015]

    written = json.loads(fixture_text("pytest-benchmark.json"))["benchmarks"]
    kept = history(pytest=[(each["fullname"], 1, "iter/sec") for each in written])
    assert series(kept) < series(read_fixture("pytest-benchmark.json"))


def custom(*benches):
    return json.dumps([dict(zip(("name", "value", "unit", "extra"), each, strict=False)) for each in benches])


def test_cargo_and_benchmarkjs_continue_their_series():
    own = "".join(f"test {name} ... bench: 1,234 ns/iter (+/- 5)\n" for name in ("a::b  ", "c  d/8", "a::b"))
    kept = history(cargo=[(name, 1, "ns/iter") for name in ("a::b", "c  d/8", "a::b")])
    assert series(kept) == series(read_text(own))
    kept = history(benchmarkjs=[("2 x 2", 1, "ops/sec", "90 samples")])
    assert series(kept) == series(read_text("2 x 2 x 1,234 ops/sec ±0.5% (90 runs sampled)\n"))


@pytest.mark.parametrize("tool", ["customSmallerIsBetter", "customBiggerIsBetter"])
def test_custom_input_continues_its_series_in_the_direction_of_the_import(tool):
    benches = [("a", 1, "ms", "cold"), ("a", "2", "s"), ("a", 3, "req/s"), ("b", 4, "Percent"), ("c", 5, "")]
    kept = history(**{tool: benches})
    own = read(custom(*benches).encode(), hints=ColumnHints().learn(kept))
    assert series(own) == series(kept)
    assert Shape.of(kept).merged(Shape.of(own)).metrics == kept.metrics
    alone = read_text(custom(*benches))
    assert [each.better for each in alone.metrics] == ["lower", "higher", "none", "none"]
    assert (column(alone, "duration"), column(alone, "extra")) == ([1, 2000], ["cold"])


def test_an_import_gives_the_direction_that_earlier_custom_input_lacked():
    own = read_text(custom(("a", 1, "%")))
    kept = read(fixture_text(FILE).replace('"MB"', '"%"').encode(), hints=ColumnHints().learn(own))
    assert described(own, "%")[1] == "none" != described(kept, "%")[1]


@pytest.mark.parametrize("other", [{"value": 2, "unit": "s"}, {"name": "b", "value": 2, "unit": "s", "n": 8}])
def test_an_array_of_another_shape_is_a_table(other):
    assert read_text(json.dumps([{"name": "a", "value": 1, "unit": "s"}, other])).format == "json"


def test_a_name_listed_twice_is_not_pooled_and_a_value_that_is_no_number_is_skipped():
    rows = history(
        cargo=[("a", 1, "ns"), ("a", "2.5", "ns"), ("a", 7, "B"), ("b", None, "ns"), ("c", "slow", "ns")]
    )
    assert column(rows, "test") == ["a", "a #2", "a"]
    assert column(rows, "duration") == [1, 2.5]
    assert warned(rows, "no number for its value (2 times)")
    assert "suite" not in rows.dimensions


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n  }\n}", "", "cut short"),
        ('"id"', '"sha"', "no `commit`"),
        ("1772503200000", "1e30", "milliseconds"),
    ],
)
def test_a_broken_file_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        read_text(fixture_text(FILE).replace(old, new))


def test_damage():
    check_damage("github-action-benchmark", FILE)


@needs_corpus
def test_detection():
    check_detection("github-action-benchmark")
    check_detection("github-action-custom")
