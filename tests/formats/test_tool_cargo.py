import pytest

from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    column,
    described,
    read_fixture,
    read_text,
)

GOOD = "test a ... bench:       1,234 ns/iter (+/- 56)\n"
NONE_RAN = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n"


def failed(rows):
    return rows.frame.drop_nulls("failed")["d:test"].to_list()


def test_several_binaries_with_ignored_and_failed_tests():
    rows = read_fixture("cargo.txt")
    assert column(rows, "test") == ["sum", "copy", "noisy", "sum #2", "broken", "good"]
    assert column(rows, "duration") == [4699.79, 84.43, 0.62, 20.4, 0.62]
    assert (column(rows, "bandwidth", test="copy"), failed(rows)) == ([48761], ["broken", None])
    assert [described(rows, name) for name in ("duration", "bandwidth")] == [
        ("ns", "lower"),
        ("MB/s", "higher"),
    ]


def test_criterion_has_spaces_in_names_and_may_warn_before_the_numbers():
    rows = read_text(f"{NONE_RAN}test For loop/8 ... \nWarning: slow\nbench:     1672496 ns/iter (+/- 9)\n")
    assert (column(rows, "duration", test="For loop/8"), failed(rows)) == ([1672496], [])


@pytest.mark.parametrize(
    ("text", "tests"),
    [
        (f"test b ... thread 'main' panicked\n{GOOD}", ["b"]),
        (f"{GOOD}test b ... bench: 1,2", ["b"]),
        (f"{GOOD}test b ... bench: 1,23 ns/iter (+/- 1)\n", ["b"]),
        (f"running 2 tests\n{GOOD}{NONE_RAN}", [None]),
        (f"{GOOD}error: bench failed, to rerun pass `--bench b`\n", [None]),
        (f"test a ... FAILED\n{GOOD}", ["a"]),
        (f"test b ... ignored, slow\ntest c ... ok\n{GOOD}", []),
    ],
)
def test_what_did_not_finish_is_a_failed_run(text, tests):
    rows = read_text(text)
    assert (failed(rows), column(rows, "duration")) == (tests, [1234])


def test_damage():
    check_damage("cargo", "cargo.txt", rounds=30)


@needs_corpus
def test_detection():
    check_detection("cargo")
