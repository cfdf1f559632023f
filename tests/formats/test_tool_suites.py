"""Catch2, pyperf, asv, ClickBench, llama-bench and Bencher's JSON."""

import pytest

from results.formats.problems import InputError
from tests.formats.tool_output import (
    check_damage,
    column,
    described,
    failed_tests,
    fixture_text,
    margins,
    read_fixture,
    read_text,
)

LONG = "a name that is much too long for the first column 20"


@pytest.mark.parametrize(
    ("name", "means", "deviation"),
    [
        ("catch2.txt", [592.984, 72059.3, 933.073, 64.0834], 14.5315),
        ("catch2.xml", [375.458, 332302, 972.437, 62.6996], 16.4791),
    ],
)
def test_catch2(name, means, deviation):
    rows = read_fixture(name)
    assert (column(rows, "duration"), described(rows, "duration")) == (means, ("ns", "lower"))
    assert column(rows, "test") == [
        "fib 10",
        LONG,
        "fib 10",
        "broken",
        "after_a_failed_check/with/a/path/that/is/long",
    ]
    assert column(rows, "case", test="fib 10") == ["Fibonacci", "Again / small"]
    assert (margins(rows, "duration", test="fib 10", case="Fibonacci"), failed_tests(rows)) == (
        [deviation],
        ["broken", None],
    )


def test_catch2_without_analysis():
    assert column(read_fixture("catch2-no-analysis.txt"), "duration") == [654.514, 123905]


def test_catch2_3_with_a_benchmark_that_prints_and_one_that_crashes():
    rows = read_text(
        f"benchmark name  samples  iterations  est run time\n  mean  low mean  high mean\n{'-' * 79}\n"
        "slow  100  1  2.5 m hello\nhello\n  1.5 s  1.4 s  1.6 s\n  36 ms  25 ms  58 ms\n\nlast  100  1  4 ms"
    )
    assert (column(rows, "duration", test="slow"), failed_tests(rows)) == ([1.5e9], ["last"])


def test_pyperf_has_a_process_for_each_run_and_no_warm_ups():
    rows = read_fixture("pyperf.json")
    expected = [1.779462e-06, 1.336154e-06, 2.375471e-06, 1.567215e-06]
    assert column(rows, "duration", test="sort") == pytest.approx(expected, rel=1e-6)
    assert column(rows, "process", test="sort") == [1, 1, 2, 2]
    assert (described(rows, "duration"), rows.facts["cpu"]) == (("s", "lower"), "AMD EPYC")


def test_pyperf_with_one_benchmark_of_memory():
    rows = read_text(
        '{"benchmarks": [{"runs": [{"values": [4096]}]}], "metadata": {"name": "a", "unit": "byte"}}'
    )
    assert (column(rows, "memory", test="a"), described(rows, "memory")) == ([4096], ("B", "lower"))


def test_pyperf_lines_count_once():
    rows = read_fixture("pyperf.txt")
    assert column(rows, "test") == ["sort", "join: short", "broken", "quiet"]
    assert (column(rows, "duration"), failed_tests(rows)) == ([1.76e-6, 1.2, 0.0225], ["broken"])
    assert margins(rows, "duration") == [0.45e-6, 0.03, 0.0002]


def test_pyperf_comparison():
    rows = read_text("a: Mean +- std dev: [old] 4.00 us +- 0.41 us -> [new] 900 ns +- 21 ns: 4.44x faster\n")
    assert (column(rows, "config"), column(rows, "duration")) == (["old", "new"], [4e-6, 9e-7])


def test_asv():
    rows = read_fixture("asv.json")
    cases = rows.frame.drop_nulls("m:duration").select("d:param1", "d:param2").rows()
    assert cases == [("10", "up"), ("1000", "up"), ("1000", "down")]
    assert column(rows, "duration") == pytest.approx([1.783e-6, 17.813e-6, 18.255e-6], rel=1e-4)
    assert (column(rows, "peak_memory"), column(rows, "value")) == ([24670208], [42])
    assert (failed_tests(rows), rows.facts["cpu"], column(rows, "testbed")[0]) == (
        ["b.time_broken"],
        "AMD EPYC",
        "host",
    )


def test_asv_version_1():
    rows = read_fixture("asv-1.json")
    assert (column(rows, "duration"), column(rows, "memory"), margins(rows, "duration")) == (
        [0.25, 0.5],
        [2112],
        [0.1],
    )
    assert (column(rows, "param1"), column(rows, "date")[0]) == (
        ["a", "<function f>"],
        "2017-07-14T02:40:00Z",
    )


def test_asv_list_of_benchmarks_is_no_result():
    with pytest.raises(InputError, match="holds no results"):
        read_text('{"time_a": {"code": "pass", "param_names": [], "timeout": 60.0}}')


def test_clickbench():
    rows = read_fixture("clickbench.json")
    assert (column(rows, "test", system="Pebble"), failed_tests(rows)) == (["Q0", "Q1", "Q2"], ["Q2"])
    assert (column(rows, "cold_time"), column(rows, "hot_time")) == ([0.31, 0.92], [0.11, 0.54])
    assert (column(rows, "load_time"), described(rows, "hot_time")) == ([12.5], ("s", "lower"))


def test_llama_bench_builds_are_told_apart_by_their_number_alone():
    rows = read_fixture("llama-bench.jsonl")
    assert rows.dimensions == ["test", "model", "threads", "build_number", "run"]
    assert column(rows, "tokens_per_second", test="tg128") == [40, 32]
    assert described(rows, "tokens_per_second") == ("1/s", "higher")
    as_array = "[" + ",".join(fixture_text("llama-bench.jsonl").splitlines()) + "]"
    assert read_text(as_array).frame.equals(rows.frame)


def test_llama_bench_csv():
    rows = read_fixture("llama-bench.csv")
    assert column(rows, "tokens_per_second", test="pp512+tg128", n_batch="512") == [125]
    assert rows.facts["cpu"] == "Example CPU"


def test_llama_bench_markdown():
    rows = read_fixture("llama-bench.md")
    assert column(rows, "tokens_per_second", test="tg128 @ d4096", fa="1") == [140.5]
    assert (margins(rows, "tokens_per_second"), failed_tests(rows)) == ([40.12, 1.25], [])
    assert (rows.facts["gpu"], rows.facts["build_number"]) == ("Example GPU", "4100")


def test_llama_bench_that_stops_after_its_header_failed():
    crashed = "| model | size | params | backend | test | t/s |\nAborted\n"
    assert failed_tests(read_text(fixture_text("llama-bench.md") + crashed)) == [None]


def test_bencher():
    rows = read_fixture("bencher.json")
    assert (column(rows, "latency"), margins(rows, "latency"), column(rows, "Instructions")) == (
        [88],
        [2],
        [7100],
    )
    units = [described(rows, name) for name in ("latency", "throughput", "file_size")]
    assert units == [("ns", "lower"), ("1/s", "higher"), ("B", "lower")]
    assert read_text('{"a": {"latency": {"value": 1.5, "unit": "ms"}}}').format != "bencher"


@pytest.mark.parametrize(
    "names",
    [
        "catch2 catch2.txt catch2.xml",
        "pyperf pyperf.json pyperf.txt",
        "asv asv.json asv-1.json",
        "clickbench clickbench.json",
        "llama-bench llama-bench.md llama-bench.csv llama-bench.jsonl",
        "bencher bencher.json",
    ],
)
def test_damage(names):
    check_damage(*names.split(), rounds=10)


@pytest.mark.parametrize("name", ["asv.json", "bencher.json", "criterion-estimates.json"])
def test_json_in_a_code_fence(name):
    assert read_text(f"```json\n{fixture_text(name)}\n```\n").frame.equals(read_fixture(name).frame)


@pytest.mark.parametrize(
    ("name", "metric"), [("criterion-raw.csv", "duration"), ("llama-bench.csv", "tokens_per_second")]
)
def test_columns_in_another_order(name, metric):
    turned = "".join(",".join(line.split(",")[::-1]) + "\n" for line in fixture_text(name).splitlines())
    assert column(read_text(turned), metric) == column(read_fixture(name), metric)


def test_catch2_keeps_a_wrapped_name_whole_when_the_benchmark_prints():
    rows = read_text(
        f"-benchmark name  samples  iterations  estimated\n{'-' * 79}\na name that is much too long for\n"
        "the first column     hello\nhello\n   100  1  2 ms\n  5 us  4 us  6 us\n  1 us  1 us  1 us\n"
    )
    assert column(rows, "test") == ["a name that is much too long for the first column"]


def test_jsonbench_is_read_as_clickbench():
    rows = read_text('{"system": "a", "machine": "m", "tags": [], "dataset_size": 10, "result": [[9, 3, 2]]}')
    assert (column(rows, "cold_time", dataset_size="10"), column(rows, "hot_time")) == ([9], [2])
