import json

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


def two_jobs():
    text = fixture("fio-3.33-two-jobs.json")
    return json.loads(text[text.index("{") :])


def test_clones_add_up_but_their_percentiles_do_not():
    reads = [job["read"] for job in two_jobs()["jobs"]]
    rows = read_fixture("fio-3.33-two-jobs.json")
    assert texts(rows, "direction") == ["read", "write"]
    assert values(rows, "iops", test="mixed", rw="randrw", direction="read") == [
        reads[0]["iops"] + reads[1]["iops"]
    ]
    means = sorted(each["clat_ns"]["mean"] for each in reads)
    assert means[0] < values(rows, "clat_avg")[0] < means[1]
    assert values(rows, "clat_p99") == [None, None]
    assert warned(rows, "group_reporting")


def test_jobs_in_different_groups_do_not_add_up():
    document = two_jobs()
    document["jobs"][1]["groupid"] = 1
    rows = read_text(json.dumps(document))
    assert values(rows, "iops", direction="read") == [job["read"]["iops"] for job in document["jobs"]]


def test_interim_reports_are_no_repeats_but_later_runs_are():
    rows = read_fixture("fio-3.33-status.json")
    assert (values(rows, "iops"), values(rows, "clat_p99")) == ([30528.735632], [51968])
    assert unit_and_direction(rows, "clat_p99") == ("ns", "lower")
    first, second = two_jobs(), two_jobs()
    second["timestamp_ms"] += 1400
    assert texts(read_text(json.dumps(first) + json.dumps(second)), "run") == ["1", "1", "2", "2"]


def test_version_2_is_in_microseconds_and_an_error_fails_the_job():
    job = {"jobname": "a", "error": 5, "read": {"iops": 10, "bw": 40, "clat": {"mean": 9.5, "max": 20}}}
    rows = read_text(json.dumps({"fio version": "fio-2.2", "jobs": [job]}))
    assert (values(rows, "clat_avg"), unit_and_direction(rows, "clat_avg")) == ([9.5], ("us", "lower"))
    assert failures(rows) == ["fio reported error 5"]


def test_cut_json_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"line 41: .*cut short"):
        read_text("".join(fixture("fio-3.33-two-jobs.json").splitlines(keepends=True)[:40]))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fio-group-unlike-jobs.json", [(None, None), ("write", "64k")]),
        ("fio-two-globals.json", [("randread", "4k"), ("write", "64k")]),
        ("fio-same-name.json", [("randread", "4k"), ("write", "64k")]),
    ],
)
def test_a_row_has_no_other_jobs_options(name, options):
    rows = read_fixture(name)
    assert list(zip(texts(rows, "rw"), texts(rows, "bs"), strict=True)) == options
    assert warned(rows, "`rw`, `bs` left out") == ("group" in name)


def test_sorted_keys():
    document = json.loads(fixture("fio-sync.json")) | {"disk_util": []}
    assert values(read_text(json.dumps(document, sort_keys=True)), "iops", test="wal") == [400]


def test_syncs_have_their_own_latency():
    rows = read_fixture("fio-sync.json")
    found = [values(rows, name)[0] for name in ("latency_avg", "sync_latency_avg", "sync_latency_p99")]
    assert found == [9000, 2_400_000, 8_978_432]
    assert values(read_fixture("fio-3.33-sync.txt"), "sync_latency_avg") == [4_716_670]


def test_text_gives_each_job_its_options_and_adds_up_clones():
    rows = read_fixture("fio-3.33-jobs.txt")
    assert [texts(rows, name) for name in ("bs", "numjobs")] == [["4k", "64k", "4k"], ["1", "1", "2"]]
    assert values(rows, "iops") == [100_000, 18_900, 83_500 + 86_700]
    assert values(rows, "bandwidth")[0] == 391 * 1024
    assert values(rows, "clat_p99") == [2224, 86_000, None]
    assert values(rows, "clat_max")[0] == 24_036_000
    assert all(failures(read_text(fixture("fio-3.33-jobs.txt").rpartition("x: (groupid")[0])))


def test_text_of_version_2_and_echoed_commands():
    rows = read_text("".join(f"$ fio --direct={n} job.fio\n" + fixture("fio-2.2.txt") for n in "01"))
    assert texts(rows, "settings") == ["direct=0", "direct=1"]
    found = [values(rows, name, numjobs="4")[0] for name in ("bandwidth", "clat_max", "clat_p99")]
    assert (found, unit_and_direction(rows, "clat_p99")) == ([128_000, 1_200_500, 6000], ("us", "lower"))


def test_text_that_lost_a_carry_in_rounding():
    rows = read_text(
        "a: (groupid=0, jobs=1): err= 0: pid=1: Thu Jan  1 12:00:00 2026\n"
        "read: IOPS=10.0k, BW=42.0MiB/s (45.0MB/s)(429MiB/10000msec)\nissued rwt: total=109900,0,0, short=0\n"
    )
    assert (values(rows, "iops"), values(rows, "bandwidth")) == ([11_000], [45e6 / 1024])
