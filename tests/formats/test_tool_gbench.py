import pytest

from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    check_facts,
    column,
    count,
    described,
    first,
    fixture_text,
    only,
    read_fixture,
    read_text,
    value,
    warned,
)

FILES = ["gbench-1.9.json", "gbench-1.9-tabular.txt", "gbench-1.7.txt", "gbench-1.7.csv"]
every_form = pytest.mark.parametrize("name", FILES)


@every_form
def test_aggregates_are_not_among_the_repeats(name):
    rows = read_fixture(name)
    times = column(rows, "real_time", test="BM_Fill", size="64")
    assert len(times) == 2
    assert column(rows, "real_time_mean", size="64", run=None) == [pytest.approx(sum(times) / 2, rel=0.01)]
    assert set(column(rows, "test")) == {
        "BM_Fill",
        "BM_rolling_mean/real_time",
        "BM_Brief<int, 2>",
        "BM_Broken",
    }
    assert not [metric for metric in rows.metrics if metric.name.endswith(("cv", "bigo", "rms"))]
    assert not warned(rows, "skipped a line")


@every_form
def test_a_mean_alone_stands_as_one_run(name):
    rows = read_fixture(name)
    assert column(rows, "cpu_time", arg1="8") == column(rows, "cpu_time_mean", arg1="8") != []
    assert warned(rows, "only aggregates")


@every_form
def test_units_counters_and_failures(name):
    rows = read_fixture(name)
    assert 1000 < only(column(rows, "real_time", threads="2")) < 3000  # written in us
    per_item = first(column(rows, "bytes_per_second")) / first(column(rows, "items_per_second"))
    assert per_item == pytest.approx(64, rel=1e-4)
    assert first(column(rows, "per_flush")) * first(column(rows, "flushes")) == pytest.approx(1, rel=1e-4)
    assert set(column(rows, "rows")) == {2500}
    assert set(column(rows, "label")) == {"warm cache"}
    assert column(rows, "failed") == ["no server"]
    assert column(rows, "real_time", test="BM_Broken") == []


def test_the_console_agrees_with_the_json_of_its_run():
    exact, printed = map(read_fixture, FILES[:2])
    for metric in exact.metrics:
        assert column(printed, metric.name) == pytest.approx(column(exact, metric.name), rel=0.01)


def test_an_old_console_and_a_name_that_ends_like_an_aggregate():
    rows = read_text(
        "Benchmark   Time(ns)    CPU(ns) Iterations\n------\n"
        "BM_sum            10         11       1000  2MB/s   1.5k items/s\n"
        "BM_sum_mean       20         21       1000\n"
    )
    assert column(rows, "test") == ["BM_sum", "BM_sum_mean"]
    assert column(rows, "bytes_per_second") + column(rows, "items_per_second") == [2 * 1024**2, 1536]


def test_json_among_other_output():
    rows = read_text("[info] loading\n" + fixture_text(FILES[0]) + "done\n")
    assert rows.frame.equals(read_fixture(FILES[0]).frame)


def test_a_count_per_query_has_no_direction():
    rows = read_text(fixture_text("gbench-1.7.csv").replace('"rows"', '"foundPerQuery"'))
    assert described(rows, "foundPerQuery") == (None, "none")


def test_damage():
    check_damage("gbench", *FILES, rounds=80)


@needs_corpus
def test_corpus():
    check_detection("gbench", "gbench-*/*")
    check_facts(
        "gbench-json/fib_two.json", value("real_time", test="fib_10"), value("cpu_time", test="fib_20")
    )
    for name, dims in [
        ("2018_repetitions_no_run_type", {"test": "NUMA_Memcpy_GPUToHost/manual_time", "arg1": "8"}),
        ("2022_repetitions_bencode", {"test": 'BM_decode_value/"ubuntu"'}),
    ]:
        facts = (
            value("real_time", run="1", **dims),
            value("real_time_median", **dims),
            count("real_time", **dims),
        )
        check_facts(f"gbench-json/{name}.json", *facts)
    for name, dims in [("counters", {"arg1": "0", "arg3": "70"}), ("small", {"arg1": "1"})]:
        check_facts(f"gbench-csv/preamble_{name}.csv", value("real_time", **dims), value("recall", **dims))


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("UserCounters...", "cache misses=120 rows=64 warm"),
        ("cache misses       rows", "         120         64 warm"),
    ],
)
def test_a_counter_whose_name_has_a_space(headings, cells):
    rows = read_text(f"Benchmark  Time  CPU  Iterations {headings}\nBM_Lookup  20 ns  19 ns  350 {cells}\n")
    assert [column(rows, name) for name in ("cache misses", "rows", "label")] == [[120], [64], ["warm"]]
