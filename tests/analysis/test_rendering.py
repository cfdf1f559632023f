"""Charts, numbers in prose, and what readers outside the project get."""

import re

import numpy as np
import pytest

from reports.analysis.address import AddressError, select, selection_of
from reports.render.prose.prose import article
from reports.render.prose.references import cell_named
from reports.render.table.html_table import HtmlTable
from tests.analysis.reporting import (
    block,
    cells,
    chart,
    csv,
    dataset,
    everything_rendered,
    html,
    report,
    table,
)

SWEEP = """
test,threads,config,qps
scan,1,old,100
scan,1,new,150
scan,8,old,400
scan,8,new,200
"a, b=c",1,old,10
"""


def points(series):
    return [(point["x"], point["y"]) for point in series["points"]]


def test_a_line_per_series_and_a_panel_per_facet():
    first, _ = chart(
        "type: line; x: threads; y: qps; series: config; facet: test; log: y; zero: false", SWEEP
    )
    assert (first["title"], first["x"]["labels"], first["y"]["log"], first["y"]["zero"]) == (
        "scan",
        ["1", "8"],
        True,
        False,
    )
    assert {each["name"]: points(each) for each in first["series"]} == {
        "old": [(0, 100), (1, 400)],
        "new": [(0, 150), (1, 200)],
    }


def test_with_compare_a_chart_plots_ratios():
    [panel] = chart("where: {test: scan}; compare: config; x: threads", SWEEP)
    assert (points(panel["series"][0]), panel["y"]["reference"]) == ([(0, 1.5), (1, 0.5)], 1)


def test_with_summary_a_chart_plots_it():
    [panel] = chart("compare: config; x: config; summary: max", SWEEP)
    assert (panel["x"]["labels"], points(panel["series"][0])) == (["new"], [(0, 1.5)])


def test_the_bars_of_every_panel_run_one_way():
    panels = chart("x: test; facet: config", "test,config,qps\nx,A,1\na-long-name-for-a-test,B,2")
    assert [panel["horizontal"] for panel in panels] == [True, True]


def test_thinning_keeps_the_stall_and_the_spike():
    qps = np.random.default_rng(0).normal(1000, 10, 20_000)
    qps[7777], qps[7778] = 3, 5000
    [panel] = chart("type: line; x: second", dataset(csv("second,qps", enumerate(qps)), dims="second"))
    kept = points(panel["series"][0])
    assert 1500 < len(kept) <= 2000
    assert {(0, qps[0]), (7777, 3), (7778, 5000), (19_999, qps[-1])} <= set(kept)
    assert kept == sorted(kept)


TRADE = "config,qps,latency\na,10,1\nb,20,2\ntwin,20,2\nslow,20,3\nc,30,9\nd,5,1"
SCATTER = "type: scatter; x: latency; y: qps; pareto: true"


@pytest.mark.parametrize(
    ("keys", "front"),
    [
        ("", {"a", "b", "twin", "c"}),
        ("order: {metric: [qps]}", {"a", "b", "twin", "c"}),
        ('check: {sla: "latency != 2"}', {"a", "slow", "c"}),
    ],
)
def test_the_pareto_front_follows_both_directions(keys, front):
    [panel] = chart(f"{SCATTER}; {keys}", TRADE)
    found = panel["series"][0]["points"]
    assert {point["label"] for point in found if point.get("pareto")} == front
    assert (len(found), panel["x"]["title"], found[-1]["x"], found[-1]["y"]) == (6, "latency", 9, 30)


def test_each_facet_of_ratios_has_its_own_front():
    data = "test,config,qps,latency\nx,A,1,1\nx,B,2,1\nx,C,3,1"
    panels = chart(f"{SCATTER}; compare: config; facet: config", data)
    assert [panel["series"][0]["points"][0].get("pareto") for panel in panels] == [True, True]


@pytest.mark.parametrize(
    ("reference", "printed"),
    [
        ('t[test="scan", threads=1, config=new]', "150"),
        ("t[test=scan, threads=1, config=patched]", "150"),
        ("t[test=scan, threads=8, of=new]", "0.50"),
        ('t[test=scan, threads=8, pair="new / old"]', "0.50"),
        ('t[test="a, b=c", config=old]', "10"),
        ("t[stat=max]", "1.50"),
        ("t[test=scna]", "no `test` value `scna`; did you mean `scan`?"),
        ("t[thread=1]", "no dimension `thread`; did you mean `threads`?"),
        ("t[test=scan, of=new]", "2 cells of `t` match; say which, with `threads`"),
        ('t[test="a, b=c", of=new]', "that cell has no number: missing"),
        ('t[test="a, b=c", threads=8]', "`t` has no such cell"),
        ("tt", "no block or param `tt`; did you mean `t`?"),
        ("t[scan]", "expected name=value, not `scan`"),
    ],
)
def test_references(reference, printed):
    source = block("compare: config; summary: max; rename: {new: patched}") + f"{{{{ {reference} }}}}"
    assert report(source, d=SWEEP).numbers == [printed]


def test_prose_links_numbers_and_shows_errors_in_place():
    source = (
        block("compare: config; summary: max") + "Best {{ t[stat=max] }}, {{ t[test=gone] }}, `{{ code }}`."
    )
    references = report(source, d=SWEEP).references
    member, reader = (article(source, str, references, explain_errors=each).html for each in (True, False))
    assert 'href="#block-t"' in member
    assert '>1.50</a> <small class="caveat">(2 of 3 rows)</small>' in member
    assert "<code>{{ code }}</code>" in member
    assert ("gone" in member, "gone" in reader, "number not available" in reader) == (True, False, True)


@pytest.mark.parametrize(
    "keys", ["compare: config; summary: [min, max]", "compare: {along: config, as: share}"]
)
def test_every_cell_has_an_address_of_its_own(keys):
    computed = table(keys, SWEEP)
    for cell in computed.shown_cells.iter_rows(named=True):
        address = selection_of(computed, cell).address(computed)
        assert select(computed, address).cells(computed)["id"].to_list() == [cell["id"]]


SECRETS = """
secret_dim,config,run,secret_qps,secret_other,note
secret_test,secret_old,1,7771,1,secret_note
secret_test,secret_old,2,7771,1,secret_note
secret_test,secret_new,1,15542,1,secret_note
secret_test,secret_unpaired,1,3,1,secret_note
secret_filtered,secret_new,1,5,1,secret_note
y,secret_old,1,7771,1,secret_note
y,secret_new,1,15542,1,secret_note
"""
HIDING = """
where: {secret_dim: [secret_test, y, secret_typo]}
metrics: secret_qps
compare: {along: config, pairs: {gain: [secret_new, secret_old]}}
rename: {secret_dim: test, secret_test: x, secret_old: A, secret_new: B, secret_qps: qps}
"""


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("table", "show: ratios"),
        ("table", "show: ratios; summary: max"),
        ("chart", ""),
        ("chart", "summary: max"),
    ],
)
def test_readers_get_only_what_is_displayed(kind, keys):
    whole = table(HIDING + keys, dataset({"secret_file.csv": SECRETS}), kind)
    view = whole.for_readers()
    output = everything_rendered(view, most_cells=100)
    assert "secret" in everything_rendered(whole)
    assert [word for word in ("secret", "7771", "7,771", "15542", "15,542") if word in output] == []
    assert {cell["value"] for cell in cells(view, "ratio") + cells(view, "summary")} == {2}
    for keys in ("config=secret_unpaird", "config=secret_unpaired", "of=nothing", "nothing=1"):
        with pytest.raises(AddressError) as error:
            cell_named(view, keys, {})
        assert "secret" not in str(error.value).partition(";")[2]


def test_prose_cannot_quote_what_a_table_does_not_show():
    source = block("compare: config; show: ratios") + "{{ t[test=scan, threads=1, config=old] }}"
    assert report(source, d=SWEEP).numbers == ["`t` has no such cell"]


def test_names_stay_text():
    page = html(
        table("compare: config; facet: test; title: <b>", "test,config,<b>qps\n<b>x,<b>A,1\n<b>x,B,2")
    )
    assert ("<b>" in page, "&lt;b&gt;x" in page) == (False, True)


@pytest.mark.parametrize("height", [100, 101, 120, 121, 400])
def test_the_windows_of_a_long_table_hold_each_row_once(height):
    data = csv(
        "test,config,qps", ((f"t{row}", f"c{col}", row + 1) for row in range(height) for col in range(39))
    )
    written = HtmlTable(table("rows: [test]; cols: [config]", data))
    sent = written.panels(placeholder=lambda panel, start, count: written.window(panel, start))
    assert re.findall(r'"label">t(\d+)<', sent) == [str(row) for row in range(height)]
