"""Runs that a table says have failed, and numbers that are no measurement."""

import pytest

from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import read_bundle
from results.formats.options import ReadOptions
from results.formats.output import Understood
from tests.formats.reading import table, tuples, values, warned


def failed(rows):
    return [reason is not None for reason in rows.frame["failed"]]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("exit_code", "0", "139"),
        ("Exit Code", "0.0", "1.0"),
        ("returncode", "0", "-9"),
        ("cmd_exit_status", "0", "SIGSEGV"),
        ("Exitval", "0", "2"),
        ("rc", "0", "1"),
        ("status", "ok", "failed"),
        ("status", "0", "137"),
        ("status", "ok", "SIGBUS"),
        ("Status", "PASS", "Timed out"),
        ("run_status", "no errors", "not ok"),
        ("state", "COMPLETED", "OUT_OF_MEMORY"),
        ("result", "✓", "✗"),
        ("outcome", "success", "did not finish"),
        ("success", "true", "false"),
        ("timed_out", "no", "yes"),
        ("timeout", "False", "True"),
        ("error", "", "connection refused"),
    ],
)
def test_a_row_that_says_so_is_a_failed_run(column, good, bad):
    rows = table(f"test,time_s,{column}\nparse,0.6,{bad}\nemit,8.1,{good}\n")
    assert failed(rows) == [True, False]
    assert tuples(rows) == [("parse", 0.6), ("emit", 8.1)]
    assert warned(rows, "1 row marked as failed").line == 2


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("state", ("cold", "warm")),
        ("status", ("200", "304")),
        ("timeout", ("1", "30")),
        ("failed", ("0", "3")),
        ("error", ("± 0.5", "± 0.1")),
        ("rc", ("5210.5", "4800")),
        ("case", ("ok", "error")),
    ],
)
def test_columns_that_only_look_like_outcomes_mark_nothing(column, cells):
    assert failed(table(f"test,{column},time_s\na,{cells[0]},1.5\nb,{cells[1]},2.5\n")) == [False, False]


def test_the_role_of_the_column_does_not_matter_unless_it_is_ignored():
    text = "test,exit_code,time_s\na,0,1.5\nb,1,2.5\n"
    for option in ("dims=test,exit_code", "metrics=exit_code"):
        assert failed(table(text, option)) == [False, True]
    assert failed(table(text, "ignore=exit_code")) == [False, False]


def test_outcomes_are_read_in_every_layout():
    assert failed(table('[{"test": "a", "ms": 1.5, "ok": true}, {"test": "b", "ms": 2, "ok": false}]')) == [
        False,
        True,
    ]
    assert failed(table("test,old,new,status\na,1,2,ok\nb,3,4,crashed\n")) == [False, False, True, True]
    assert failed(table("test,metric,value,status\na,qps,5,ok\na,p99,2,timeout\n")) == [False, True]


@pytest.mark.parametrize("cell", ["inf", "Infinity", "+Inf", "∞", "1e999", "inf ms"])
def test_an_infinite_time_is_a_failed_run(cell):
    rows = table(f"test,latency,qps\na,{cell},5\nb,2,{cell.split()[0]}\n")
    assert tuples(rows) == [("a", None, 5), ("b", 2, None)]
    assert failed(rows) == [True, False]


def test_a_timeout_that_is_listed_as_missing_is_still_a_failed_run():
    rows = table("test,time_s\na,timeout\nb,todo\nc,2\n", "missing=timeout,todo")
    assert failed(rows) == [True, False, False]


@pytest.mark.parametrize(
    "name", ["time_ms", "latency", "elapsed", "p99", "qps", "throughput", "MB/s", "ns/op"]
)
def test_a_time_or_a_throughput_below_zero_is_missing(name):
    rows = table(f"test,run,{name}\na,1,180\na,2,-1\na,3,181\n")
    assert values(rows, name) == [180, 181]
    assert warned(rows, "below zero").line == 3
    assert not any(failed(rows))


@pytest.mark.parametrize(
    "name",
    ["delta_ms", "qps_change", "Δ time (s)", "clock_offset_us", "time_saved_s", "latency (%)", "score"],
)
def test_a_difference_may_be_below_zero(name):
    assert tuples(table(f"test,{name}\na,-1.5\nb,2.5\n")) == [("a", -1.5), ("b", 2.5)]


def test_a_signed_time_is_kept_where_it_is_said_to_have_no_direction_or_stands_under_diff():
    assert values(table("test,lead_ms\na,-1.5\n", "better=lead_ms=none"), "lead_ms") == [-1.5]
    rows = table("test,old,new,diff\na,-1,2,-3\n", "across=build", "value=time_s", "metrics=old,new,diff")
    assert values(rows, "time_s") == [2, -3]


def test_a_tool_is_held_to_the_same_rules():
    rows = table("BenchmarkA-8 100 -5 ns/op\nBenchmarkB-8 100 7 ns/op\n")
    assert (rows.format, values(rows, rows.metrics[0].name)) == ("go", [7])


WRK = """Running 10s test @ http://localhost/
  2 threads and 10 connections
  10000 requests in 10.00s, 1.00MB read
{}
Requests/sec:   1000.00
"""
YCSB = "[OVERALL], Throughput(ops/sec), 5.0\n[READ], Return=OK, {}\n[READ], Return=ERROR, {}\n"


@pytest.mark.parametrize(
    "log",
    [
        lambda count: WRK.format(f"  Non-2xx or 3xx responses: {count}"),
        lambda count: WRK.format(f"  Socket errors: connect 0, read 0, write 0, timeout {count}"),
        lambda count: YCSB.format(10000 - count, count),
    ],
)
def test_over_one_percent_of_failed_requests_fail_the_run(log):
    few = table(log(100))
    assert not any(failed(few))
    assert warned(few, "100 of 10000")
    assert all(failed(table(log(101))))


def test_an_error_from_redis_fails_the_test_that_it_came_in():
    result = "{}: 50000.00 requests per second, p50=0.100 msec\n".format
    log = result("SET") + "Error from server: WRONGTYPE\n" + result("INCR") + result("GET")
    assert failed(table(log)) == [False, True, False]


@pytest.mark.parametrize(
    "text",
    [
        WRK.format("  Non-2xx or 3xx responses: 4900"),
        "test,failed,ms\na,3,inf\nb,0,2\n",
        "test,ms,ok\na,1,no\nb,2,\n",
    ],
)
def test_failed_runs_survive_an_export(text):
    bundle = read_bundle([("", text.encode())], ReadOptions(), ColumnHints())
    assert failed(table(Understood(bundle).to_csv())) == failed(bundle.files[0].rows) != [False, False]


def test_an_exit_code_beside_the_records_counts_for_them_all():
    assert failed(table('{"exit_code": 1, "results": [{"name": "a", "ms": 1}]}')) == [True]
