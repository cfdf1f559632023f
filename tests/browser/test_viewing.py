import re
from contextlib import contextmanager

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


THREE = "memory,config,qps\n2G,old,100\n2G,new,125\n2G,next,200\n8G,old,50\n8G,new,40\n8G,next,30\n"
NARROWED = """\
---
controls: [memory, config]
---
## Ratios
```table
id: main
from: runs
compare: {along: config, base: old}
show: [ratios]
summary: [max]
```
## Bars
```chart
id: bars
from: runs
x: memory
series: config
```
"""
BARS = "() => Object.values(Chart.instances).flatMap(c => c.data.datasets.flatMap(d => d.data.map(p => p.y)))"


def pick(page, name, value):
    page.locator(".selector summary", has_text=name).click()
    page.get_by_role("group", name=name).get_by_label(value).click()
    page.keyboard.press("Escape")


def test_the_page_its_panel_and_its_links_follow_the_address_also_on_back(page, publish):
    report = publish(THREE, NARROWED)
    page.goto(report)
    ratios, panel = page.locator("figure tr:not(.summary) td[data-cell]"), page.locator(".cell-panel .figure")
    ratios.nth(1).click()
    expect(panel).to_contain_text("2.00")
    page.get_by_text("Change the view").click()
    for base, number in (("new", "1.60"), ("old", "2.00"), ("new", "1.60")):
        page.get_by_label("Baseline").select_option(base)
        expect(panel).to_contain_text(number)
        expect(page.locator("td.chosen")).to_have_text(number)
    page.get_by_role("navigation", name="Contents").get_by_text("Bars").click()
    page.get_by_label("Filter rows").press_sequentially("2g", delay=300)
    expect(ratios).to_have_text(["0.80", "1.60"])
    pick(page, "config", "next")
    expect(ratios).to_have_text(["1.60"])
    everything = re.compile(r"(?=.*main\.base=new)(?=.*main\.filter=2g)(?=.*only\.config=next)")
    for link in ("#block-bars .tools a:text-is('Link')", ".cell-panel header a", "a:text-is('Plain text')"):
        expect(page.locator(link)).to_have_attribute("href", everything)

    page.go_back()
    expect(ratios).to_have_text(["0.80", "1.60"])
    expect(page.locator(".selector b")).to_have_text(["all", "all"])
    page.go_back()
    expect(ratios).to_have_text(["0.80", "1.60", "1.25", "0.75"])
    expect(page.get_by_label("Filter rows")).to_have_value("")
    page.evaluate("history.go(-2)")
    expect(ratios).to_have_text(["1.25", "2.00", "0.80", "0.60"])
    expect(page.get_by_label("Baseline")).to_have_value("old")
    expect(panel).to_contain_text("2.00")
    page.go_forward()
    expect(panel).to_contain_text("1.60")
    page.get_by_label("Baseline").select_option("next")
    expect(panel).to_have_count(0)

    page.evaluate("location.hash = 'block-gone'")
    expect(page.locator(".lacking")).to_contain_text("no table or chart “gone”")
    page.goto(report + '?cell={"block":"bars","dims":{"memory":"8G","config":"new"}}')
    expect(panel).to_contain_text("40")
    expect(page.locator("#block-bars canvas")).to_be_in_viewport()


@contextmanager
def network_cut(page):
    """As rejected fetches, since Chromium would log a real cut as an error."""
    page.evaluate("window.realFetch = fetch; window.fetch = () => Promise.reject(new TypeError()); 0")
    yield
    page.evaluate("window.fetch = realFetch; 0")


def test_a_view_that_a_network_cut_stopped_comes_by_itself(page, publish):
    page.goto(publish(RESULTS, TEXT) + "?main.show=ratios")
    with network_cut(page):
        page.get_by_label("Baseline").select_option("new")
        expect(page.locator("figure .unreached")).to_contain_text("Trying again")
        expect(page.locator("td[data-cell]:visible")).to_have_count(0)
    expect(page.locator("td[data-cell]:visible")).to_have_text(["1.03", "0.83"])


def test_selectors_work_in_the_html_file_and_without_javascript(page, open_page, session, publish):
    means = "```chart\nid: means\nfrom: runs\nx: config\nsummary: geomean\n```"
    report = publish(THREE, f"{NARROWED}\n{means}")
    plain = open_page(storage_state=session, java_script_enabled=False)
    plain.goto(report + "?main.show=percent")
    pick(plain, "memory", "8G")
    plain.get_by_role("form", name="Selectors").get_by_role("button", name="Apply").click()
    expect(plain.locator("#block-main td[data-cell]")).to_have_text(["-20.0%", "-40.0%", "+25.0%", "+100.0%"])

    file = page.request.get(report + "/export.html").body()
    page.route("**/file.html", lambda route: route.fulfill(body=file, content_type="text/html"))
    page.goto("/file.html")
    pick(page, "memory", "8G")
    pick(page, "config", "next")
    expect(page.locator("td[data-cell]:visible")).to_have_text(["0.60", "2.00"])
    expect(page.locator("th.leaf:visible")).to_have_text(["next"])
    expect(page.locator("#block-main .narrowing")).to_contain_text("summaries are those of all the rows")
    expect(page.locator("#block-means")).to_contain_text("Summaries cover all 2 rows")
    remark = page.locator("#block-means").evaluate("figure => getComputedStyle(figure, '::before').content")
    assert remark == '"Not narrowed by memory."'
    page.locator("#block-bars").scroll_into_view_if_needed()
    page.wait_for_function(f"() => ({BARS})()[0] == 30 && ({BARS})().length <= 2")  # and one of the means
    page.go_back()
    expect(page.locator("td[data-cell]:visible")).to_have_text(["0.80", "0.60", "1.25", "2.00"])


def test_a_link_opens_a_cell_deep_in_a_large_table(page, publish):
    report = publish(WIDE, "```table\nid: big\nfrom: runs\nrows: [test]\ncols: [config]\n```")
    page.goto(
        report + '?cell={"block":"big","dims":{"test":"a test with a long name 250","config":"build 40"}}'
    )
    expect(page.locator(".cell-panel .figure")).to_contain_text("25,041")
    expect(page.locator("td.chosen")).to_be_in_viewport()
    with network_cut(page):
        page.locator("tbody.unloaded").first.scroll_into_view_if_needed()
        expect(page.locator("tbody .unreached").first).to_be_attached()
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("tbody .unreached")).to_have_count(0)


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
    expect(page.get_by_role("button", name="Show all")).to_be_enabled()  # the zoom follows the drag's click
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
