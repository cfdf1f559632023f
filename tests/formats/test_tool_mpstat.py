import re

import pytest

from tests.formats.tool_output import check_damage, column, fixture_text, read_fixture, read_text

TEXT = fixture_text("mpstat.txt")


@pytest.mark.parametrize(
    ("clock", "average", "mark"),
    [
        (r"12:00:\1", "Average:", "."),
        (r"12:00:\1 AM", "Average:", "."),
        (r"12.00.\1", "Moyenne :", ","),
        (r"12时00分\1秒", "平均时间:", "."),
    ],
)
def test_samples_by_cpu_without_the_averages(clock, average, mark):
    rows = read_text(
        re.sub(r"12:00:(\d\d)", clock, TEXT.replace(".00", f"{mark}00")).replace("Average:", average)
    )
    assert (rows.format, rows.dimensions, rows.warnings) == ("mpstat", ["cpu", "time"], [])
    assert (column(rows, "time", cpu="all"), column(rows, "%usr", cpu="all")) == (["1", "2"], [50, 60])


def test_a_report_at_its_headers_time_is_since_boot():
    rows = read_text("".join(TEXT.replace("12:00:00", "12:00:01").splitlines(keepends=True)[:4]))
    assert column(rows, "%usr", period="since boot") == [50]


def test_averages_are_read_where_there_is_nothing_else():
    assert column(read_text(TEXT[TEXT.index("Average:") :]), "%usr") == [55, 65, 45]


def test_the_banner_gives_facts():
    assert read_text(TEXT).facts == {"kernel": "6.1.0", "architecture": "x86_64", "cpus": "2"}
    assert read_fixture("iostat.txt").facts.keys() == {"kernel", "architecture", "cpus"}


@pytest.mark.parametrize(("cut", "idle"), [(1, [35]), (2, [])])
def test_a_last_line_without_its_end_is_read_if_it_is_whole(cut, idle):
    rows = read_text(TEXT[: TEXT.rindex("35.00\n", 0, TEXT.index("Average")) + 6 - cut])
    assert column(rows, "%idle", cpu="1", time="2") == idle


def test_damage():
    check_damage("mpstat", "mpstat.txt", rounds=30)
