import json
from statistics import mean

import pytest

from results.formats.problems import InputError
from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    check_facts,
    column,
    described,
    first,
    fixture_text,
    only,
    read_fixture,
    read_text,
    value,
    warned,
)

FILES = ["jmh.json", "jmh-log.txt", "jmh-german.scsv", "jmh-german.txt"]


def test_forks_are_the_repeats():
    rows = read_fixture("jmh.json")
    written = json.loads(fixture_text("jmh.json"))[0]["primaryMetric"]
    assert column(rows, "throughput", word="a b") == pytest.approx(list(map(mean, written["rawData"])))
    assert column(rows, "throughput_mean", word="a b", run=None) == [written["score"]]
    sampled = column(rows, "sample_time")
    assert (len(sampled), mean(sampled)) == (2, pytest.approx(only(column(rows, "sample_time_mean"))))


def test_the_mode_sets_the_metric_and_its_direction():
    rows = read_fixture("jmh.json")
    assert described(rows, "throughput") == ("1/us", "higher")
    assert described(rows, "average_time") == ("us", "lower")
    assert described(rows, "sample_time_p99_9") == ("ms", "lower")
    assert only(column(rows, "average_time_mean", test="demo.Text.tiny")) > 1e-4  # written in s


def test_the_log_agrees_with_the_json_of_its_run():
    exact, printed = map(read_fixture, FILES[:2])
    dims = {"test": "demo.Text.repeat", "threads": "1", "word": "a b"}
    for name in ("throughput", "average_time", "throughput_mean", "average_time_mean"):
        assert column(printed, name, **dims) == pytest.approx(column(exact, name, **dims), abs=0.001)
    assert column(printed, "average_time", test="demo.Text.tiny") == []
    assert warned(printed, "power of ten")


@pytest.mark.parametrize("name", FILES[2:])
def test_decimal_commas_and_profilers(name):
    rows = read_fixture(name)
    assert column(rows, "word") == ["a b", "1,5"]
    assert column(rows, "throughput") == pytest.approx([4.259, 4.517], abs=0.001)
    assert column(rows, "gc_time") == [28, 24]
    assert described(rows, "gc_alloc_rate_norm") == ("B", "lower")
    assert described(rows, "gc_alloc_rate") == ("MiB/s", "none")


@pytest.mark.parametrize("sign", ["±", "?", "Â±", "+-", " "])
def test_older_tables_under_sbt(sign):
    rows = read_text(
        "[info] Benchmark   Mode  Samples  Score  Score error  Units\n"
        f"[info] A.b  sample 50 2.500 {sign} 0.100 us/op\n"
        "[info] A.b:b·p0.99  sample 7.000 us/op\n"
        "[info] A.c  ss 3.000 ms/op\n"
    )
    names = ("sample_time", "sample_time_error", "sample_time_p99", "single_shot_time")
    assert [only(column(rows, name)) for name in names] == [2.5, 0.1, 7, 3]


def test_a_log_without_its_table_says_so():
    with pytest.raises(InputError, match="table that ends a JMH run is missing"):
        read_text(fixture_text("jmh-log.txt")[:3000])


def test_damage():
    check_damage("jmh", *FILES, rounds=80)


@needs_corpus
def test_corpus():
    check_detection("jmh", "jmh-*/*")
    check_facts(
        "jmh-csv/arraycopy_params.csv",
        value(
            "throughput",
            test="net.greypanther.BenchmarkByteArrayCopy.benchmarkArrayManualCopy",
            arraySizeInKb="1",
        ),
        value(
            "throughput",
            test="net.greypanther.BenchmarkShortArrayCopy.benchmarkArrayUnsafeCopy",
            arraySizeInKb="10000",
        ),
    )
    check_facts(
        "jmh-csv/decimal_comma_ojalgo.csv",
        value("throughput", dim="100", lib="ACM"),
        value("throughput", dim="1000", lib="MTJ"),
    )
    sorts = (f"benchmark.SortingBenchmark.benchmark{each}Sort" for each in ("Bubble", "Counting"))
    check_facts("jmh-csv/small.csv", *(value("average_time", test=test) for test in sorts))
    tests = (f"benchmark.SerializerBenchmark.{each}Serialization" for each in ("jackson", "protobuf"))
    check_facts("jmh-json/v1.21_serialization.json", *(value("throughput_mean", test=test) for test in tests))
    check_facts(
        "jmh-json/v1.36_params.json",
        *(value("throughput", first, computeType=each) for each in ("Caffeine", "Guava")),
    )


@pytest.mark.parametrize(
    ("mode", "unit", "metric", "better"),
    [("avgt", "ops/s", "throughput", "higher"), ("thrpt", "us/op", "average_time", "lower")],
)
def test_the_unit_beats_the_mode(mode, unit, metric, better):
    rows = read_text(f"Benchmark Mode Cnt Score Error Units\nShelf.put {mode} 3 36.0 ± 0.9 {unit}\n")
    assert (described(rows, metric)[1], warned(rows, "does not go with the unit")) == (better, [2])
