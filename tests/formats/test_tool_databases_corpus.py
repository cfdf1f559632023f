"""The corpus's own answers, for the database and load tools. Only where to find each one is kept here."""

import csv
import re
from statistics import mean

import pytest

from results.formats.reader import read
from tests.corpus import CORPUS, needs_corpus
from tests.formats.facts import failures, texts, unit_and_direction, values

pytestmark = needs_corpus

# For each file, in the order of its facts: the metric, which of the matching rows, and their dimensions.
PLACES = {
    "sysbench/v0.4.12_oltp.txt": ["tps", "read_write_qps", "latency_p95"],
    "sysbench/v0.5_oltp_ro_interval.txt": ["tps", "read_write_qps", "latency_p95", "tps time=5"],
    "sysbench/v1.0_pkb_oltp_interval.txt": ["tps", "qps", "latency_p100", "qps time=2"],
    "sysbench/v1.1_oltp_update_index_pg.txt": ["tps", "qps", "latency_p95"],
    "sysbench/cpu.txt": ["eps", "latency_p95"],
    "sysbench/memory.txt": ["ops_sec", "bandwidth"],
    "sysbench/fileio.txt": ["write_iops", "write_bandwidth", "read_iops"],
    "pgbench/pkb_stdout.txt": ["tps#0", "tps_including_connections#0", "latency_avg#0"],
    "pgbench/old_progress_stderr_only.txt": ["tps time=1", "latency_avg time=5"],
    "pgbench/server13_standard_progress.log": ["tps", "latency_avg", "tps time=30"],
    "pgbench/server18_standard_progress.log": ["tps", "latency_avg", "tps time=300"],
    "fio/pkb_multi_job.json": [
        "iops test=sequential_write",
        "bandwidth test=sequential_read",
        "clat_avg test=random_read_test",
    ],
    "fio/pkb_hist.json": ["iops direction=read", "clat_p99 direction=write"],
    "db_bench/topling.txt": ["ops_sec#0", "ops_sec#1", "usec_op#2 threads=64"],
    "db_bench/v8.4_pasted_in_markdown.md": [
        "ops_sec#0 test=fillrandom",
        "ops_sec#1 test=readrandom",
        "usec_op#0 test=readrandom",
    ],
    "rocksdb-report-tsv/v8.0_report_with_legend.tsv": [
        "ops_sec test=bulkload run=1",
        "p99 test=readrandom.t32 run=1",
        "ops_sec test=multireadrandom.t32 run=2",
    ],
    "rocksdb-report-tsv/v8.5_pairs_with_ratio_lines.txt": [
        "ops_sec#0",
        "ops_sec#1",
        "usec_op test=readrandom.t10 run=1",
    ],
    "rocksdb-report-tsv/benchmark_compare_summary.tsv": [
        "ops_sec#0 config=6.29.gcc",
        "ops_sec#0 config=6.29.clang",
        "p99#0 test=readwhilewriting.t1",
    ],
    "ycsb/v0.1_histogram.txt": [
        "ops_sec operation=OVERALL",
        "latency_avg operation=READ",
        "latency_p99 operation=UPDATE",
    ],
    "ycsb/pkb_timeseries.txt": [
        "ops_sec operation=OVERALL",
        "latency_p99 operation=READ",
        "ops_sec operation=OVERALL time=9",
    ],
    "hammerdb/pkb_tpcc.log": ["nopm", "tpm"],
    "hammerdb/vc_mysql.txt": ["nopm", "tpm"],
    "hammerdb/v4.3_timeprofile.log": [
        "latency_avg operation=NEWORD user=all",
        "latency_p99 operation=PAYMENT user=all",
        "latency_avg operation=NEWORD user=2",
    ],
    "redis-benchmark/v6.0_no_header.csv": ["rps test=PING_INLINE", "rps#-1"],
    "redis-benchmark/v6.2.csv": ["rps test=SET", "latency_p99 test=GET", "rps test=LPUSH"],
    "wrk/pkb_wrk.txt": ["rps", "latency_avg", "latency_max", "thread_rps"],
    "wrk/pkb_wrk2_errors.txt": ["rps", "latency_avg", "latency_p99", "error_responses"],
    "wrk/vc_example3.txt": ["rps", "latency_avg", "latency_p99", "error_responses"],
}


def read_corpus(name):
    return read((CORPUS / name).read_bytes(), name)


def measured_facts():
    with (CORPUS / "FACTS.tsv").open() as file:
        return [fact for fact in csv.DictReader(file, delimiter="\t") if "[derived" not in fact["what"]]


def test_every_file_of_these_formats_has_its_places():
    folders = {name.split("/")[0] for name in PLACES}
    assert {fact["file"] for fact in measured_facts() if fact["file"].split("/")[0] in folders} == set(PLACES)


@pytest.mark.parametrize("name", PLACES)
def test_facts(name):
    rows = read_corpus(name)
    facts = [fact for fact in measured_facts() if fact["file"] == name]
    for fact, place in zip(facts, PLACES[name], strict=True):
        if fact["what"].endswith("(whole ms, so 0)"):  # below the minimum, and so missing
            assert values(rows, "latency_p99", operation="UPDATE") == [None]
            continue
        metric, *dims = place.split()
        metric, _, index = metric.partition("#")
        found = values(rows, metric, **dict(each.split("=") for each in dims))
        assert ([found[int(index)]] if index else found) == pytest.approx([float(fact["value"])]), fact
        unit = None if fact["unit"] == "count" else fact["unit"]
        assert unit_and_direction(rows, metric) == (unit, fact["better"]), fact


def test_history_gives_its_authors_ratios_along_version():
    rows = read_corpus("studies/history.abs.txt")
    assert rows.dimensions == ["test", "version"]
    header, *answers = csv.reader((CORPUS / "studies/history.rel.csv").read_text().splitlines())
    for test, *ratios in answers:
        found = [
            values(rows, "ops_sec", test=test, version=version)[0] for version in filter(None, header[1:])
        ]
        assert [f"{each / found[0]:.2f}" for each in found] == ratios


def test_repeats_give_their_authors_means():
    rows = read_corpus("studies/repeats.txt")
    means = re.findall(r"^mean=(\S+)", (CORPUS / "studies/repeats.txt").read_text(), re.MULTILINE)
    found = [mean(values(rows, "ops_sec", test=test)) for test in dict.fromkeys(texts(rows, "test"))]
    assert found == pytest.approx([float(each) for each in means], rel=1e-5)
    assert (rows.dimensions, rows.repeat) == (["test", "version", "run"], "run")


def test_pairs_give_their_authors_ratios():
    name = "rocksdb-report-tsv/v8.5_pairs_with_ratio_lines.txt"
    rows = read_corpus(name)
    pairs = zip(values(rows, "ops_sec", run="1"), values(rows, "ops_sec", run="2"), strict=True)
    ratios = re.findall(r"^\d\.\d+$", (CORPUS / name).read_text(), re.MULTILINE)
    assert [f"{second / first:.3f}" for first, second in pairs] == ratios


def test_runs_with_many_error_responses_are_marked():
    assert failures(read_corpus("wrk/vc_example3.txt")) != [None]
    assert failures(read_corpus("wrk/pkb_wrk2_errors.txt")) == ["14 of 600 responses were errors"]


def test_differently_configured_db_bench_runs_are_no_repeats():
    assert len(set(texts(read_corpus("db_bench/topling.txt"), "settings"))) == 3
