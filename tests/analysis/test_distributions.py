"""Boxes and cumulative distributions, from each form that observations come in."""

import numpy as np
import pytest

from reports.analysis.stages.judged import judged_cells
from reports.render.table import caption
from reports.render.table.charts import chart_descriptions
from reports.render.table.view import View
from tests.analysis.reporting import block, chart, csv, dataset, everything_rendered, mistake, report, table

SAMPLES = """
sysbench 1.0.20 (using system LuaJIT 2.1.0-beta3)
Number of threads: 8
{}
SQL statistics:
    transactions:                        600    (200.00 per sec.)
Latency (ms):
         avg:                                    4.50
""".format(
    "\n".join(
        f"[ {time}s ] thds: 8 tps: {tps} qps: 10.00 (r/w/o: 7.00/2.00/1.00) "
        "lat (ms,95%): 5.00 err/s: 0.00 reconn/s: 0.00"
        for time, tps in enumerate((100.0, 400.0, 150.0), 1)
    )
)
HISTOGRAM = "config,bucket,count\na,500us,10\na,1ms,60\na,2s,30\nb,500us,80\nb,1ms,20\nb,2s,0\n"


def boxes(panel):
    return [point["box"] for series in panel["series"] for point in series["points"]]


def curve(series):
    return [(point["x"], point["y"]) for point in series["points"]]


def test_many_rows_become_a_few_numbers_which_agree_with_numpy():
    observed = np.random.default_rng(0).lognormal(0, 2, 3000)
    rows = dataset(csv("config,latency", (("a", each) for each in observed)))
    box, cdf = (table(f"type: {kind}", rows, "chart") for kind in ("box", "cdf"))
    assert (box.cells.height, cdf.cells.height, cdf.cells["repeats"].count()) == (7, 104, 0)
    [drawn], [curves] = chart_descriptions(box), chart_descriptions(cdf)
    assert list(boxes(drawn)[0].values()) == pytest.approx(
        np.percentile(observed, [0, 1, 25, 50, 75, 99, 100])
    )
    values, shares = np.transpose(curve(curves["series"][0]))
    assert (observed[:, None] <= values).mean(axis=0) == pytest.approx(shares, abs=1.01 / 3000)
    assert drawn["y"]["log"]
    assert curves["x"]["log"]
    assert "of 3,000 values" in caption.caption(box)


def test_repeats_get_a_box_for_each_place():
    rows = [
        (test, config, run, base + run)
        for test, config, base in (("a", "x", 0), ("a", "y", 10))
        for run in (1, 2, 3)
    ]
    [panel] = chart("type: box; series: config", csv("test,config,run,ms", rows))
    assert (panel["x"]["labels"], [box["median"] for box in boxes(panel)]) == (["a"], [2, 12])


def test_a_filter_that_keeps_part_of_a_box_draws_none_of_it():
    computed = table("type: box", "config,run,ms\nadmin,1,1\nadmin,2,3\nb,1,2\nb,2,4\n", "chart")
    [panel] = chart_descriptions(View(filter="min").narrowed(computed))
    assert panel["x"]["labels"] == ["admin"]


def test_samples_are_read_without_naming_time_where_the_metric_has_them():
    [panel] = chart("type: box; y: tps", dataset({"run1.txt": SAMPLES}))
    assert (boxes(panel)[0]["median"], boxes(panel)[0]["max"]) == (150, 400)
    two = dataset(
        {"run1.txt": SAMPLES, "run2.txt": SAMPLES.replace("4.50", "5.50").replace("200.00", "220.00")}
    )
    assert boxes(chart("type: box; y: latency_avg", two)[0])[0]["median"] == 5
    assert boxes(chart("type: box; y: tps; where: {time: null}", two)[0])[0]["median"] == 210


@pytest.mark.parametrize("keys", ["x: bucket", "compare: {along: bucket, as: share}"])
def test_a_histogram_gives_its_shares_at_its_buckets(keys):
    [panel] = chart(f"type: cdf; {keys}", dataset(HISTOGRAM, dims="config,bucket"))
    assert (panel["x"]["title"], curve(panel["series"][0])) == (
        "bucket (ms)",
        [(0.5, 0.1), (1, 0.7), (2000, 1)],
    )


def test_a_histograms_percentiles_are_its_buckets_and_rank_it():
    [panel] = chart("type: box; y: bucket; order: {config: lowest}", dataset(HISTOGRAM, dims="config,bucket"))
    assert panel["x"]["labels"] == ["b", "a"]
    assert [list(box.values()) for box in boxes(panel)] == [
        [0.5] * 5 + [1, 1],
        [0.5, 0.5, 1, 1, 2000, 2000, 2000],
    ]


@pytest.mark.parametrize(
    ("name", "counts", "keys", "shares", "is_guessed"),
    [
        ("bucket", (10, 70, 90, 100, 100), "", (0.1, 0.7, 0.9, 1, 1), True),
        ("le", (10, 70, 100), "", (0.1, 0.7, 1), True),
        ("bucket", (10, 70, 100), "cumulative: true", (0.1, 0.7, 1), False),
        ("bucket", (10, 20, 70), "", (0.1, 0.3, 1), False),
        ("le", (10, 60, 30), "", (0.1, 0.7, 1), False),
        ("bucket", (20,) * 5, "", (0.2, 0.4, 0.6, 0.8, 1), False),
        ("bucket", (5, 10, 15, 20, 50), "cumulative: false", (0.05, 0.15, 0.3, 0.5, 1), False),
    ],
)
def test_cumulative_counts_are_not_added_up_again(name, counts, keys, shares, is_guessed):
    rows = csv(f"{name},count", [*enumerate(counts, 1)][::-1])
    computed = table(f"type: cdf; x: {name}; {keys}", dataset(rows, dims=name), "chart")
    assert curve(chart_descriptions(computed)[0]["series"][0]) == [*enumerate(shares, 1)]
    assert "add up to 100%" not in caption.caption(computed)
    assert any("never fall" in each for each in computed.warnings) == is_guessed


def test_an_unbounded_bucket_counts_but_is_not_drawn():
    rows = "config,le,count\na,1,10\na,2,95\na,+Inf,100\nb,1,80\nb,2,100\nb,+Inf,100\n"
    [panel] = chart("type: cdf; x: le", rows)
    assert [curve(each) for each in panel["series"]] == [[(1, 0.1), (2, 0.95)], [(1, 0.8), (2, 1)]]
    [box] = boxes(chart("type: box; y: le; where: {config: b}", rows)[0])
    assert (box["p75"], box["max"]) == (1, 2)
    assert "above the last `le`" in str(mistake(block("type: box; y: le", "chart"), d=rows))


def test_curves_with_an_unbounded_bucket_are_ranked_by_their_medians():
    counts = {"a": (1, 2, 100), "b": (10, 95, 100), "c": (80, 99, 100)}
    rows = [(name, *each) for name, own in counts.items() for each in zip((1, 2, "+Inf"), own, strict=True)]
    for order, first in (("lowest", ["c", "b"]), ("highest", ["a", "b"])):
        keys = f"type: cdf; x: le; order: {{config: {order}}}; top: {{config: 2}}"
        [panel] = chart(keys, csv("config,le,count", rows))
        assert [each["name"] for each in panel["series"]] == first


@pytest.mark.parametrize(("name", "keys"), [("count", ""), ("hits", "x: latency_ms; y: hits")])
def test_a_column_of_counts_weighs_the_one_beside_it(name, keys):
    [panel] = chart(f"type: cdf; {keys}", f"latency_ms,{name}\n0.5,10\n0.75,30\n1.25,60\n")
    assert curve(panel["series"][0]) == [(0.5, 0.1), (0.75, 0.4), (1.25, 1)]


def test_with_compare_a_box_is_of_the_ratios_and_outsiders_get_only_its_numbers():
    rows = [
        (f"secret{i}", config, qps)
        for i in range(5)
        for config, qps in (("old", 1000), ("new", 1000 + 100 * i))
    ]
    computed = table("type: box; compare: config", csv("test,config,qps", rows), "chart")
    [panel] = chart_descriptions(computed.for_readers())
    assert (panel["x"]["labels"], boxes(panel)[0]["p25"], boxes(panel)[0]["median"]) == (["new"], 1.1, 1.2)
    assert computed.for_readers().cells.height == 7
    assert "secret" not in everything_rendered(computed.for_readers())


def test_members_are_told_what_a_box_takes_in_and_checks_still_fail():
    rows = "config,host,ms\na,h1,1\na,h2,2\na,h3,9\n"
    computed = table('type: box; x: config; check: {sla: "ms < 5"}', rows, "chart")
    assert "every value of `host`" in computed.warnings[0]
    assert chart_descriptions(computed)[0]["series"][0]["points"][0]["failed"]
    assert judged_cells(computed).height == 1
    assert not report(block("type: box; x: config; repeats: host", "chart"), d=rows).tables["t"].warnings


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("type: cdf", "a histogram's buckets in `x`"),
        ("type: cdf; x: config", "must be numbers or like quantities"),
        ("type: box; y: bucket; x: bucket", "cannot be placed too"),
        ("type: box; y: bucket; compare: config", "compare: null"),
        ("type: cdf; x: bucket; cumulative: true", "a count falls"),
        ("type: cdf; cumulative: true", "no buckets are named"),
        ("cumulative: true", "needs `type: box`"),
        ("type: box; summary: max", "no `summary`"),
    ],
)
def test_mistakes(keys, message):
    assert message in str(mistake(block(keys, "chart"), d=dataset(HISTOGRAM, dims="config,bucket")))
