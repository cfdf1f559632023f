from tests.formats.facts import failures, fixture, read_fixture, read_text, select, texts, values, warned


def test_phases_and_operations():
    rows = read_fixture("ycsb-0.17.txt")
    assert values(rows, "ops_sec", test="workloadb", phase="load", threads="4", operation="OVERALL") == [500]
    assert values(rows, "latency_p99_9", phase="run", threads="8", operation="READ") == [5000]
    assert texts(rows, "operation") == ["OVERALL", "INSERT", "OVERALL", "READ", "UPDATE", "UPDATE-FAILED"]
    assert "hunter2" not in rows.frame.write_csv()


def test_status_lines_with_a_decimal_comma():
    rows = read_fixture("ycsb-0.17.txt")
    assert values(rows, "ops_sec", time="10", operation="OVERALL") == [900.5]
    assert values(rows, "latency_avg", time="10", operation="READ") == [810.25]


def test_old_status_lines():
    rows = read_text(" 10 sec: 500 operations; 50.5 current ops/sec; [READ AverageLatency(us)=310.5]\n")
    assert values(rows, "latency_avg", time="10", operation="READ") == [310.5]


def test_placeholders_of_idle_operations_are_no_latencies():
    rows = read_fixture("ycsb-0.17.txt")
    assert values(rows, "latency_min", operation="UPDATE") == [None]
    assert not select(rows, time="10", operation="UPDATE")


def test_a_few_errors_warn_and_more_fail_the_run():
    rows = read_fixture("ycsb-0.17.txt")
    assert values(rows, "errors", operation="UPDATE") == [10]
    assert warned(rows, "10 of 20000 operations")
    assert not any(failures(rows))
    rows = read_text(fixture("ycsb-0.17.txt").replace("Return=OK, 19990", "Return=NOT_FOUND, 19990"))
    assert [bool(failed) for failed in failures(rows)] == [False, False, True, True, True, True]


def test_a_histograms_first_bucket_is_no_latency_of_zero():
    rows = read_fixture("ycsb-histogram.txt")
    assert [values(rows, name, operation="READ") for name in ("latency_p95", "latency_p99")] == [
        [None],
        [1000],
    ]
    assert warned(rows, "whole milliseconds")
