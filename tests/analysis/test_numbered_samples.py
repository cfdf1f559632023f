import pytest

from tests.analysis.reporting import dataset, report
from tests.formats.tool_output import fixture_text


@pytest.mark.parametrize(("clock", "label"), [("", "sample number"), ("-wide-timestamps", "time")])
def test_samples_with_no_times_are_not_shown_as_times(clock, label):
    data = dataset({"a.txt": fixture_text(f"vmstat{clock}.txt")})
    [table] = report("```chart\nfrom: d\nmetrics: cs\ntype: line\nx: time\n```", d=data).tables.values()
    assert table.axes["time"].label == label
