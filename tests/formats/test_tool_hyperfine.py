import json

import pytest

from results.formats.problems import InputError
from results.formats.tools._command_templates import templates
from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    check_facts,
    column,
    described,
    first,
    fixture_text,
    only,
    read_fixture,
    read_text,
    value,
    warned,
)

FILES = ["hyperfine-scan.json", "hyperfine-scan.csv", "hyperfine-2.json", "hyperfine-2.csv"]


def test_runs_are_repeats_and_the_summary_is_not_among_them():
    rows = read_fixture("hyperfine-scan.json")
    written = json.loads(fixture_text("hyperfine-scan.json"))["results"][1]
    assert (rows.dimensions, rows.repeat) == (["test", "delay", "run"], "run")
    assert column(rows, "wall_time", delay="0.02") == written["times"]
    assert (
        column(rows, "mean", delay="0.02")
        == column(rows, "mean", delay="0.02", run=None)
        == [written["mean"]]
    )


@pytest.mark.parametrize("name", FILES)
def test_every_form_has_the_same_names(name):
    rows = read_fixture(name)
    assert (rows.format, set(column(rows, "test"))) == ("hyperfine", {"sleep {delay}"})
    assert described(rows, "median") == ("s", "lower")
    assert 0.02 < only(column(rows, "median", delay="0.02")) < 0.1


def test_version_2_has_more_for_each_run():
    rows = read_fixture("hyperfine-2.json")
    assert len(column(rows, "wall_time")) == len(column(rows, "peak_memory")) == 4
    assert described(rows, "peak_memory") == ("B", "lower")
    assert column(rows, "peak_memory_mean") == column(read_fixture("hyperfine-2.csv"), "peak_memory_mean")


def test_a_failed_run_marks_the_summary_too():
    rows = read_fixture("hyperfine-failed.json")
    assert column(rows, "failed", test="false") == ["2 of 2 runs failed", "exit code 1", "exit code 1"]
    assert column(rows, "failed", test="true") == []


@pytest.mark.parametrize(
    ("template", "values"),
    [("gzip -1 -p {n} f1", "1 2"), ("dd count={n}0 of={n}", "1 2"), ("sha256 -j{n}", "2"), ("make", "a e")],
)
def test_a_value_that_occurs_by_chance_stays_in_the_command(template, values):
    commands = [(template.format(n=each), {"n": each}) for each in values.split()]
    assert set(templates(commands)) == {template}


def test_one_command_listed_twice_is_not_pooled():
    rows = read_text("command,mean,stddev,user,system,min,max\nls,1,0,0,0,1,1\nls,9,0,0,0,9,9\n")
    assert column(rows, "test") == ["ls", "ls #2"]
    assert warned(rows, "listed again") == [3]


def test_parameters_never_take_a_name_in_use():
    header = "command,mean,stddev,user,system,min,max,parameter_file,parameter_Max,parameter_run\n"
    rows = read_text(header + "cat a,1,0,0,0,1,1,a,b,7\n")
    assert rows.dimensions == ["test", "param_file", "param_Max", "param_run"]


def test_faults_have_a_line():
    with pytest.raises(InputError, match="line 2: `x0"):
        read_text(fixture_text("hyperfine-scan.csv").replace("0.01,", "0.01,x", 1))
    with pytest.raises(InputError, match=r"line \d+: the JSON is broken or cut short"):
        read_text(fixture_text("hyperfine-scan.json")[:-30])


def test_damage():
    check_damage("hyperfine", *FILES)


@needs_corpus
def test_corpus():
    check_detection("hyperfine", "hyperfine-*/*")

    def both(**dims):
        return value("mean", **dims), value("median", **dims)

    check_facts("hyperfine-json/bencher_two.json", *both(test="sleep 0.2"))
    check_facts("hyperfine-json/1brc.json", value("mean", first), value("median", first))
    check_facts("hyperfine-json/old_no_exit_codes.json", *both())
    check_facts("hyperfine-csv/db_write.csv", *both(test="./jammdb_hash/target/release/jammdb_hash write"))
    check_facts(
        "hyperfine-csv/param_scan_sum.csv",
        *both(test="./rust_for/target/release/rust_for {p}", p="4"),
        value("mean", test="./rust_chunk/target/release/rust_chunk {p}", p="8"),
    )


def test_a_mean_that_was_pasted_without_its_cpu_times():
    rows = read_text("Benchmark 1: ls\n  Time (mean ± σ):  854.5 ms ±  10.0 ms\n")
    assert (column(rows, "mean"), column(rows, "stddev")) == ([0.8545], [0.01])


def test_a_parameter_that_a_command_lacks_is_missing():
    rows = read_text(
        "command,mean,stddev,user,system,min,max,parameter_n\na 2,1,1,1,1,1,1,2\nb,1,1,1,1,1,1,\n"
    )
    assert rows.frame["d:n"].to_list() == ["2", None]
