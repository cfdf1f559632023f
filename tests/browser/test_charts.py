"""Pointing at charts and zooming them, in the HTML file, which has the site's own scripts."""

import pytest
from playwright.sync_api import expect

from tests.exports.exporting import edition_in, export

BARS = "test,config,qps\n" + "".join(
    f"{test},{config},{qps}\n"
    for test, row in (("a", (900, 10, 400)), ("b", (12, 1000, 300)))
    for config, qps in zip("xyz", row, strict=True)
)
CHART = "```chart\nid: {}\nfrom: runs\n{}\n```\n"
LYING = "rename: {a: a test with a very long name that goes on and on}"
KINDS = {"upright": "", "lying": LYING, "stacked": "stack: true", "lying-stacked": f"stack: true\n{LYING}"}
# Goes along both edges and the middle of each bar. Gives the number of places, and those that missed.
SWEEP = """canvas => {
    const chart = Chart.getChart(canvas), missed = [];
    let count = 0;
    for (const meta of chart.getSortedVisibleDatasetMetas()) for (const bar of meta.data) {
        const [at, end, thickness] = bar.horizontal ? [bar.y, bar.x, bar.height] : [bar.x, bar.y, bar.width];
        for (const side of [-0.48, 0, 0.48]) for (let part = 0.025; part < 1; part += 0.05) {
            const place = [at + side * thickness, bar.base + part * (end - bar.base)];
            const [x, y] = bar.horizontal ? place.reverse() : place;
            const { mode } = chart.options.interaction;
            const [hit] = chart.getElementsAtEventForMode({ native: {}, x, y }, mode, {});
            count++;
            if (hit?.element !== bar) missed.push([x, y]);
        }
    }
    return [count, missed];
}"""
# The foot of the tall bar of `a`, whose centre is further away than that of its tiny neighbour.
FOOT = """canvas => {
    const bar = Chart.getChart(canvas).getDatasetMeta(0).data[0];
    return { x: bar.x + bar.width * 0.4, y: bar.base - 3 };
}"""
LABELS_FIT = """canvas => Chart.getChart(canvas).scales.y.getLabelItems().every(({ label, options }) =>
    [label].flat().every((line) => canvas.getContext("2d").measureText(line).width <= options.translation[0])
)"""


@pytest.fixture
def open_phone(chromium, tmp_path):
    context, faults = chromium.new_context(viewport={"width": 390, "height": 2400}, has_touch=True), []

    def opened(text, rows):
        (path := tmp_path / "report.html").write_text(
            export(edition_in(tmp_path, text, rows), "html"), "utf-8"
        )
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert faults == []


def test_every_place_in_a_bar_gives_that_bar(open_phone):
    page = open_phone(
        "".join(CHART.format(name, f"x: test\nseries: config\n{keys}") for name, keys in KINDS.items()), BARS
    )
    expect(page.locator("canvas[width]")).to_have_count(4)
    for canvas in page.locator("canvas").all():
        assert canvas.evaluate(SWEEP) == [360, []]
        assert canvas.evaluate(LABELS_FIT)
    upright = page.locator("canvas").first
    upright.hover(position=upright.evaluate(FOOT))
    page.wait_for_function(
        "() => Chart.getChart(document.querySelector('canvas')).tooltip.body?.[0].lines[0] === 'x: 900'"
    )
    upright.tap(position=upright.evaluate(FOOT))
    expect(page.locator("td.chosen")).to_have_text("900")


def test_zoom_stays_within_the_data_on_a_log_axis_and_outlives_print_and_reload(open_phone):
    rows = "threads,qps\n" + "".join(f"{2**power},{power + 5}\n" for power in range(17))
    page = open_phone(CHART.format("line", "type: line\nx: threads\nlog: x"), rows)
    canvas = page.locator("canvas[width]")

    def ends():
        return canvas.evaluate("canvas => (({ min, max }) => [min, max])(Chart.getChart(canvas).scales.x)")

    page.get_by_role("button", name="Zoom in").click()
    assert ends() == [16, 4096]
    page.get_by_role("button", name="Earlier").click()
    expect(page.get_by_role("button", name="Earlier")).to_be_disabled()
    page.evaluate("['beforeprint', 'afterprint'].forEach((name) => dispatchEvent(new Event(name)))")
    assert ends() == [1, 256]
    page.reload()
    assert ends() == [1, 256]

    box, fingers = canvas.bounding_box(), page.context.new_cdp_session(page)
    xs = canvas.evaluate(
        "canvas => [4, 16, 64].map((x) => Chart.getChart(canvas).scales.x.getPixelForValue(x))"
    )
    for kind, x in zip(("touchStart", "touchMove", "touchMove"), xs, strict=True):
        touches = [{"x": box["x"] + x, "y": box["y"] + 90}]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.get_by_role("button", name="Earlier")).to_be_enabled()
    assert ends() == pytest.approx([4, 64], rel=0.05)
    expect(canvas).to_have_css("touch-action", "pan-y pinch-zoom")
    page.go_back()
    expect(page.get_by_role("button", name="Earlier")).to_be_disabled()
    assert ends() == [1, 256]


def test_zoom_skips_a_stretch_without_data(open_phone):
    rows = "threads,qps\n" + "".join(f"{x},{x + 5}\n" for x in (*range(1, 11), *range(991, 1001)))
    page = open_phone(CHART.format("line", "type: line\nx: threads"), rows)
    for button, inside in (("Zoom in", 991), ("Earlier", 10)):
        page.get_by_role("button", name=button).click()
        axis = page.locator("canvas[width]").evaluate(
            "c => (({ min, max }) => [min, max])(Chart.getChart(c).scales.x)"
        )
        assert axis[0] < inside < axis[1] < axis[0] + 501
