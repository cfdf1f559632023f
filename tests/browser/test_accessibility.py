"""axe finds no serious violation on any kind of page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.cast import SCAN_RATIO, TEXT

ROWS = "test,config,qps\nscan,old,100\nscan,new,50\nload,old,50\nload,new,80\n"
REPORT = TEXT + "\n## One\n\n{{ main[test=scan, of=new] }}\n\n## Two\n\n```chart\nuse: main\n```\n"


def violations(page):
    found = Axe().run(page).response["violations"]
    return [
        (page.url, each["id"], each["nodes"][0]["html"][:200])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_no_page_has_a_serious_violation(open_page, session, script, project, publish, scheme, width):
    report = publish(ROWS, REPORT)
    script.post(f"{report}/threads", json={"body": "A remark", "anchor": SCAN_RATIO})
    page = open_page(storage_state=session, color_scheme=scheme, viewport={"width": width, "height": 900})
    paths = ["/", project, f"{project}/datasets/runs", "/upload", "/nothing", f"{report}/tables/main"]
    paths += [f"/accounts/{name}" for name in ("login", "password", "tokens")]
    found = []
    for path in [*paths, f"{report}?main.sort=old"]:
        page.goto(path)
        found += violations(page)
    page.locator("td", has_text="0.50").click()
    expect(page.locator(".cell-panel")).to_be_visible()
    found += violations(page)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_text("Secret links")).to_be_visible()
    assert found + violations(page) == []


def test_the_api_reference_has_no_serious_violation(open_page):
    page = open_page()
    page.goto("/api/docs")
    expect(page.locator(".opblock").first).to_be_visible()
    assert violations(page) == []
