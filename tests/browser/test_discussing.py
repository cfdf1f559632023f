import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import violations
from tests.web.cast import RESULTS, TEXT

POLL_MS = 5000
SET_HIDDEN = """value => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_comment_on_a_cell_reply_and_resolve_without_a_page_load(page, script, publish):
    report = publish(RESULTS, TEXT)
    page.goto(report)
    page.evaluate("window.sameLoad = true")
    cell = page.locator("td", has_text="0.97")
    cell.click()
    page.get_by_label("Comment on this cell").fill("Is this **noise**?")
    page.locator(".cell-panel").get_by_role("button", name="Comment").click()
    thread = page.locator(".thread")
    expect(thread.locator(".said strong").last).to_have_text("noise")
    expect(cell).to_contain_class("discussed")
    expect(page.get_by_label("Comment on this cell")).to_be_empty()

    thread.get_by_text("Reply", exact=True).click()
    page.get_by_label("Reply to writer").fill("Probably")
    page.keyboard.press("Control+Enter")
    expect(thread.locator(".indent1")).to_contain_text("Probably")
    thread.get_by_role("button", name="Resolve").click()
    expect(thread).to_contain_class("resolved")
    expect(cell).not_to_contain_class("discussed")

    assert page.evaluate("window.sameLoad")
    [stored] = script.get(f"{report}/threads").json()["results"]
    assert (stored["anchor"]["dims"], stored["resolved"], len(stored["comments"])) == (
        {"test": "scan"},
        True,
        2,
    )


def test_reach_a_cells_form_and_its_rows_by_keyboard_and_keep_the_draft(page, publish):
    page.goto(publish(RESULTS, TEXT))
    page.locator(".panel .frame").press("Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Comment on this cell")).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.type("A draft")
    page.get_by_role("button", name="Discuss the whole row").press("Enter")
    expect(page.get_by_label("Comment on this row")).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Comment on this cell")).to_have_value("A draft")


def test_new_comments_arrive_and_disturb_nothing(page, script, publish):
    report = publish(RESULTS, TEXT)
    first, folded = (script.post(f"{report}/threads", json={"body": body}).json() for body in ("One", "Two"))
    script.patch(f"{report}/threads/{folded['id']}", json={"resolved": True})
    page.clock.install()
    page.goto(f"{report}#thread-{folded['id']}")
    page.get_by_text("Reply", exact=True).first.click()
    page.keyboard.type("Half a")
    script.post(f"{report}/threads/{first['id']}/comments", json={"body": "Meanwhile"})
    page.clock.fast_forward(POLL_MS)
    expect(page.locator(".said", has_text="Meanwhile")).to_be_visible()
    expect(page.locator(".said", has_text="Two")).to_be_visible()

    script.delete(f"{report}/threads/{first['id']}/comments/{first['comments'][0]['id']}")
    page.clock.fast_forward(POLL_MS)
    expect(page.locator(".said", has_text="One")).to_be_hidden()
    page.keyboard.type(" thought")
    expect(page.locator(":focus")).to_have_value("Half a thought")


def test_polling_stops_in_a_hidden_tab_and_when_access_is_gone(open_page, script, publish):
    report = publish(RESULTS, TEXT)
    link = script.post(f"{report}/links", json={"role": "view"}).json()
    guest = open_page()
    guest.clock.install()
    guest.add_init_script("const real = fetch; window.asked = 0; fetch = (...all) => (asked++, real(...all))")
    guest.goto(link["url"])

    def polls_when(*, hidden):
        guest.evaluate("window.asked = 0")
        guest.evaluate(SET_HIDDEN, hidden)
        guest.clock.fast_forward(20 * POLL_MS)
        return guest.evaluate("asked")

    assert polls_when(hidden=True) == 0
    script.delete(f"{report}/links/{link['id']}")
    assert polls_when(hidden=False) == 1
    expect(guest.locator("#threads")).to_have_attribute("data-lost", "")
    assert polls_when(hidden=False) == 0


def test_threads_on_a_paragraph_a_row_a_table_and_a_chart_stand_beside_them(page, script, publish):
    report = publish(RESULTS, TEXT + "\nMore words.\n" * 12 + "\n```chart\nid: bars\nuse: main\n```\n")
    page.goto(report)
    row = page.get_by_role("rowheader", name="load")
    for count, noun in enumerate(("chart", "paragraph", "table", "row"), 1):
        if noun == "row":
            row.click()
        else:
            page.get_by_role("button", name=f"Discuss this {noun}").first.press("Enter")
        expect(page.get_by_label(f"Comment on this {noun}")).to_be_focused()
        page.keyboard.type(f"On the {noun}")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".thread")).to_have_count(count)
        expect(page.locator(".thread:visible")).to_contain_text(f"On the {noun}")
        page.keyboard.press("Escape")
    assert [thread["anchor"] for thread in script.get(f"{report}/threads").json()["results"]] == [
        {"block": "bars"},
        {"paragraph": "Some prose."},
        {"block": "main"},
        {"block": "main", "dims": {"test": "load"}},
    ]
    expect(row).to_contain_class("discussed")
    expect(page.locator(".discussed")).to_have_count(4)
    tops = [page.locator(each).last.bounding_box()["y"] for each in (".thread", "#block-bars")]
    assert tops[0] == pytest.approx(tops[1], abs=2)
    assert violations(page) == []

    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator(".thread:visible")).to_have_count(0)
    page.get_by_role("button", name="Discuss this paragraph: 1 open").click()
    expect(page.locator(".thread:visible")).to_contain_text("On the paragraph")


def test_mention_preview_inbox_edit_lock_and_delete(page, open_page, site, script, project, publish):
    report = publish(RESULTS, TEXT)
    site.client("colleague")
    script.put(f"{project}/members/colleague", json={"role": "commenter"}).raise_for_status()
    page.goto(report)
    page.get_by_role("link", name="Discussion").click()
    page.get_by_label("Comment on the report").press_sequentially("*Look*, @co")
    expect(page.get_by_role("option", name="colleague")).to_be_visible()
    assert violations(page) == []
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".written .mention")).to_have_text("@colleague")
    page.get_by_role("button", name="Comment", exact=True).click()
    page.locator(".thread").get_by_text("Edit", exact=True).click()
    page.get_by_label("Your comment").fill("Mended, @colleague")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".who")).to_contain_text("edited")

    colleague = open_page()
    site.sign_in(colleague, "colleague")
    colleague.get_by_role("link", name="Inbox, 1 unread").click()
    colleague.get_by_role("link", name="Email settings").click()
    colleague.get_by_label("Email address").fill("colleague@example.com")
    colleague.get_by_role("button", name="Save").click()
    expect(colleague.get_by_role("status")).to_have_text("Saved.")
    colleague.goto("/inbox")
    assert violations(colleague) == []
    page.get_by_role("button", name="Lock").click()
    expect(page.get_by_role("button", name="Unlock")).to_be_focused()
    colleague.get_by_role("link", name="writer mentioned you in A study").click()
    expect(colleague.locator(".thread:target .said")).to_have_text("Mended, @colleague")
    expect(colleague.locator(".composer:visible")).to_have_count(0)

    page.get_by_text("Delete", exact=True).click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.locator(".thread")).to_have_count(0)


def test_hand_out_a_link_take_a_guests_comment_and_revoke_it(page, open_page, publish):
    page.goto(publish(RESULTS, TEXT))
    page.get_by_role("button", name="Share").click()
    page.get_by_label("What the link allows").select_option("comment")
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("The new link").input_value()

    guest = open_page(viewport={"width": 390, "height": 800})
    guest.goto(link)
    guest.locator("td", has_text="0.97").click()
    panel = guest.locator(".cell-panel")
    panel.get_by_label("Your name").fill("Ada")
    panel.get_by_label("Comment on this cell").fill("From outside")
    panel.get_by_role("button", name="Comment").click()
    expect(guest.locator(".thread")).to_contain_text("Ada guest")

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(0)
    panel.get_by_label("Comment on this cell").fill("Too late")
    panel.get_by_role("button", name="Comment").click()
    expect(guest.get_by_role("alert")).to_contain_text("not shared with you")
    expect(panel.get_by_label("Comment on this cell")).to_have_value("Too late")
    assert guest.goto(link).status == 404


def test_make_a_report_public_and_publish_new_data_to_it(page, open_page, script, project, publish):
    report = publish(RESULTS, TEXT)
    visitor = open_page()
    assert visitor.goto(report).status == 404
    page.goto(report)
    page.get_by_role("button", name="Share").click()
    page.get_by_label("Public").check()
    page.get_by_role("button", name="Publish revision 1 to anyone").click()
    expect(page.locator("#visibility")).to_have_text("public")

    script.post(f"{project}/datasets/runs/uploads?name=runs.csv", data=RESULTS.replace("97", "102"))
    script.get(f"{report}?wait=60")
    visitor.goto(report)
    expect(visitor.locator("td", has_text="0.97")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Publish revision 2").click()
    expect(page.locator("#behind")).to_have_count(0)
    visitor.reload()
    expect(visitor.locator("td", has_text="1.02")).to_be_visible()
