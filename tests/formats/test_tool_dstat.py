from pathlib import Path

import pytest

from results.formats.reader import read
from tests.formats.tool_output import column, fixture_text, read_fixture, read_text

FIXTURES = Path(__file__).parent / "fixtures/system"


@pytest.mark.parametrize(
    ("name", "usr", "read_bytes"),
    [("dstat-time.txt", [60, 62, 24, 20], 1100 * 2**20), ("dstat.txt", [60, 62], 0)],
)
def test_each_column_is_a_metric(name, usr, read_bytes):
    rows = read((FIXTURES / name).read_bytes())
    samples = rows.frame.filter("sample")
    assert (rows.format, samples["m:usr"].to_list(), samples["m:dsk.read"][-1]) == ("dstat", usr, read_bytes)
    assert (samples["d:time"][1], samples["m:csw"][1], samples["m:dsk.writ"][1]) == ("2", 31000, 50 * 2**20)


def test_a_line_that_is_cut_short_is_no_sample():
    rows = read((FIXTURES / "dstat.txt").read_bytes()[:-20] + b"\n")
    assert rows.frame.filter("sample").height == 1
    assert any("does not have the header's 13 numbers" in each.message for each in rows.warnings)


def test_dool_counts_traffic_in_bits_unless_it_shows_bytes():
    text = fixture_text("dool.txt")
    assert column(read_text(text), "dsk.read", period="since boot") == [22e6 / 8]
    assert column(read_text(text.replace("    0 │", "   1B │")), "dsk.read")[0] == 22 * 2**20


def test_the_csv_has_the_same_names_and_each_appended_run():
    text = fixture_text("dool.csv")
    rows = read_text(text + text.replace("--output", "--bytes --output"))
    assert rows.metrics == read_fixture("dool.txt").metrics
    assert column(rows, "dsk.read", time="1") == [393216 / 8, 393216]
    assert column(rows, "run", time="1") == ["1", "2"]


def test_processes_and_missed_ticks_are_passed_over():
    rows = read_text(
        "--total-cpu-usage-- -most-expensive- --epoch---\n"
        "usr sys idl wai stl|  cpu process   |  epoch   \n"
        " 54  10  35   0   0|pytest       0.6|1798698723\n"
        " 91   9   0   0   0|sshd: a b    0.6|1798698728 missed 2 ticks\n"
    )
    assert column(rows, "usr", time="5") == [91]


@pytest.mark.parametrize(("row", "used"), [("2.5e+11,7", 2.5e11), ("25,7,", 25)])
def test_csv_with_an_exponent_or_a_last_comma(row, used):
    rows = read_text(f'"Dstat 0.7.3 CSV output"\n"memory usage",\n"used","free"\n{row}\n')
    assert column(rows, "memory-usage.used") == [used]
