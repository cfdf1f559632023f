import pytest

from tests.formats.facts import (
    read_fixture,
    read_text,
    texts,
    values,
)


def result(test, ops):
    return f"{test} : 2.000 micros/op {ops} ops/sec; 5.0 MB/s\n"


def test_warm_ups_and_averages_are_no_repeats():
    rows = read_fixture("db_bench-7.8.txt")
    assert values(rows, "ops_sec", test="readrandom") == [643925, 660033]
    assert values(rows, "read_latency_p99", test="readrandom") == [5.2, 5.06]
    assert values(rows, "write_latency_p99_9", test="fillseq") == [49.09]
    assert [warning.message for warning in rows.warnings] == ["a warm-up run is left out"]


def test_a_histogram_among_the_statistics_is_not_the_benchmarks():
    statistics = "** Level 0 read latency histogram (micros):\nCount: 5 Average: 9.0\nPercentiles: P50: 9\n"
    rows = read_text(result("readrandom", 10) + statistics)
    assert [metric.name for metric in rows.metrics] == ["ops_sec", "mb_sec", "usec_op"]


def test_interval_lines_are_per_thread_and_belong_to_the_next_result():
    rows = read_fixture("db_bench-7.8-intervals.txt")
    assert values(rows, "thread_ops_sec", test="readrandom", thread="1", time="2.001402") == [450645.3]


def test_flags_keep_runs_apart_but_seeds_do_not():
    commands = ["--threads=4 --seed=1", "--threads=4 --seed=2", "--threads 4 --sync", "--threads 4 --sync"]
    rows = read_text("".join(f"$ ./db_bench {each}\n{result('fillseq', 10)}" for each in commands))
    assert texts(rows, "threads") == ["4"] * 4
    assert texts(rows, "settings") == ["default", "default", "sync=true", "sync=true"]
    assert texts(rows, "run") == ["1", "2", "1", "2"]


@pytest.mark.parametrize(
    "script",
    ["db_bench --threads=1\ndb_bench --threads=8\n", "for t in 1 8; do db_bench --threads=$t; done\n"],
)
def test_a_script_states_no_threads(script):
    assert texts(read_text(script + result("fillseq", 10)), "threads") == [None]


def test_a_benchmark_run_again_after_another_is_no_repeat():
    tests = ["readrandom", "compact", "readrandom"]
    rows = read_text("RocksDB: version 6.1\n" + "".join(result(test, 10) for test in tests))
    assert texts(rows, "settings") == ["pass=1", "pass=1", "pass=2"]


def test_the_processor_is_a_fact():
    rows = read_text("CPU: 8 * Example CPU @ 3.00GHz\nfillseq : 2.000 micros/op 10 ops/sec;\n")
    assert rows.facts["cpu"] == "Example CPU @ 3.00GHz"
