from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    column,
    described,
    read_fixture,
    read_text,
)

FILE = "benchmarkjs.txt"


def test_rates_and_a_benchmark_that_threw():
    rows = read_fixture(FILE)
    assert column(rows, "test") == ["RegExp#test", "sort 10 x 10", "broken", "slow"]
    assert (column(rows, "rate"), described(rows, "rate")) == ([27765004, 42.22, 33.16], ("1/s", "higher"))
    assert len(column(rows, "failed", test="broken")) == 1


def test_no_samples_is_a_failure_and_a_heading_is_not():
    rows = read_text(
        "Results:\na x 5.00 ops/sec +-0.00% (1 run sampled)\nb x 0.00 ops/sec ±0.00% (0 runs sampled)\n"
        "c: TypeError: boom\nNode: 22\nd:   \n"
    )
    assert (column(rows, "rate"), rows.frame.drop_nulls("failed")["d:test"].to_list()) == ([5], [*"bcd"])


def test_aligned_lines_without_the_x():
    rows = read_text("nopt 2      2,070,397 ops/sec ±1.21% (94 runs sampled)     4x\n")
    assert column(rows, "rate", test="nopt 2") == [2070397]


def test_a_table_that_ends_like_a_cut_result_is_a_table():
    assert column(read_text("test,qps\n3 x 4,100"), "qps") == [100]


def test_damage():
    check_damage("benchmarkjs", FILE, rounds=30)


@needs_corpus
def test_detection():
    check_detection("benchmarkjs")
