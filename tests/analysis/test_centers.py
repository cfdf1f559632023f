"""Both sides of a ratio have one kind of centre, and a share counts the runs that lack its part."""

from dataclasses import replace

import polars as pl
import pytest

from reports.analysis.rebase import rebased
from reports.analysis.table import Table
from reports.render.table.caption import caption
from reports.render.table.cell_details import cell_details
from tests.analysis.reporting import cell, csv, dataset, table, values

STALLS = {"x": {"a": [0, 1, 100], "b": [1, 2, 101], "c": [30, 31, 32]}, "y": dict.fromkeys("abc", (1, 4, 16))}
ROWS = [(t, c, run, n) for t in STALLS for c in "abc" for run, n in enumerate(STALLS[t][c])]
DATA = csv("test,config,run,stalls", ROWS)
MEANS = [101 / 3, 104 / 3, 31]


@pytest.mark.parametrize(
    ("base", "ratios"),
    [("a", [104 / 101, 93 / 101]), ("previous", [104 / 101, 93 / 104]), ("best", [101 / 93, 104 / 93, 1])],
)
def test_a_zero_makes_its_whole_row_arithmetic(base, ratios):
    computed = table(f"compare: {{along: config, base: {base}}}", DATA)
    assert values(computed, test="x") == pytest.approx(MEANS)
    assert values(computed, test="y") == pytest.approx([4, 4, 4])
    assert values(computed, "ratio", test="x") == pytest.approx(ratios)
    assert cell(computed, "ratio", test="x", of="b")["direction"] == "worse"
    assert "or the arithmetic mean on both sides" in caption(computed)


def test_the_caption_and_the_panel_name_the_mean_where_values_are_hidden_too():
    computed = table("where: {test: x}; compare: config; show: [ratios]", DATA)
    assert "Values are the arithmetic mean of 3 runs" in caption(computed.for_readers())
    details = cell_details(computed, computed.shown_cells.row(0, named=True))
    assert [operand.center for operand in details.operands] == ["mean of 3"] * 2
    assert "Both sides are arithmetic means." in details.remarks


def test_another_baseline_divides_like_centres_even_in_a_table_of_the_first_release():
    computed = table("where: {test: x}; rows: test; cols: config", DATA)
    assert values(computed) == pytest.approx(MEANS)
    geomeans = pl.Series("value", [101 / 3, 202 ** (1 / 3), 29760 ** (1 / 3)])
    old = replace(computed, cells=computed.cells.with_columns(geomeans, arithmetic=None))
    for given in (computed, Table.from_stored(*old.stored())):
        turned = rebased(given, 0)
        assert values(turned) == pytest.approx(MEANS)
        assert values(turned, "ratio") == pytest.approx([104 / 101, 93 / 101])


SHARE = "compare: {along: op, as: share}"
LONG = "op,run,count\nread,1,14\nscan,1,2\nread,2,14\nwrite,2,1\n"


@pytest.mark.parametrize(
    ("keys", "files"),
    [
        (SHARE, LONG),
        (f"{SHARE}; reduce: {{over: repeats, stat: mean}}", LONG),
        (f"{SHARE}; reduce: {{over: run, stat: sum}}", LONG),
        (SHARE, {"run1.csv": "op,count\nread,14\nscan,2\n", "run2.csv": "op,count\nread,14\nwrite,1\n"}),
        ("compare: {along: metric, as: share}", "test,run,read_ms,scan_ms,write_ms\nx,1,14,2,\nx,2,14,,1\n"),
        ("compare: {along: metric, as: share}", "test,read_ms,scan_ms,write_ms\nx,14,2,\nx,14,,1\n"),
    ],
)
def test_a_share_counts_the_runs_that_lack_its_part(keys, files):
    assert values(table(keys, dataset(files)), "share") == pytest.approx([28 / 31, 2 / 31, 1 / 31])


def test_a_part_without_a_value_is_missing_and_not_zero():
    computed = table(SHARE, "op,run,count\nread,1,3\nscan,1,1\nread,2,3\nscan,2,NA\n")
    assert values(computed, "share") == pytest.approx([0.75, 0.25])


def test_parts_that_were_measured_apart_lack_nothing():
    files = {
        f"run{n}.csv": f"op,count\n{kind},{count}\n" for n, (kind, count) in enumerate(["a3", "a3", "b1"])
    }
    assert values(table(SHARE, dataset(files)), "share") == pytest.approx([0.75, 0.25])


def test_a_summary_of_shares_counts_the_rows_that_lack_a_part():
    computed = table(f"{SHARE}; summary: mean", "test,op,count\nx,read,3\nx,scan,1\ny,read,5\n")
    assert values(computed, "summary") == pytest.approx([0.875, 0.125])
    assert cell(computed, "summary", value=0.125)["note"] == "2 of 2"
