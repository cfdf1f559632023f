"""What a chart's description says: where points go, how far axes reach, stacks, and names."""

import pytest

from reports.render.exports.text_charts import chart_lines
from reports.render.table import caption
from reports.render.table.chart_colors import PALETTE, color_indexes, look_of
from tests.analysis.reporting import block, chart, csv, dataset, mistake, table

DAY = 86_400_000
PARTS = "config,wal_ms,lock_us,cpu_ms\nold,2,1500,4\nnew,5.5,500,4\n"


def of_points(series, key):
    return [point.get(key) for point in series["points"]]


def test_dates_of_any_form_are_spaced_by_time():
    dates = ["2026-01-01", "2026-01-02T14:00:00+02:00", "2026-01-02 06:00", "2026-05", "2026/5/2"]
    [panel] = chart(
        "type: line; x: day", dataset(csv("day,qps", zip(dates, range(1, 6), strict=True)), dims="day")
    )
    [series] = panel["series"]
    days = [(x - series["points"][0]["x"]) / DAY for x in of_points(series, "x")]
    assert (days, of_points(series, "y")) == ([0, 1.25, 1.5, 120, 121], [1, 3, 2, 4, 5])
    assert of_points(series, "gap") == [None, None, None, True, None]


@pytest.mark.parametrize(
    ("name", "a", "b", "after_gaps"),
    [
        ("threads", [1, 2, 8], [1, 2, 4, 8], ["8"]),
        ("threads", [1, 4, 16], [2, 8, 32], []),  # each has steps of its own
        ("threads", [*range(1, 17), 32, 64], [1], []),
        ("time", [1, 2, 3, 4, 7, 8], [1], ["7"]),
        ("time", [0, 10, 20, 30], range(31), []),  # it is only sampled less often
        (
            "date",
            ["2031-01-01", "2031-01-03", "2031-01-05"],
            [f"2031-01-0{day}" for day in range(1, 6)],
            ["2031-01-03", "2031-01-05"],
        ),
    ],
)
def test_a_line_knows_where_results_are_missing(name, a, b, after_gaps):
    rows = [(config, x, 5) for config, xs in (("a", a), ("b", b)) for x in xs]
    [panel] = chart(
        f"type: line; x: {name}; series: config",
        dataset(csv(f"config,{name},qps", rows), dims=f"config,{name}"),
    )
    assert [point["at"][0] for point in panel["series"][0]["points"] if point.get("gap")] == after_gaps


def test_a_step_that_only_other_panels_have_is_missing_too():
    rows = "test,threads,qps\na,1,1\na,4,3\nb,1,1\nb,2,2\nb,4,3\n"
    first, _ = chart("type: line; x: threads; facet: test", rows)
    assert (first["x"]["labels"], of_points(first["series"][0], "gap")) == (["1", "2", "4"], [None, True])


def test_a_thinned_line_keeps_the_ends_of_its_gap():
    rows = [(time, 100 + time % 7) for time in (*range(3001), *range(4000, 7000))]
    [panel] = chart("type: line; x: time", dataset(csv("time,qps", rows), dims="time"))
    points = panel["series"][0]["points"]
    [after] = [index for index, point in enumerate(points) if point.get("gap")]
    assert (points[after - 1]["x"], points[after]["x"]) == (3000, 4000)


def test_a_huge_interval_does_not_stretch_the_axis_and_a_modest_one_does():
    [panel] = chart("x: test", "test,run,ms\na,1,25\na,2,3\nb,1,20\nb,2,20.5\n")
    huge, modest = of_points(panel["series"][0], "high")
    assert (huge > 1e6, panel["y"]["span"]) == (True, (0, modest))
    assert panel["key"] == ["An arrow marks what goes beyond the axis."]


@pytest.mark.parametrize(("largest", "is_shared"), [(50, True), (5000, False)])
def test_panels_share_a_scale_unless_one_would_be_flattened(largest, is_shared):
    small, _ = chart("x: threads; facet: test", f"test,threads,qps\na,1,10\nb,1,{largest}\n")
    assert (small["y"]["span"], small["y"]["common"], small["y"]["shared"]) == (
        (0, 10),
        (0, largest),
        is_shared,
    )


def test_a_range_is_written_as_its_axis_is_labelled():
    keys = "compare: {along: config, as: percent}; x: test; range: [null, 25]"
    [panel] = chart(keys, "test,config,qps\na,old,10\na,new,30\n")
    assert panel["y"]["range"] == [None, 1.25]
    assert chart_lines(panel)[1].endswith("#>")


def test_metrics_stack_in_one_unit_under_their_total():
    [panel] = chart("stack: true", PARTS)
    assert [of_points(each, "y") for each in panel["series"]] == [[2, 5.5], [1.5, 0.5], [4, 4]]
    assert (panel["x"]["totals"], panel["y"]["span"], panel["y"]["title"]) == (["7.5", "10.0"], (0, 10), "ms")


def test_a_converted_metric_says_that_its_name_has_another_unit():
    computed = table("stack: true", "config,wal_us,exec_ms\nold,500,2\n", "chart")
    assert "wal_us (us), exec_ms (in us)" in caption.caption(computed)


def test_differences_stack_both_ways_from_zero():
    [panel] = chart("stack: true; compare: {along: config, as: difference}", PARTS)
    assert (panel["x"]["labels"], panel["x"]["totals"]) == (["new"], ["+2.5"])
    assert (panel["y"]["span"], panel["y"]["reference"]) == ((-1, 3.5), 0)
    assert panel["y"]["title"] == "difference against old (ms)"


def test_a_stack_with_an_unknown_part_has_no_total():
    rows = "config,part,ms\nold,wal,1\nold,cpu,2\nnew,wal,3\n"
    [panel] = chart("stack: true; compare: {along: config, as: difference}; series: part", rows)
    assert panel["x"]["totals"] == ["incomplete"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("stack: true; y: [ms, qps]", "cannot be stacked"),
        ("stack: true; y: ms; compare: config", "ratios do not add up"),
        ("stack: true; y: ms; compare: {along: config, as: difference}; series: config", "do not add up"),
        (
            "stack: true; y: ms; compare: {along: config, as: share}; series: test",
            "only that can be `series`",
        ),
        ("stack: true; y: ms; x: [test, config]", "needs `series`"),
        ("stack: true; y: ms; type: line", "needs `type: bar`"),
        ("stack: true; y: ms; log: y", "linear axis from 0"),
        ("log: y; range: [0, 2]", "must be above 0"),
        ("log: y; compare: {along: config, as: difference}", "no logarithmic axis"),
        ("range: [2, 1]", "from the lower end"),
    ],
)
def test_keys_that_make_no_sense_together(keys, message):
    rows = "test,config,ms,qps\na,old,1,2\na,new,2,3\n"
    assert message in str(mistake(block(keys, "chart"), d=rows))


def test_what_names_share_and_their_baseline_are_said_once():
    names = [f"innodb.my8028_rel_o2nofp.{end}" for end in ("base", "sync", "nosync")]
    [panel] = chart("compare: config; x: test", csv("test,config,qps", (("a", name, 5) for name in names)))
    assert [(each["name"], each["dims"]["config"]) for each in panel["series"]] == [
        ("sync", names[1]),
        ("nosync", names[2]),
    ]
    assert panel["y"]["title"] == "qps ratio against base"
    assert panel["notes"] == ["config is short for innodb.my8028_rel_o2nofp.*"]


def test_a_dozen_series_have_a_dozen_colours_whatever_came_before():
    def figure(keys):
        return [{"series": [{"color": key} for key in keys]}]

    indexes = color_indexes([figure("abcde"), figure("aFGHIJKLMNOP")])
    assert {look_of(indexes[key])[0] for key in "aFGHIJKLMNOP"} == set(PALETTE)


def test_a_version_has_one_colour_with_or_without_its_product():
    rows = "product,version,qps\nmysql,8.0,1\nmysql,8.4,2\nmariadb,11.4,3\n"
    [lines], [bars] = chart("series: [product, version]", rows), chart("x: version; repeats: product", rows)
    assert [each["color"] for each in lines["series"]] == bars["x"]["colors"] == ["8.0", "8.4", "11.4"]
