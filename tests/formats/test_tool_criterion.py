import pytest

from results.formats.problems import InputError
from results.formats.reader import read
from results.formats.tools._criterion_folder import criterion_side_files
from tests.formats.tool_output import (
    check_damage,
    column,
    described,
    failed_tests,
    fixture_text,
    margins,
    read_fixture,
    read_text,
)

RAW = "group,function,value,throughput_num,throughput_type,sample_measured_value,unit,iteration_count\n"


def test_times_and_throughputs_but_no_changes():
    rows = read_fixture("criterion.txt")
    assert column(rows, "test") == ["fib 10", "sum/bytes_in_a_long_vector/4096", "sum/items/64", "broken"]
    assert (column(rows, "duration"), described(rows, "duration")) == (
        [1467.7, 67666, 620.02],
        ("ns", "lower"),
    )
    assert (column(rows, "bandwidth"), described(rows, "bandwidth")) == ([57.729], ("MiB/s", "higher"))
    assert (column(rows, "rate"), described(rows, "rate")) == ([103.22e6], ("1/s", "higher"))
    assert margins(rows, "duration", test="fib 10") == [(1867.2 - 987.14) / 2]
    assert failed_tests(rows) == ["broken"]


def test_a_garbled_micro_sign_and_progress_between_a_name_and_its_time():
    rows = read_text("long\nBenchmarking long: Analyzing\n  time:   [1.0 Âµs 2.0 ?s 3.0 us]\n")
    assert (column(rows, "test"), column(rows, "duration")) == (["long"], [2000])


@pytest.mark.parametrize("end", ["30\n", "30"])
def test_a_raw_sample_is_divided_by_its_iterations(end):
    rows = read_text(f"{RAW}shelf,rebuild,64,,,400.0,ns,10\nshelf,rebuild,64,,,1230.0,ns,{end}")
    assert column(rows, "duration", test="shelf/rebuild", value="64") == [40, 41]
    assert column(rows, "process") == [0, 0]


def test_a_count_that_was_cut_is_no_sample():
    rows = read_text(f"{RAW}a,,,,,400.0,ns,10\na,,,,,800.0,ns,2")
    assert (column(rows, "duration"), len(rows.warnings)) == ([40], 1)


@pytest.mark.parametrize(
    ("path", "dims"),
    [
        ("target/criterion/sum/64/new/estimates.json", {"test": "sum/64", "baseline": "new"}),
        ("old/fib 10/main/estimates.json", {"test": "fib 10", "baseline": "main", "folder": "old"}),
        ("estimates.json", {"test": "benchmark"}),
    ],
)
def test_estimates_are_named_by_their_path_and_give_the_printed_time(path, dims):
    rows = read(fixture_text("criterion-estimates.json").encode(), path)
    assert rows.dimensions == [*dims, "run"]
    assert column(rows, "duration", **dims) == [pytest.approx(1467.7, abs=0.05)]


def test_changes_are_no_times():
    with pytest.raises(InputError, match="only Criterion's changes"):
        read_text('{"mean": {"confidence_interval": {}, "point_estimate": 0.02}, "median": {}}')


def test_a_folder_counts_each_run_once():
    kept = ["a/new/estimates.json", "a/main/estimates.json", "b/base/estimates.json", "c/new/raw.csv"]
    again = ["a/base/estimates.json", "a/change/estimates.json", "a/new/raw.csv", "a/main/tukey.json"]
    assert criterion_side_files([*kept, *again]) == {*again}


def test_messages():
    rows = read_fixture("criterion-messages.jsonl")
    assert (column(rows, "duration", test="sum/64"), margins(rows, "duration")) == ([402], [6])


def test_damage():
    names = ("criterion.txt", "criterion-raw.csv", "criterion-estimates.json", "criterion-sample.json")
    check_damage("criterion", *names, rounds=10)


def test_an_old_sample_file_is_refused():
    counts = ",".join(f"{4 * at}.0" for at in range(1, 11))
    with pytest.raises(InputError, match=r"upload the `estimates\.json`"):
        read_text(f"[[{counts}],[{counts}]]")
