from tests.corpus import needs_corpus
from tests.formats.tool_output import (
    check_damage,
    check_detection,
    check_facts,
    column,
    count,
    described,
    read_fixture,
    read_text,
    value,
    warned,
)

HEADER = " r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa\n"


def row(cs, free=900000):
    return f" 1  0 0 {free} 10 20 0 0 1 2 30 {cs} 1 1 98 0\n"


def test_the_first_report_is_no_sample():
    rows = read_fixture("vmstat.txt")
    assert rows.format == "vmstat"
    assert column(rows, "cs", period="since boot", time=None) == [717]
    assert column(rows, "cs", period=None) == [3666, 2808]
    assert column(rows, "sample") == [False, True, True]
    assert warned(rows, "are numbered")


def test_times_come_from_the_file_or_else_the_option():
    spaced = read_fixture("vmstat.txt", interval=5)
    assert column(spaced, "time") == ["5", "10"]
    stamped = read_fixture("vmstat-wide-timestamps.txt", interval=5)
    assert column(stamped, "time") == ["2", "4"]
    assert described(stamped, "gu") == ("%", "none")
    assert not warned(spaced, "are numbered")


def test_a_date_before_every_line_and_a_clock_that_goes_back():
    clocks = ["02:59:40", "02:59:40", "02:59:50", "02:00:00", "02:00:10"]
    lines = [HEADER, row(1), row(2), row(3), row(4)]
    rows = read_text("".join(f"Sun Oct 25 {at} 2020 {line}" for at, line in zip(clocks, lines, strict=True)))
    assert column(rows, "cs") == [1, 2, 3, 4]
    assert column(rows, "time") == ["10", "20", "30"]
    assert warned(rows, "clock goes back")


def test_a_damaged_sample_keeps_its_place_in_time():
    rows = read_text(HEADER + row(1) + row("2x") + row(3) + row(4)[:12] + "\n")
    assert column(rows, "cs", time="2") == [3]
    assert warned(rows, "2 times: lines 3, 5")


def test_one_report_under_each_header_is_never_a_sample():
    rows = read_text(HEADER + row(1) + HEADER + row(2))
    assert column(rows, "sample") == [False, False]


def test_memory_that_looks_scaled_has_no_unit_until_it_is_given():
    rows = read_text(HEADER + row(1, free=3900))
    assert warned(rows, "-S M")
    assert described(rows, "free")[0] is None
    rows = read_text(HEADER + row(1, free=3900), unit={"free": "MiB"})
    assert (described(rows, "free")[0], column(rows, "free")) == ("MiB", [3900])


def test_damage():
    check_damage("vmstat", "vmstat.txt", "vmstat-wide-timestamps.txt")


@needs_corpus
def test_corpus():
    check_detection("vmstat", "vmstat/*")
    boot = value("cs", period="since boot", time=None)
    check_facts("vmstat/ubuntu18_repeated_header.txt", boot, value("cs", time="1"), count("time"))
    check_facts(
        "vmstat/centos7_active_timestamp.txt",
        boot,
        value("cs", time="5"),
        count("time"),
        value("inact", time="5"),
    )
    check_facts(
        "vmstat/during_sysbench.txt", boot, value("cs", time="1"), count("time"), value("bo", time="1")
    )
