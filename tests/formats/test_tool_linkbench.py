import pytest

from tests.formats.facts import failures, fixture, read_fixture, read_text, unit_and_direction, values


def test_both_phases():
    rows = read_fixture("linkbench.txt")
    assert values(rows, "links_sec", test="load", threads="10", operation="all") == [40000]
    assert values(rows, "rps", test="request", threads="2", operation="all") == [5000]
    assert values(rows, "rps_so_far", test="request", threads="2", time="2.5") == [4000]
    assert values(rows, "latency_avg", test="request", operation="GET_NODE") == [0.35]
    assert not rows.warnings


@pytest.mark.parametrize("decimal", [".", ","])
def test_a_percentile_is_its_buckets_upper_bound(decimal):
    rows = read_text(fixture("linkbench.txt").replace("[0.", f"[0{decimal}").replace(",0.", f",0{decimal}"))
    found = [values(rows, f"latency_p{rank}", operation="GET_NODE") for rank in (50, 95, 99)]
    assert found == [[0.3], [1], [3]]


def test_aborted_threads_fail_their_phase():
    aborted = "ERROR [main]: Benchmark did not complete cleanly: 1/2 request threads aborted.\n"
    rows = read_text(fixture("linkbench.txt") + aborted)
    assert [bool(failed) for failed in failures(rows)] == [False, False, True, True, True]


def test_over_one_percent_of_failed_requests_fail_the_phase():
    error = "ERROR 2024-03-01 10:00:00,000 [Thread-1]: ADD_LINK error Deadlock found\n"
    end = "INFO [main]: REQUEST PHASE COMPLETED. 100 requests done in 2 seconds. Requests/second = 50\n"
    assert failures(read_text(error + end)) == [None]
    assert failures(read_text(error * 2 + end)) == ["2 of 100 requests failed"]


def test_the_forks_load_line_and_microseconds():
    rows = read_fixture("linkbench-fork-load.txt")
    assert [values(rows, name, operation="all") for name in ("links_sec", "elapsed")] == [[40000], [100]]
    assert not rows.warnings
    rows = read_fixture("linkbench-fork-hdr.txt")
    assert values(rows, "latency_p99", operation="GET_NODE") == [480]
    assert unit_and_direction(rows, "latency_avg") == ("us", "lower")
