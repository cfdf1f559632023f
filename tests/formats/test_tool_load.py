"""JMeter, k6, Locust, ab, memtier and iperf3."""

import json
from pathlib import Path

import pytest

from benchsite.cli import main
from results.formats.problems import InputError
from tests.formats.facts import read_text, unit_and_direction, warned
from tests.formats.tool_output import column

FIXTURES = Path(__file__).parent / "fixtures" / "load"
REPORT = """---
data: {runs: {files: [old, new]}}
---
```table
from: runs
compare: {along: file, pairs: {change: [new, old]}}
```
"""


def text(name):
    return (FIXTURES / name).read_text(encoding="utf-8")


def load(name):
    return read_text(text(name))


def failures(rows):
    return set(column(rows, "failed"))


@pytest.mark.parametrize(
    ("name", "dims", "expected"),
    [
        ("jmeter-old.csv", {"test": "search"}, {"rps": 10.01, "latency_p50": 35, "latency_p90": 70}),
        (
            "jmeter-summary-de.csv",
            {"test": "search"},
            {"rps": 0.5, "latency_stddev": 18.25, "error_rate": 0.5},
        ),
        ("jmeter-statistics.json", {}, {"total_rps": 20.01, "total_latency_p95": 140}),
        ("jmeter-console.txt", {"time": None}, {"rps": 20.5, "latency_avg": 58, "requests": 1230}),
        ("jmeter-console.txt", {"time": "40"}, {"rps": 20, "latency_max": 210}),
        ("jmeter-samples.jtl", {"test": "search"}, {"rps": 4 / 0.746, "latency_avg": 66, "latency_p50": 61}),
        ("jmeter-samples.xml", {"test": "search"}, {"rps": 4, "latency_avg": 72, "received": 20}),
        ("k6-old.json", {}, {"rps": 100, "error_rate": 0, "latency_p95": 41.3}),
        (
            "k6-0.x.txt",
            {},
            {"latency_min": 0.95, "latency_p95": 1250, "latency_max": 62000, "error_rate": 0.1},
        ),
        ("k6-0.x.txt", {"test": "name:login"}, {"tagged_latency_avg": 80}),
        ("k6-1.x.txt", {}, {"latency_avg": 21.5, "requests": 3000, "checks_passed": 90}),
        ("k6-handle-summary.json", {}, {"error_rate": 0.5, "login_p99_9": 310}),
        ("k6-machine-readable.json", {}, {"rps": 100, "error_rate": 0.5, "latency_p95": 41.3}),
        ("locust-2.49_stats.csv", {"test": "POST /items"}, {"latency_p50": 12, "latency_p100": 32}),
        ("locust-2.49-console.txt", {"test": "GET /items"}, {"rps": 22.46, "latency_p95": 21}),
        ("locust-2.49_stats_history.csv", {"time": None}, {"rps": 66, "requests": 264}),
        ("locust-2.49_stats_history.csv", {"time": "4"}, {"rps": 50, "users": 2}),
        ("locust-2.49.json", {"test": "GET /items"}, {"latency_avg": 484.342436 / 46, "latency_p50": 9}),
        (
            "ab.txt",
            {"test": "/items", "connections": "20"},
            {"rps": 2000, "latency_avg": 10, "latency_p99": 21},
        ),
        ("ab-2.3-dynamic.txt", {}, {"error_rate": 0, "latency_stddev": 2.1, "latency_max": 9}),
        ("ab-2.3-samples.tsv", {}, {"requests": 5, "latency_max": 3}),
        ("memtier.txt", {"test": "Gets", "clients": "25"}, {"ops_sec": 81115.2, "latency_p99_9": 5.087}),
        ("memtier-2.1-errors.txt", {"test": "Gets #2"}, {"ops_sec": 1876.17}),
        ("memtier-2.1-runs.json", {"test": "Sets"}, {"ops_sec": 1052.11, "latency_p99": 3.695}),
        ("iperf3-3.12-parallel.txt", {"streams": "2", "time": None}, {"bandwidth": 200, "retransmits": 2}),
        ("iperf3-3.12-reverse.txt", {"direction": "reverse", "time": "1"}, {"bandwidth": 50.2}),
        ("iperf3-3.12-udp.txt", {"protocol": "udp", "time": None}, {"jitter": 0.007, "loss": 0}),
        ("iperf3-3.12-udp-bidir.json", {"direction": "reverse", "time": None}, {"bandwidth": 1.179446}),
        ("redis-quotes.csv", {"test": 'eval return redis.call("get","cart") 0'}, {"rps": 50000}),
    ],
)
def test_each_form_gives_its_figures(name, dims, expected):
    rows = load(name)
    for metric, value in expected.items():
        assert column(rows, metric, **dims) == [pytest.approx(value)], metric


@pytest.mark.parametrize(
    ("name", "reasons"),
    [
        ("jmeter-summary-de.csv", {"150 of 600 requests failed", "153 of 1200 requests failed"}),
        ("jmeter-console.txt", set()),
        ("k6-1.x.txt", {"300 of 3000 requests failed"}),
        ("locust-2.49-console.txt", {"88 of 88 requests failed", "88 of 264 requests failed"}),
        ("ab-2.3-not-found.txt", {"50 of 50 requests failed"}),
        ("ab-2.3-dynamic.txt", set()),
        ("memtier-2.1-errors.txt", {"14 of 40 operations failed"}),
        ("wrk-all-timeouts.txt", {"12 of 12 responses timed out"}),
    ],
)
def test_errors_mark_what_they_belong_to(name, reasons):
    assert failures(load(name)) == reasons


def check(folder, old, new):
    for name, content in {"old": old, "new": new, "report.md": REPORT}.items():
        (folder / name).write_text(content, encoding="utf-8")
    return main(["check", str(folder / "report.md")])


def test_the_gate_judges_reports(tmp_path):
    assert check(tmp_path, text("jmeter-old.csv"), text("jmeter-new.csv")) == 1
    assert check(tmp_path, text("k6-old.json"), text("k6-new.json")) == 0


def test_the_gate_judges_sample_logs(tmp_path):
    old = text("jmeter-samples.jtl")
    rerun = old.replace("17676", "17677").replace("Shoppers", "Buyers")
    assert check(tmp_path, old, rerun) == 0
    assert check(tmp_path, old, rerun.replace(",search,", "0,search,")) == 1


def test_a_sample_log_keeps_each_elapsed_time():
    rows = load("jmeter-samples.jtl")
    assert (column(rows, "elapsed", test="checkout"), rows.dimensions) == ([143, 139], ["test", "request"])
    assert unit_and_direction(rows, "elapsed") == ("ms", "lower")


def test_sample_logs_without_a_header_or_with_dates():
    header, _, samples = text("jmeter-samples.jtl").partition("\n")
    dated = header + "\n" + samples.replace("1767600000", "2026/01/05 08:00:00.")
    for each in (samples, dated):
        assert column(read_text(each), "total_rps") == [pytest.approx(6 / 0.746)]


def test_a_damaged_sample_is_an_error_with_its_line():
    log = text("jmeter-samples.jtl").replace("true,,", 'true,"two\nlines",', 1).replace(",143,", ",1x3,")
    with pytest.raises(InputError, match=r"line 5.*`1x3`"):
        read_text(log)


def test_a_pause_between_runs_gives_no_rate():
    log = text("jmeter-samples.jtl")
    rows = read_text(log + log.replace("17676", "17677"))
    assert warned(rows, "runs share a file")
    assert "rps" not in [metric.name for metric in rows.metrics]


def test_a_transaction_is_not_counted_beside_its_steps():
    step = "1767600000000,700,visit,200,Number of samples in transaction : 6,A 1-1,,true,,9,9,2,2,0,0,0\n"
    assert column(read_text(text("jmeter-samples.jtl") + step), "total_requests") == [6]


@pytest.mark.parametrize(
    ("name", "end", "reason"),
    [
        ("jmeter-samples.jtl", "1767600000685,6", "middle of a line"),
        ("jmeter-console.txt", "(0.00%)\n", "before the end"),
        ("locust-2.49-console.txt", "Shutting", "before the end"),
    ],
)
def test_a_log_that_stops_early_is_a_failed_run(name, end, reason):
    rows = read_text("".join(text(name).partition(end)[:2]))
    assert all(reason in each for each in rows.frame["failed"])


def test_a_csv_that_stops_in_a_number_loses_it():
    report = text("jmeter-old.csv")
    assert column(read_text(report[:-1]), "sent") == [1.9, 3.2]
    assert column(read_text(report[:-4]), "sent") == [1.9]


def test_totals_stay_apart_and_unset_latencies_out():
    assert column(load("memtier.txt"), "ops_sec") == [8120.44, 81115.2]
    for name, start in (("memtier-2.1-runs.json", "total_latency"), ("wrk-all-timeouts.txt", "latency")):
        assert not [metric for metric in load(name).metrics if metric.name.startswith(start)]


def test_a_trend_of_unknown_direction_is_not_passed_over():
    metrics = {metric.name: metric for metric in load("k6-0.x.txt").metrics}
    assert (metrics["queue_depth_avg"].undirected, metrics["blocked_avg"].undirected) == (False, True)


def test_iperf3_json_stream_reads_as_its_json():
    test = json.loads(text("iperf3-3.12-udp-bidir.json"))
    events = [
        ("start", test["start"]),
        *(("interval", each) for each in test["intervals"]),
        ("end", test["end"]),
    ]
    stream = "".join(json.dumps({"event": event, "data": data}) + "\n" for event, data in events)
    assert read_text(stream).frame.equals(load("iperf3-3.12-udp-bidir.json").frame)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("Method,Name,Error,Occurrences\nGET,/cart,timeout,88\n", "_stats.csv"),
        ("metric_name,timestamp,metric_value,check,error\nvus,1767600000,1.0,,\n", "--summary-export"),
        (
            '{"metric":"vus","type":"Point","data":{"time":"2026-01-05T08:00:00Z","value":1}}\n',
            "--summary-export",
        ),
    ],
)
def test_what_is_no_result_says_what_to_upload(content, advice):
    with pytest.raises(InputError, match=advice):
        read_text(content)


@pytest.mark.parametrize(
    "table",
    [
        "label,# samples,average\nread,5,1.5\n",
        "timestamp,elapsed,label,qps\n1,2.5,read,100\n",
        "type,name,requests,qps\nGET,read,5,100\n",
    ],
)
def test_a_table_with_like_names_stays_a_table(table):
    assert read_text(table).format == "csv"


def test_columns_in_any_order_and_one_that_a_user_put_first():
    rows = read_text(
        "Users,Label,Error %,Throughput,Average,# Samples,Remark\n8,search,0.25,10.5,40,600,ok\n"
    )
    assert column(rows, "latency_avg", users="8", test="search") == [40]
    assert (column(rows, "error_rate"), warned(rows, "`Remark`")) == ([25], True)


def test_the_ends_of_two_iperf3_tests_are_two_runs():
    end = "".join(text("iperf3-3.12-reverse.txt").splitlines(keepends=True)[-4:])
    assert column(read_text(end + end.replace("50.3", "70.1")), "bandwidth") == [50.3, 70.1]


def test_an_old_iperf3_server_does_not_know_what_was_sent():
    rows = read_text(
        "Accepted connection from 192.0.2.1, port 4999\n"
        "[  5]   0.00-10.04  sec  0.00 Bytes  0.00 bits/sec    sender\n"
        "[  5]   0.00-10.04  sec  1.10 GBytes  1.00 MBytes/sec    receiver\n"
    )
    assert ([metric.name for metric in rows.metrics], column(rows, "bandwidth")) == (
        ["bandwidth"],
        [8.388608],
    )


def test_jmeters_total_counts_a_redirected_request_once():
    samples = [(300, "Home"), (100, "Home-0"), (200, "Home-1"), (500, "Cart"), (400, "Cart-2")]
    rows = read_text(
        "timeStamp,elapsed,label,responseCode\n"
        + "".join(f"1700000000000,{ms},{label},200\n" for ms, label in samples)
    )
    assert (column(rows, "total_requests"), column(rows, "total_latency_avg")) == ([3], [400])
    assert column(rows, "latency_avg", test="Home-1") == [200]
