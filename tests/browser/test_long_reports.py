"""Blocks and chart panels beyond the first screen arrive as they come near, or for printing."""

from playwright.sync_api import expect

PANELS = 41
DATA = "test,step,qps\n" + "".join(
    f"t{test},{step},{1000 * test + step}\n" for test in range(PANELS) for step in range(1, 40)
)
FACETS = "```chart\nid: many\nfrom: runs\ntype: line\nx: step\nfacet: [test]\n```\n"
TABLES = "".join(f"```table\nid: t{test}\nfrom: runs\nwhere: {{test: t{test}}}\n```\n" for test in range(40))
LAST_POINT = "canvas => Chart.getChart(canvas)?.data.datasets[0].data.at(-1).y"


def test_a_long_report_loads_as_it_is_read_and_wholly_for_printing(page, publish):
    page.goto(publish(DATA, FACETS + TABLES))
    expect(page.locator(".chart-controls").first).to_be_visible()
    last_panel = page.locator(".chart").last
    assert last_panel.get_attribute("data-load")
    last_panel.scroll_into_view_if_needed()
    expect(last_panel.locator("canvas[width]")).to_be_attached()
    assert last_panel.locator("canvas").evaluate(LAST_POINT) == 40_039

    assert page.locator("#block-t39").get_attribute("data-load")
    page.evaluate("location.hash = 'block-t39'")
    page.locator("#block-t39 td", has_text="39,001").click()
    expect(page.locator(".cell-panel")).to_contain_text("39,001")

    expect(page.locator("#block-t20[data-load]")).to_be_attached()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("[data-load]")).to_have_count(0)
    assert page.locator("canvas").nth(30).evaluate(LAST_POINT) == 30_039
    expect(page.locator("#block-t20")).to_contain_text("20,039")
