import pytest

from results.formats.problems import NoResultsError
from tests.formats.facts import (
    fixture,
    read_fixture,
    read_text,
    select,
    texts,
    unit_and_direction,
    values,
    warned,
)


def test_oltp_summary_and_intervals_share_names_and_dimensions():
    rows = read_fixture("sysbench-1.0-oltp.txt")
    assert rows.dimensions == ["threads", "time"]
    assert values(rows, "tps", threads="2") == [571.45]
    assert values(rows, "latency_p99") == [3.55]
    assert values(rows, "tps", threads="2", time="2") == [1088.36]
    assert values(rows, "latency_p99", time="2") == [3.62]
    assert rows.frame.height == 4
    assert not rows.warnings


@pytest.mark.parametrize(
    ("name", "metric", "summary", "sample"),
    [
        ("cpu", "eps", 2972.78, 3008.35),
        ("memory", "bandwidth", 4651.93, 4356.1),
        ("fileio", "read_bandwidth", 386.58, 364.74),
    ],
)
def test_built_in_tests(name, metric, summary, sample):
    rows = read_fixture(f"sysbench-1.0-{name}.txt")
    assert values(rows, metric, test=name) == [summary]
    assert values(rows, metric, test=name, time="1") == [sample]


def test_old_qps_counts_other_queries_as_the_new_one_does():
    rows = read_fixture("sysbench-0.5-oltp.txt")
    assert values(rows, "qps") == [2000]
    assert values(rows, "read_write_qps") == [1800]
    assert values(rows, "read_write_qps", time="10") == [3600]


def test_a_stall_has_no_latency():
    rows = read_fixture("sysbench-0.5-oltp.txt")
    assert values(rows, "tps", time="20") == [0]
    assert values(rows, "latency_p99", time="20") == [None]


def test_fileio_is_comparable_from_0_4_to_1_1():
    dims = {"test": "fileio", "threads": "4", "block_size": "16KiB", "mode": "random r/w"}
    old, new = read_fixture("sysbench-0.4-fileio.txt"), read_fixture("sysbench-1.1-fileio.txt")
    for metric, expected in [("iops", [40, 1600]), ("bandwidth", [0.625, 25]), ("latency_p95", [80, 3.3])]:
        assert values(old, metric, **dims) + values(new, metric, **dims) == pytest.approx(expected)
        assert unit_and_direction(old, metric) == unit_and_direction(new, metric)


def test_a_test_that_prints_no_rate_gets_events_over_time():
    text = fixture("sysbench-1.0-cpu.txt").replace("events per second:  2972.78", "")
    assert values(read_text(text), "eps") == pytest.approx([5949 / 2.0005])


def test_a_checkpoint_is_no_repeat_and_a_disabled_percentile_no_metric():
    rows = read_fixture("sysbench-1.0-checkpoints.txt")
    assert values(rows, "tps", rate="100") == [96.24]
    assert warned(rows, "checkpoint")
    assert not [metric for metric in rows.metrics if metric.name.startswith("latency_p")]


def test_echoed_commands_name_the_test():
    log = fixture("sysbench-1.0-oltp.txt")
    first = "$ sysbench oltp_insert --tables=2 prepare\n$ sysbench --threads=2 \\\n  oltp_read_write run\n"
    rows = read_text(f"{first}{log}+ /usr/bin/sysbench /opt/lua/mine.lua --threads=2 run\n{log}")
    assert texts(rows, "test") == ["oltp_read_write", "mine"]


def test_a_pasted_script_names_no_test():
    script = "sysbench oltp_insert --threads=2 run\nsysbench oltp_delete --threads=2 run\n"
    assert texts(read_text(script + fixture("sysbench-1.0-oltp.txt")), "test") == [None]


def test_like_runs_are_repeats_but_another_query_mix_is_not():
    log = fixture("sysbench-1.0-oltp.txt")
    rows = read_text(log + log)
    assert (rows.repeat, texts(rows, "run")) == ("run", ["1", "2"])
    assert warned(rows, "taken as repeats")
    rows = read_text(log + log.replace(" 8574", " 0"))
    assert texts(rows, "settings") == ["reads/writes=14/4", "reads/writes=14/0"]


def test_grepped_lines():
    lines = [f"Number of threads: {n}\n    transactions: 100 ({n}0.00 per sec.)\n" for n in (1, 2)]
    assert values(read_text("".join(lines)), "tps", threads="2") == [20]


def test_a_fatal_error_marks_the_samples():
    log = fixture("sysbench-1.0-oltp.txt").partition("[ 3s ]")[0] + "FATAL: lost connection\n"
    rows = read_text(log)
    assert select(rows, time="1")[0]["failed"]
    assert warned(rows, "no summary")


def test_a_run_that_never_started_says_why():
    with pytest.raises(NoResultsError, match="fatal"):
        read_text("Running the test with following options:\nNumber of threads: 2\nFATAL: no server\n")


def test_a_damaged_number_is_missing_and_reported():
    rows = read_text(fixture("sysbench-1.0-oltp.txt").replace("571.45", "571,45"))
    assert values(rows, "tps") == [None]
    assert warned(rows, "571,45")


@pytest.mark.parametrize("end", ["0.00", "100000.00"])
def test_an_end_of_the_scale_is_no_percentile(end):
    rows = read_text(fixture("sysbench-zero-p95.txt").replace(" 0.00\n", f" {end}\n"))
    assert (values(rows, "latency_p95"), values(rows, "latency_avg")) == ([None], [4])
    assert warned(rows, "taken as missing")


def test_a_wrapped_counter_is_missing():
    rows = read_fixture("sysbench-wrapped-counter.txt")
    assert [values(rows, "tps", time=time) for time in ("200", "400")] == [[2001], [None]]
    assert [warning.line for warning in rows.warnings] == [9]


def test_a_histogram_has_a_row_for_each_bucket():
    buckets = " 0.270 |****** 843\n 12.080 |    4\nCPU speed:"
    rows = read_text(fixture("sysbench-1.0-cpu.txt").replace("CPU speed:", buckets))
    assert (texts(rows, "latency_ms"), values(rows, "count")) == ([None, "0.270", "12.080"], [None, 843, 4])
