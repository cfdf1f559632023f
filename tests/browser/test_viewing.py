from playwright.sync_api import expect

from tests.browser.test_reading import WIDE
from tests.web.cast import RESULTS, TEXT

SERIES = "config,second,qps\n" + "".join(
    f"{name},{t},{100 + t % 7}\n" for name in ("old", "new") for t in range(200)
)
CHART = "```chart\nfrom: runs\ntype: line\nx: second\ny: qps\nseries: config\n```"


def test_pick_a_baseline_sort_and_filter_and_find_it_all_in_the_address(page, publish):
    page.goto(publish(RESULTS, TEXT))
    ratios = page.locator("tbody td:last-child")
    page.locator("thead").get_by_role("link", name="new", exact=True).click()
    expect(ratios).to_have_text(["1.03", "0.83"])
    page.get_by_label("Sort by old / new").click()
    expect(ratios).to_have_text(["0.83", "1.03"])
    page.get_by_label("Show").select_option("percent")
    expect(ratios).to_have_text(["-16.7%", "+3.1%"])
    page.get_by_label("Filter rows").press_sequentially("sca", delay=300)
    expect(ratios).to_have_text(["+3.1%"])
    expect(page.get_by_label("Filter rows")).to_have_value("sca")
    page.reload()
    expect(ratios).to_have_text(["+3.1%"])
    ratios.click()
    expect(page.locator(".cell-panel")).to_contain_text("old / new")
    page.get_by_role("link", name="Reset").click()
    expect(ratios).to_have_text(["0.97", "1.20"])
    assert "main." not in page.url


def test_a_link_opens_a_cell_deep_in_a_large_table(page, publish):
    report = publish(WIDE, "```table\nid: big\nfrom: runs\nrows: [test]\ncols: [config]\n```")
    page.goto(
        report + '?cell={"block":"big","dims":{"test":"a test with a long name 250","config":"build 40"}}'
    )
    expect(page.locator(".cell-panel .figure")).to_contain_text("25,041")
    expect(page.locator("td.chosen")).to_be_in_viewport()


def test_a_chart_has_legend_toggles_a_log_axis_and_zoom(page, publish):
    page.goto(publish(SERIES, CHART))
    canvas = page.locator("canvas")

    def chart(expression):
        return canvas.evaluate(f"canvas => (chart => {expression})(Chart.getChart(canvas))")

    page.get_by_role("button", name="new").click()
    assert chart("[0, 1].map(index => chart.isDatasetVisible(index))") == [True, False]
    page.get_by_role("button", name="Log scale").click()
    assert chart("chart.scales.y.type") == "logarithmic"
    box = canvas.bounding_box()
    left, right = (box["x"] + chart(f"chart.scales.x.getPixelForValue({second})") for second in (50, 100))
    page.mouse.move(left, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(right, box["y"] + 60, steps=3)
    page.mouse.up()
    assert chart("[chart.scales.x.min, chart.scales.x.max].map(Math.round)") == [50, 100]
    page.get_by_role("button", name="Show all").click()
    assert chart("[chart.scales.x.min, chart.scales.x.max]") == [0, 200]


def test_a_flame_graphs_script_never_runs_as_the_site(page, script, publish):
    report = publish(RESULTS, TEXT)
    code = "document.documentElement.setAttribute('origin', self.origin)"
    script.put(
        f"{report}/attachments/flame.svg",
        data=f'<svg xmlns="http://www.w3.org/2000/svg"><script>{code}</script></svg>',
    )
    page.goto(f"{report}/attachments/flame.svg?interactive")
    expect(page.locator("svg")).to_have_attribute("origin", "null")
