import pytest

from tests.formats.facts import (
    failures,
    fixture,
    read_fixture,
    read_text,
    texts,
    values,
)


def test_progress_lines_take_the_parameters_of_the_summary_after_them():
    rows = read_fixture("pgbench-15-sweep.txt")
    assert values(rows, "tps", clients="1") == [1500.213453]
    assert values(rows, "tps", clients="2") == [1441.547579, 1727.104405]
    assert values(rows, "tps", clients="2", time="1")[1] == 1362.9


def test_scripts_name_the_test_and_their_own_figures_are_not_the_total():
    rows = read_fixture("pgbench-15-scripts.txt")
    assert texts(rows, "test") == ["select only@3 + simple update@1"]
    assert values(rows, "latency_avg") == [0.664]
    assert values(rows, "lag_avg", time="1") == [0.103]


def test_only_the_aborted_run_is_marked():
    good = fixture("pgbench-15-timestamps.txt")
    rows = read_text(good + fixture("pgbench-15-aborted.txt") + good)
    assert failures(rows) == [None, "a client aborted", None]


def test_timestamps_become_seconds_from_the_start():
    assert values(read_fixture("pgbench-15-timestamps.txt"), "tps", time="2", reconnect="yes") == [156.4]
    one_line = "progress: 1700000005.1 s, 9.0 tps, lat 1.000 ms stddev 0.100\n"
    assert values(read_text(one_line, interval=5), "tps", time="5") == [9]


def test_a_stall_has_no_latency():
    rows = read_text("progress: 1.0 s, 0.0 tps, lat 0.000 ms stddev 0.000, 0 failed\n")
    assert values(rows, "latency_avg", time="1") == [None]


@pytest.mark.parametrize(("processed", "failed"), [(20, False), (13, True)])
def test_old_summary(processed, failed):
    rows = read_text(
        "transaction type: SELECT only\nnumber of clients: 2\n"
        f"number of transactions actually processed: {processed}/20\nlatency average: 0.000 ms\n"
        "tps = 90.5 (including connections establishing)\ntps = 99.5 (excluding connections establishing)\n"
    )
    assert values(rows, "tps", test="select only") == [99.5]
    assert values(rows, "tps_including_connections") == [90.5]
    assert values(rows, "latency_avg") == [None]
    assert bool(failures(rows)[0]) == failed


def test_over_one_percent_of_failed_transactions_fail_the_run():
    log = (
        "number of transactions actually processed: 9900\nnumber of failed transactions: {} (1.000%)\n"
        "latency average = 8.000 ms (including failures)\ntps = 100.0 (without initial connection time)\n"
    )
    assert failures(read_text(log.format(100))) == [None]
    assert failures(read_text(log.format(101))) == ["101 of 10001 transactions failed"]
