import pytest

from results.formats.problems import InputError
from results.formats.source import Source
from results.formats.tools.benchmarkdotnet import detect
from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    check_facts,
    column,
    described,
    first,
    read_fixture,
    read_text,
    value,
    warned,
)

HEADER = "Method;Job;LaunchCount;WarmupCount;Mean;Error\n"


def test_parameters_and_settings_that_differ_are_dimensions():
    rows = read_fixture("benchmarkdotnet.csv")
    assert rows.dimensions == ["test", "Size", "Server", "runtime", "run"]
    assert column(rows, "mean", test="Parse a line", runtime=".NET 8.0") == [812.4, 81930.6]
    assert [metric.name for metric in rows.metrics] == ["mean", "error", "stddev", "gen0", "allocated"]
    assert described(rows, "allocated") == ("KiB", "lower")
    assert column(rows, "line")[-1:] == warned(rows, "failed") == [5]
    assert len(column(rows, "failed", Size="1000", runtime=".NET 9.0")) == 1


def test_markdown():
    rows = read_fixture("benchmarkdotnet.md")
    assert column(rows, "test") == ["Parse a line", "ParseSpan", "ParseSpan"]
    assert (column(rows, "mean"), described(rows, "mean")) == ([1.204, 0.65, 1065.02], ("us", "lower"))
    assert column(rows, "allocated") == [1536, 0, 40]
    assert not rows.warnings


@pytest.mark.parametrize(
    "cells", ["5.763 ns;0,12 ns", "5,763 ns;0.12 ns", "5\xa0763,0 ns;NA", "5.763,0 ns;NA"]
)
def test_the_culture_is_told_from_the_whole_file(cells):
    assert column(read_text(f"{HEADER}A;Dry;1;1;{cells}\n"), "mean") == [5763]


def test_a_number_with_two_readings_needs_the_option():
    text = f"{HEADER}A;Dry;1;1;5,763 ns;NA\n"
    with pytest.raises(InputError, match=r"line 2: `5,763` may be 5\.763 or 5763.*`decimal`"):
        read_text(text)
    assert column(read_text(text, decimal=","), "mean") == [5.763]


def test_units_in_headings():
    rows = read_text("Method,LaunchCount,WarmupCount,Mean [ms],Gen 0/1k Op,Allocated [MB]\nA,1,1,2.5,1.0,3\n")
    assert [(each.name, each.unit) for each in rows.metrics] == [
        ("mean", "ms"),
        ("gen0", None),
        ("allocated", "MiB"),
    ]


@pytest.mark.parametrize(
    "text", ["Method,Mean,Error,StdDev\na,1,2,3\n", "| Method | Mean |\n|-|-|\n| a | 1 ms |\n"]
)
def test_ordinary_tables_of_methods_are_left_alone(text):
    assert not detect(Source("", text.encode()))


def test_damage():
    check_damage("benchmarkdotnet", "benchmarkdotnet.csv", "benchmarkdotnet.md")


@needs_corpus
def test_corpus():
    check_detection("benchmarkdotnet", "benchmarkdotnet/*")
    check_facts(
        "benchmarkdotnet/semicolon_na_error.csv",
        value("mean", test="EFCore_Postgres"),
        value("allocated", test="EFCore_MSSQL"),
    )
    check_facts(
        "benchmarkdotnet/comma_old_linq.csv",
        value("mean", test="MapString"),
        value("allocated", test="MapStringOptimized"),
    )

    def second(cells):
        return cells[1]

    check_facts(
        "benchmarkdotnet/comma_two_runtimes.csv",
        value("mean", second, runtime=".NET 10.0"),
        value("mean", second, runtime=".NET 8.0"),
        value("allocated", first, runtime=".NET 10.0"),
    )
