import re

import pytest

from results.formats.problems import InputError
from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    column,
    described,
    fixture_text,
    read_fixture,
    read_text,
    warned,
)


def test_the_timer_is_the_time():
    rows = read_fixture("mstat.txt")
    assert rows.format == "mstat"
    assert column(rows, "time") == ["10", "20"]
    assert column(rows, "iostat.sda.r/s", period=None) == [850, 870]
    assert described(rows, "iostat.sda.rsec/s") == ("KiB/s", "none")
    assert warned(rows, "skipped") == [15]


def test_the_first_row_has_no_rates():
    rows = read_fixture("mstat.txt")
    assert column(rows, "rate.my.status.Questions") == [5000, 5200]
    assert column(rows, "vmstat.cs", period="since boot") == [210]


def test_names_printed_as_tuples():
    text = re.sub(r"(?m)^(\d+) (\S+)$", r"(\1, '\2')", fixture_text("mstat.txt"))
    assert read_text(text).frame.equals(read_fixture("mstat.txt").frame)


def test_a_missing_name_or_a_second_run_is_refused():
    text = fixture_text("mstat.txt")
    with pytest.raises(InputError, match="line 9: expected the name of column 8"):
        read_text(text.replace("8 vmstat.cs\n", ""))
    with pytest.raises(InputError, match="line 28: a second run"):
        read_text(text * 2)


def test_damage():
    check_damage("mstat", "mstat.txt")


@needs_corpus
def test_corpus():
    check_detection("mstat")


def test_sorted_names_after_a_preamble():
    rows = read_fixture("mstat-current.txt")
    assert (rows.format, column(rows, "time"), rows.warnings) == ("mstat", ["10", "20"], [])
    assert column(rows, "iostat.sda.r/s", period=None) == [500, 700]
    assert column(rows, "rate(vmstat.cs)") == [880, 50]
    assert described(rows, "iostat.sda.r_await") == ("ms", "lower")
