import json

from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    check_facts,
    column,
    fixture_text,
    read_fixture,
    read_text,
    value,
)

FILE = "pytest-benchmark.json"


def test_rounds_are_not_repeats():
    rows = read_fixture(FILE)
    written = json.loads(fixture_text(FILE))["benchmarks"]
    assert column(rows, "median") == [each["stats"]["median"] for each in written]
    assert set(column(rows, "run")) == {"1"}
    assert column(rows, "rows", test="test_join", module="test_text.py") == ["3"]


def test_cases_go_by_their_id_where_a_parameter_is_an_object():
    assert column(read_fixture(FILE), "param") == ["sorted-10", "sorted-1000", "list-10", "list-1000"]


def test_plain_parameters_are_dimensions():
    rows = read_text(fixture_text(FILE).replace("UNSERIALIZABLE", "plain"))
    assert column(rows, "size", test="test_order") == ["10", "1000", "10", "1000"]
    assert "param" not in rows.dimensions


def test_damage():
    check_damage("pytest-benchmark", FILE, rounds=250)


@needs_corpus
def test_corpus():
    check_detection("pytest-benchmark", "pytest-benchmark/*")
    check_facts(
        "pytest-benchmark/fib.json", value("mean", test="test_fib_10"), value("ops", test="test_fib_20")
    )
    check_facts("pytest-benchmark/v2.5_saved.json", value("mean", param="0"), value("rounds"))
