import pytest

from results.formats.rows import margin_column
from tests.formats.tool_output import (
    FIXTURES,
    check_damage,
    column,
    described,
    fixture_text,
    read_fixture,
    read_text,
    warned,
)

TEXT = fixture_text("perf-stat.txt")


@pytest.mark.parametrize("marks", [",.", ".,", "\u202f,", "\xa0,", "'.", ["", "."]])
def test_counters_and_times_in_any_locale(marks):
    rows = read_text(TEXT.translate({ord(","): marks[0], ord("."): marks[1]}))
    found = {
        name: (*column(rows, name), *described(rows, name)) for name in ("elapsed", "task-clock", "cycles")
    }
    assert found == {
        "elapsed": (1.206712345, "s", "lower"),
        "task-clock": (1204.31, "ms", "lower"),
        "cycles": (3853792000, None, "lower"),
    }
    assert (rows.format, rows.warnings, described(rows, "context-switches")) == (
        "perf-stat",
        [],
        (None, "lower"),
    )


@pytest.mark.parametrize(
    ("name", "clock", "share"), [("perf-stat-repeats.txt", 1.6, 0.024), ("perf-stat.csv", 1.71, 0.0255)]
)
def test_repeats_give_a_margin_and_unsupported_events_nothing(name, clock, share):
    rows = read_fixture(name)
    assert column(rows, "task-clock") == [clock]
    assert column(rows, margin_column("task-clock")) == [pytest.approx(share)]
    assert warned(rows, "not supported")
    assert "m:cycles" not in rows.frame.columns


def test_intervals_cores_and_json():
    assert column(read_fixture("perf-stat-intervals.txt"), "page-faults", time="0.100136") == [73]
    assert column(read_fixture("perf-stat-cores.txt"), "cs", cpu="S0-D0-C1") == [11]
    assert column(read_fixture("perf-stat.jsonl"), "page-faults") == [98]


def test_appended_reports_are_repeats_and_a_crash_is_a_failed_run():
    rows = read_text(f"{TEXT}./sorter: Segmentation fault\n{TEXT}")
    assert rows.frame.select("d:run", "failed").rows() == [("1", None), ("2", "./sorter: Segmentation fault")]
    assert column(read_text(fixture_text("perf-stat.csv") * 2), "run") == ["1", "2"]


def test_the_tool_that_perf_ran_comes_first():
    rows = read_text(fixture_text("vmstat.txt") + TEXT)
    assert (rows.format, warned(rows, "`from=perf-stat`")) == ("vmstat", [None])


def test_damage():
    check_damage("perf-stat", *(path.name for path in sorted(FIXTURES.glob("system/perf-*"))), rounds=15)
