from statistics import median

import pytest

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
    warned,
)

FILES = [f"iostat{kind}.txt" for kind in ("", "-extended-timestamps", "-human", "-short", "-old")]


def test_cpu_and_devices_share_a_time():
    rows = read_fixture("iostat.txt", interval=10)
    assert column(rows, "%user", device=None, time="10") == [61.11]
    assert column(rows, "wkB/s", device="vda", period=None) == [64, 96]
    assert column(rows, "tps", period="since boot", time=None) == [290.12]


@pytest.mark.parametrize("name", FILES[:3])
def test_kilobytes_megabytes_and_suffixes_are_one_metric(name):
    rows = read_fixture(name)
    assert column(rows, "rkB/s", period="since boot") == [pytest.approx(2678, rel=0.01)]
    assert described(rows, "rkB/s") == ("KiB/s", "none")


def test_split_tables_are_one_report():
    rows = read_fixture("iostat-human.txt")
    assert column(rows, "device") == ["vda", "vda"]
    assert column(rows, "%util", time=None) == [2.6]


def test_old_names_sectors_wrapped_lines_and_midnight():
    rows = read_fixture("iostat-old.txt")
    assert column(rows, "device", time="10") == ["sda", "a-long-volume-name"]
    assert column(rows, "rkB/s", time="10") == [1600, 320]
    assert column(rows, "areq-sz", time="10") == [16, 8]
    assert column(rows, "aqu-sz", time="10") == [0.75, 0.3]


def test_without_the_since_boot_report_all_are_samples():
    rows = read_fixture("iostat-short.txt")
    assert "period" not in rows.dimensions
    assert column(rows, "time", device="vda") == ["1", "2"]


def test_each_run_in_a_file_has_its_own_since_boot_report():
    rows = read_text(fixture_text("iostat.txt") * 2)
    assert column(rows, "tps", period=None) == [13, 6, 13, 6]
    assert column(rows, "run", device="vda", time="1") == ["1", "2"]


def test_reports_without_active_devices_still_take_time():
    header = "Device tps kB_read/s kB_wrtn/s\n"
    rows = read_text(f"{header}sda 1 1 1\n\n{header}\n{header}sdb 2 2 2\nsdc 3 3\n")
    assert column(rows, "time") == ["2"]
    assert warned(rows, "does not fit") == [8]


def test_an_ordinary_table_of_devices_is_not_iostat():
    assert read_text("Device,r/s,w/s,%util\nsda,1,2,3\n").format != "iostat"


def test_damage():
    check_damage("iostat", *FILES, rounds=60)


@needs_corpus
def test_corpus():
    check_detection("iostat", "iostat/*", "studies/stalls.iostat.txt")
    boot = {"device": "sda", "period": "since boot", "time": None}
    check_facts("iostat/centos7_x.txt", value("r/s", **boot), value("w_await", **boot))
    check_facts("iostat/ubuntu20.10_x.txt", *(value(name, **boot) for name in ("r/s", "wkB/s", "%util")))
    check_facts(
        "iostat/intervals_during_sysbench.txt",
        value("w/s", **boot),
        value("w/s", time="1"),
        value("%user", time="1"),
    )
    reads = column(read((CORPUS / "studies/stalls.iostat.txt").read_bytes()), "r/s", period=None)
    assert (median(reads), min(reads)) == (92068, 3565)
