import pytest

from tests.formats.facts import (
    failures,
    fixture,
    read_fixture,
    read_text,
    texts,
    unit_and_direction,
    values,
    warned,
)


def test_a_real_run():
    rows = read_fixture("wrk-4.1.txt")
    assert values(rows, "rps", test="/", threads="1", connections="2") == [1552.23]
    assert (values(rows, "thread_rps"), values(rows, "latency_p99")) == ([1560], [4.67])
    assert (values(rows, "error_responses"), failures(rows)) == ([0], [None])


def test_each_cell_has_its_own_unit():
    rows = read_text(
        fixture("wrk-4.1.txt") + fixture("wrk-4.1-not-found.txt") + fixture("wrk2-uncorrected.txt")
    )
    assert unit_and_direction(rows, "latency_stddev") == ("ms", "lower")
    assert values(rows, "latency_stddev") == pytest.approx([0.92, 0.30909, 14000])
    assert values(rows, "latency_max") == pytest.approx([14.04, 3.71, 66000])
    assert values(rows, "bandwidth")[2] == 0.5


def test_a_run_of_errors_is_marked():
    assert failures(read_fixture("wrk-4.1-not-found.txt")) == ["1848 of 1848 responses were errors"]


def test_wrk2_keeps_uncorrected_latencies_apart():
    rows = read_fixture("wrk2-uncorrected.txt")
    assert (values(rows, "latency_p50"), values(rows, "uncorrected_latency_p50")) == ([20], [105])
    assert (values(rows, "socket_errors"), values(rows, "timeouts"), failures(rows)) == ([3], [40], [None])
    assert warned(rows, "9 of 108000")


def test_hosts_keep_runs_apart_and_credentials_stay_out():
    log = fixture("wrk-4.1.txt")
    rows = read_text(log + log.replace("localhost", "me:p@ss@other"))
    assert texts(rows, "settings") == ["host=localhost:8000", "host=other:8000"]
