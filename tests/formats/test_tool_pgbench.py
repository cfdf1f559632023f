import pytest

from results.formats.problems import InputError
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


def test_progress_lines_take_the_parameters_of_the_summary_after_them():
    rows = read_fixture("pgbench-15-sweep.txt")
    assert values(rows, "tps", clients="1") == [1500.213453]
    assert values(rows, "tps", clients="2") == [1441.547579, 1727.104405]
    assert values(rows, "tps", clients="2", time="1")[1] == 1362.9


def test_scripts_name_the_test_and_their_own_figures_are_not_the_total():
    rows = read_fixture("pgbench-15-scripts.txt")
    assert set(texts(rows, "test")) == {"select only@3 + simple update@1"}
    assert list(filter(None, values(rows, "latency_avg"))) == [0.664]
    assert values(rows, "script_tps", script="simple update", statement=None) == [40.776054]
    select = "SELECT abalance FROM pgbench_accounts WHERE aid = :aid;"
    assert values(rows, "statement_latency", statement=select) == [0.43, 0.187]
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


def test_old_statements_and_one_that_comes_twice():
    rows = read_text(
        "tps = 99.5 (excluding connections establishing)\nstatement latencies in milliseconds:\n"
        "\t0.004386\t\\set n 1\n\t0.300000\t1 + 1;\n\t0.500000\t1 + 1;"
    )
    assert texts(rows, "statement") == [None, "1 + 1;", "1 + 1; (2)"]
    assert values(rows, "statement_latency") == [None, 0.3, 0.5]


def test_a_run_that_ended_early_has_failed_though_only_stderr_says_so():
    rows = read_fixture("pgbench-aborted-stdout.txt")
    assert failures(rows) == ["it ended after 3.02 s of 60"]
    assert unit_and_direction(rows, "initial_connection_time") == ("ms", "none")
    slow_to_connect = fixture("pgbench-aborted-stdout.txt").replace("20.000 ms", "57000.000 ms")
    assert failures(read_text(slow_to_connect)) == [None]


@pytest.mark.parametrize("option", ["-R ", "-nR", "--rate="])
def test_an_echoed_command_gives_the_rate(option):
    rows = read_text(fixture("pgbench-rates.txt").replace("-R ", option))
    assert (texts(rows, "rate"), rows.warnings) == (["200", "2000"], [])


def test_a_log_of_transactions_gives_percentiles_and_its_stalls():
    ends = [(0, 500000), (0, 900000), (2, 600000), (3, 500000)]
    log = "".join(f"0 {n} {n}000 0 {1700000000 + s} {us}\n" for n, (s, us) in enumerate(ends, 1))
    rows = read_text(log + "0 5 5000 0 1700000003 6")
    assert [values(rows, "logged_tps", time=time) for time in "1234"] == [[2], [0], [1], []]
    assert values(rows, "logged_tps") == pytest.approx([4 / 3.001])
    assert (values(rows, "latency_avg"), values(rows, "latency_p99")) == ([2.5], [4])
    assert warned(rows, "cut short")
    assert failures(read_fixture("pgbench-log-15-failures.txt")) == ["6 of 18 transactions failed"]
    with pytest.raises(InputError, match="line 5: another run"):
        read_text(log + log)


def test_logs_of_intervals_add_up_and_the_first_interval_is_partial():
    rows = read_text((fixture("pgbench-log-15-intervals.txt") * 2).rstrip())
    assert [values(rows, "logged_tps", time=time) for time in "12"] == [[None], [2 * 2060]]
    assert values(rows, "logged_tps") == pytest.approx([2 * (2060 + 1507 + 1468) / 3])
    assert values(rows, "latency_max") == [23.249]
