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

LINES = fixture("rocksdb-summary.tsv").splitlines(keepends=True)
HEADER, GCC, CLANG, NEWER = LINES[4:8]


def test_listed_reports_of_one_version_become_configs():
    rows = read_fixture("rocksdb-summary.tsv")
    assert rows.dimensions == ["test", "config"]
    assert values(rows, "ops_sec", config="9.1.clang") == [101000, 501000]


def test_a_missing_row_never_shifts_the_others():
    rows = read_text("".join(LINES[:-3] + LINES[-2:]))
    assert values(rows, "ops_sec", test="readrandom.t8") == [502000]
    assert values(rows, "ops_sec", config="9.10.gcc") == [102000, 502000]
    assert warned(rows, "more than one of the listed reports")


def test_rows_that_differ_only_in_date_are_repeats():
    rows = read_text(HEADER + GCC + CLANG + NEWER)
    assert rows.dimensions == ["test", "version", "run"]
    assert texts(rows, "version") == ["9.1.0", "9.1.0", "9.10.0"]
    assert texts(rows, "run") == ["1", "2", "1"]
    assert rows.notes == ["date", "githash"]


def test_another_commit_is_no_repeat():
    rows = read_text(HEADER + GCC + CLANG.replace("aaaaaaaaa1", "ccccccccc3"))
    assert texts(rows, "settings") == ["githash=aaaaaaaaa1", "githash=ccccccccc3"]


def test_sizes_and_cpu_times_are_scaled():
    rows = read_text(HEADER + GCC)
    assert (values(rows, "lsm_sz"), unit_and_direction(rows, "lsm_sz")) == ([0.5], ("GiB", "lower"))
    assert (values(rows, "u_cpu"), values(rows, "w_amp")) == ([300], [None])


@pytest.mark.parametrize(
    "computed", ["1.010", "mean=100500\tstddev=500", "\t".join(["1.01"] * 23 + ["ratio", "", "", "", ""])]
)
def test_computed_lines_are_left_out(computed):
    rows = read_text(f"{HEADER}{GCC}{CLANG}{computed}\n")
    assert values(rows, "ops_sec") == [100000, 101000]
    assert warned(rows, "computed")


@pytest.mark.parametrize("text", [GCC, f"\t{HEADER}\t{GCC}", (HEADER + GCC).replace("\t", "  ")])
def test_without_a_header_indented_or_with_spaces(text):
    assert read_text(text).frame.drop("line").equals(read_text(HEADER + GCC).frame.drop("line"))


def test_a_lost_cell_is_refused():
    with pytest.raises(InputError, match=r"line 2: .* do not line up"):
        read_text((HEADER + GCC.replace("\t4\t", "\t\t")).replace("\t", " "))


def test_a_run_without_throughput_failed():
    rows = read_text(HEADER + GCC + CLANG.replace("101000\t40.1", "\t"))
    assert failures(rows) == [None, "db_bench reported no throughput"]
