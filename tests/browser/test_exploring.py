"""From the explorer to a saved report."""

from playwright.sync_api import expect

from tests.browser.test_accessibility import violations
from tests.browser.test_writing import button
from tests.web.cast import TEXT
from tests.web.test_explorer import SWEEP


def test_ask_a_question_and_save_its_answer(open_page, session, project, publish):
    publish(SWEEP, TEXT.replace("config, base: old", "version"))
    page = open_page(storage_state=session, viewport={"width": 390, "height": 844})
    page.goto(f"{project}/datasets/runs")
    page.get_by_role("link", name="Explore").click()
    answer = page.locator("#answer:not([inert])")
    expect(answer).to_contain_text("5.00")
    page.locator("summary").and_(page.get_by_label("threads")).press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(answer.locator("code")).to_contain_text("threads: ['1']")
    expect(page.get_by_role("checkbox", name="1", exact=True)).to_be_focused()
    assert (violations(page), page.evaluate("document.documentElement.scrollWidth")) == ([], 390)
    page.keyboard.press("Escape")

    held = []
    page.route("**/answer?*", lambda route: held.append(route), times=1)
    page.get_by_label("Against").select_option("9.6")
    expect(answer).to_have_count(0)
    expect(button(page, "Add")).to_be_disabled()
    page.get_by_label("Against").select_option("8.4")
    expect(answer).to_contain_text("2.50")
    page.go_back()
    expect(answer).to_contain_text("0.40")
    expect(page.get_by_label("Against")).to_have_value("9.6")
    page.go_forward()
    page.reload()
    expect(answer).to_contain_text("2.50")

    page.locator("td", has_text="2.50").first.click()
    expect(page.locator("#cell")).to_contain_text("runs.csv")
    button(page, "Close").click()

    page.get_by_label("The new report’s title").fill("MySQL 8.4: faster")
    button(page, "Add").dblclick()
    expect(page.locator("#previewed")).to_contain_text("2.50")
    page.keyboard.type("Unsaved prose.")
    page.get_by_text("Add a table or chart").click()
    page.get_by_role("link", name="Explore runs").click()
    page.get_by_label("As", exact=True).select_option("Percent change")
    expect(answer).to_contain_text("+400")
    button(page, "Add").click()
    button(page, "Save").click()
    expect(page.locator("#article h1")).to_have_text("MySQL 8.4: faster")
    expect(page.locator("#article")).to_contain_text("Unsaved prose.")
    expect(page.locator("#article figure")).to_contain_text(["2.50", "+400"])
    assert page.url.endswith("/reports/mysql-8.4-faster")
