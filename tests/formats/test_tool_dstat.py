from pathlib import Path

import pytest

from results.formats.reader import read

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
    rows = read((FIXTURES / "dstat.txt").read_bytes()[:-20])
    assert rows.frame.filter("sample").height == 1
    assert any("does not have the header's 13 numbers" in each.message for each in rows.warnings)
