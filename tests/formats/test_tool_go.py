from statistics import geometric_mean, median

import pytest

from results.formats.problems import NoResultsError, TooLargeError
from results.formats.reader import read
from tests.corpus import CORPUS, needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    check_facts,
    column,
    described,
    fixture_text,
    read_fixture,
    read_text,
    value,
)


def results(*names):
    return "".join(f"Benchmark{name} \t 100\t 5.0 ns/op\n" for name in names)


def test_packages_parameters_and_repeats():
    rows = read_fixture("go.txt")
    assert set(rows.dimensions) == {"test", "pkg", "procs", "size", "run"}
    assert column(rows, "ns/op", test="Scan", pkg="example.com/demo/x") == [271, 220.9]
    assert column(rows, "ns/op", test="Scan", pkg="example.com/demo/y") == [1776, 929.2]
    assert column(rows, "run", test="Join/warm", size="10", procs="2") == ["1", "2"]


@pytest.mark.parametrize("name", ["go.txt", "go.jsonl"])
def test_units_and_directions(name):
    rows = read_fixture(name)
    assert [described(rows, metric) for metric in ("ns/op", "MB/s", "p99-ns", "rows/s", "hit-rate")] == [
        ("ns", "lower"),
        ("MB/s", "higher"),
        ("ns", "lower"),
        ("1/s", "higher"),
        (None, "higher"),
    ]


def test_a_unit_line_sets_the_direction():
    rows = read_text("Unit hits better=higher\nBenchmarkA 1 5 ns/op 3 hits\n")
    assert described(rows, "hits") == (None, "higher")


def test_output_between_a_name_and_its_numbers_and_failures():
    rows = read_fixture("go.txt")
    assert column(rows, "ns/op", test="Noisy") == [130.5, 95.73]
    assert set(column(rows, "test")) - {"Scan", "Join/warm", "Noisy"} == {"Broken", "Early"}
    assert len(column(rows, "failed")) == 3


PASSED = f"pkg: x/y\n{results('A')}PASS\nok  \tx/y\t1.0s\n"


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        (PASSED + "FAIL\tx/z [build failed]\nFAIL\n", [("x/z", None)]),
        ("FAIL\tx/z [setup failed]\n" + PASSED + "FAIL\n", [("x/z", None)]),
        (PASSED + "--- FAIL: TestX (0.00s)\nFAIL\nexit status 1\nFAIL\tx/z\t0.1s\n", [("x/z", None)]),
        (PASSED.replace("ok  ", "exit status 1\nFAIL"), [("x/y", None)]),
        (PASSED + "BenchmarkB\npanic: boom\nexit status 2\nFAIL\tx/z\t0.1s\n", [("x/z", None)]),
        (PASSED + "BenchmarkB \tkilled\nFAIL\tx/z\t1s\nFAIL\tx/w\t1s\n", [("x/z", "B"), ("x/w", None)]),
        (f"pkg: x/y\n{results('A')}panic: boom\n", [("x/y", None)]),
        (f"pkg: x/y\n{results('A')}FAIL\n", [("x/y", None)]),
        (f"pkg: x/y\n{results('A')}--- FAIL: BenchmarkB\nFAIL\nFAIL\tx/y\t1s\nFAIL\n", [("x/y", "B")]),
        (PASSED.replace("PASS", "exit status 1\nPASS"), []),
    ],
)
def test_a_package_that_failed_is_a_failed_run(text, failed):
    rows = read_text(text)
    assert rows.frame.drop_nulls("failed").select("d:pkg", "d:test").rows() == failed
    assert column(rows, "ns/op", pkg="x/y") == [5]


@pytest.mark.parametrize(
    "line", ["FAIL\tx/z [build failed]", r'{"Action":"output","Package":"x/z","Output":"FAIL\tx/z\t1s\n"}']
)
def test_a_package_that_failed_among_events(line):
    assert column(read_text(f"{fixture_text('go.jsonl')}{line}\n"), "failed", pkg="x/z")


def test_the_seconds_of_packages_that_all_failed_are_no_results():
    with pytest.raises(NoResultsError):
        read_text("FAIL\tx/y\t0.017s\nFAIL\tx/z\t0.063s\n")


def test_a_number_that_ends_a_name_is_not_always_the_processors():
    assert column(read_text(results("A", "B/n-64", "B/n-128")), "test") == ["A", "B/n-64", "B/n-128"]
    rows = read_text(results("B/n-64", "B/n-64-4"))
    assert (column(rows, "test"), column(rows, "procs")) == (["B/n-64", "B/n-64"], ["1", "4"])


def test_different_names_are_never_repeats():
    rows = read_text(results("A/x=1/y=2-4", "A/y=2/x=1-4"))
    assert len(set(column(rows, "test"))) == 2


def test_a_commit_is_a_note_unless_it_alone_tells_rows_apart():
    one, two = (f"commit: {commit}\ndate: {commit}\n" + results("A-4") for commit in ("abc", "def"))
    assert "commit" in read_text(one).notes
    both = read_text(one + two)
    assert ("commit" in both.dimensions, both.notes[-1], column(both, "run")) == (True, "date", ["1", "1"])


def test_old_versions_name_the_package_afterwards():
    rows = read_text(f"{results('A')}ok  \tx\t1.0s\n{results('A')}ok  \ty\t1.0s\n")
    assert column(rows, "pkg") == ["x", "y"]


def test_cut_and_prefixed_lines_are_warnings():
    rows = read_text(results("A") + "log: " + results("B") + results("C")[:-3])
    assert (column(rows, "test"), [warning.line for warning in rows.warnings]) == (["A"], [2, 3])


def test_there_is_an_end_to_the_columns():
    with pytest.raises(TooLargeError):
        read_text(results(*(f"A/k{number}=1" for number in range(1001))))


def test_damage():
    check_damage("go", "go.txt", "go.jsonl")


@needs_corpus
def test_corpus():
    check_detection("go", "go-bench/*.txt")
    for name in ("old", "new"):
        check_facts(
            f"go-bench/{name}.txt", *(value("ns/op", median, format=each) for each in ("json", "gob"))
        )
    middleware = "github.com/gofiber/fiber/v3/middleware"
    check_facts(
        "go-bench/fiber_duplicate_names.txt",
        *(value("ns/op", test="AppendMsgitem", pkg=f"{middleware}/{each}") for each in ("cache", "csrf")),
    )


@needs_corpus
def test_two_files_compare_as_benchstat_has_them():
    old, new = (read((CORPUS / f"go-bench/{name}.txt").read_bytes()) for name in ("old", "new"))
    assert old.frame.select("^d:.*$").equals(new.frame.select("^d:.*$"))
    ratios = [
        median(column(new, "ns/op", format=each)) / median(column(old, "ns/op", format=each))
        for each in ("json", "gob")
    ]
    assert [f"{ratio - 1:.2%}" for ratio in (ratios[0], geometric_mean(ratios))] == ["-17.20%", "-8.94%"]
