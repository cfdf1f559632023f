"""What microbenchmark tools state beside their values: a `±`, and the machine."""

import json

import pytest

from tests.formats.tool_output import column, margins, read_fixture, read_text


@pytest.mark.parametrize(
    ("name", "metric", "stated"),
    [
        ("hyperfine-scan.json", "mean", "stddev"),
        ("pytest-benchmark.json", "mean", "stddev"),
        ("gbench-1.9.json", "real_time_mean", "real_time_stddev"),
        ("jmh-german.scsv", "throughput", "throughput_error"),
        ("jmh.json", "throughput_mean", "throughput_error"),
        ("benchmarkdotnet.md", "mean", "stddev"),
    ],
)
def test_a_deviation_or_an_error_is_the_margin(name, metric, stated):
    rows = read_fixture(name)
    assert column(rows, stated)
    assert margins(rows, metric) == column(rows, stated)


def test_margins_of_libtest_and_benchmarkjs():
    assert margins(read_text("test a ... bench: 4,210 ns/iter (+/- 1,096)\n"), "duration") == [1096]
    assert margins(read_text("a x 2,000 ops/sec ±1.50% (90 runs sampled)\n"), "rate") == [30]


def test_a_range_is_a_margin_if_it_is_in_the_unit_of_the_value():
    ranges = ["± 3", "+/- 2%", "4 ms", "± 5 us", "190..210"]
    rows = read_text(
        json.dumps([{"name": each, "unit": "ms", "value": 200, "range": each} for each in ranges])
    )
    assert margins(rows, "duration") == [3, 4, 4]


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("benchmarkdotnet.md", {"cpu": "Example CPU", "os": "Example Linux"}),
        ("gbench-1.9.json", {"num_cpus": "2", "library_build_type": "release"}),
        ("gbench-1.7.txt", {"num_cpus": "2"}),
        ("jmh.json", {"jdk": "17.0.15", "jmh": "1.37"}),
        ("jmh-log.txt", {"jdk": "17.0.15", "jmh": "1.37", "vm": "OpenJDK 64-Bit Server VM"}),
        ("go.txt", {"goos": "linux"}),
    ],
)
def test_facts(name, facts):
    assert facts.items() <= read_fixture(name).facts.items()


def test_the_processor_of_pytest_benchmark():
    machine = {"cpu": {"brand_raw": "Example CPU", "hz_actual": 3}}
    rows = read_text(
        json.dumps({"machine_info": machine, "benchmarks": [{"name": "a", "stats": {"mean": 1}}]})
    )
    assert rows.facts == {"cpu": "Example CPU"}
