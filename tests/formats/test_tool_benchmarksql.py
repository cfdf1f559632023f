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


def test_the_closing_figures_and_not_the_status_line():
    rows = read_fixture("benchmarksql-5.txt")
    assert values(rows, "tpmc", database="postgres", warehouses="10", terminals="8") == [12000.5]
    assert values(rows, "tpm_total") == [26700.25]
    assert unit_and_direction(rows, "tpmc") == ("1/min", "higher")
    assert not rows.warnings


def test_several_runs_and_an_error():
    log = fixture("benchmarksql-5.txt")
    other = log.replace(
        "terminals=8\n", "terminals=16\n10:01:00,000 [Thread-1] ERROR  jTPCCTData : deadlock\n"
    )
    rows = read_text(log + other)
    assert texts(rows, "terminals") == ["8", "16"]
    assert warned(rows, "logged an error")


def test_over_one_percent_of_failed_transactions_fail_the_run():
    error = "10:01:00,000 [Thread-1] ERROR  jTPCCTData : Unexpected SQLException in NEW_ORDER\n"
    end = "Term-00, Measured tpmC (NewOrders) = 45\nTerm-00, Measured tpmTOTAL = 100\n"
    end += "Term-00, Transaction Count = 100\n"
    assert failures(read_text(error + end)) == [None]
    assert failures(read_text(error * 2 + end)) == ["2 of 100 transactions failed"]


def test_version_4_logs_errors_without_a_thread():
    rows = read_fixture("benchmarksql-4.1.txt")
    assert values(rows, "tpmc") == [4500.25]
    assert warned(rows, "logged an error (2 times")


def test_version_6():
    text = fixture("benchmarksql-6.txt")
    rows = read_text(text.rstrip())
    whole = {"operation": None, "database": "postgres", "warehouses": "100"}
    assert [values(rows, name, **whole) for name in ("tpmc", "tpm_total")] == [[1200], [2667]]
    assert values(rows, "latency_p90", operation="PAYMENT") == [0.015]
    assert (values(rows, "tpmc", time="2"), warned(rows, "numbered")) == ([1210], True)
    assert values(read_text(text.replace("runMins=5", "reportIntervalSecs=60")), "tpmc", time="120") == [1210]
    failing = text.replace("1.000 |             0", "1.000 | 2,000")
    assert failures(read_text(failing))[0] == "2000 of 13333 transactions failed"
