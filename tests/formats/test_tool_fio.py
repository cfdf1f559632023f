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
