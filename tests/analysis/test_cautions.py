from dataclasses import replace

from benchsite.client.gate import judge
from reports.analysis.table import Table
from reports.render.table.caption import caption
from reports.render.table.cells_json import table_json
from tests.analysis.reporting import block, report

CAUTION = "The sides ran on different processors"


def test_a_caution_is_stored_reaches_every_reader_and_stops_the_gate():
    plain = report(block("compare: build"), d="build,qps\nold,10\nnew,5\n").tables["t"]
    table = Table.from_stored(*replace(plain, cautions=[CAUTION]).stored())
    assert caption(table.for_readers()).endswith(f" {CAUTION}.")
    assert table_json(table)["cautions"] == [CAUTION]
    without, with_it = (judge([table_json(each, for_check=True)], [], 0.05) for each in (plain, table))
    assert (without.outcome, with_it.outcome) == ("failed", "incomplete")
    assert with_it.errors == [
        {"message": f"`t`: {CAUTION}; run both on one, or give the read option `fact` as `cpu=any`"}
    ]
