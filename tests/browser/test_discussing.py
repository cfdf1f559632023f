from playwright.sync_api import expect

from tests.web.cast import RESULTS, TEXT


def test_comment_on_a_cell_reply_and_resolve_without_a_page_load(page, script, publish):
    report = publish(RESULTS, TEXT)
    page.goto(report)
    page.evaluate("window.sameLoad = true")
    cell = page.locator("td", has_text="0.97")
    cell.click()
    page.get_by_label("Comment on this cell").fill("Is this **noise**?")
    page.locator(".cell-panel").get_by_role("button", name="Comment").click()
    thread = page.locator(".thread")
    expect(thread.locator(".comment > p > strong").last).to_have_text("noise")
    expect(cell).to_contain_class("discussed")
    expect(page.get_by_label("Comment on this cell")).to_be_empty()

    thread.get_by_text("Reply").click()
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


def test_a_half_written_reply_survives_another_comment(page, script, publish):
    report = publish(RESULTS, TEXT)
    script.post(f"{report}/threads", json={"body": "First"})
    page.goto(report)
    page.get_by_text("Reply", exact=True).click()
    page.get_by_label("Reply to writer").fill("Half a thought")
    page.get_by_label("Comment on the report").fill("Second")
    page.locator(".on-report").get_by_role("button", name="Comment").click()
    expect(page.locator(".thread")).to_have_count(2)
    expect(page.get_by_label("Reply to writer").first).to_have_value("Half a thought")
    expect(page.get_by_label("Reply to writer").first).to_be_visible()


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
    expect(page.locator("#visibility")).to_have_text("public")

    script.post(f"{project}/datasets/runs/uploads?name=runs.csv", data=RESULTS.replace("97", "102"))
    script.get(f"{report}?wait=60")
    visitor.goto(report)
    expect(visitor.locator("td", has_text="0.97")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Publish the newest").click()
    expect(page.locator("#behind")).to_have_count(0)
    visitor.reload()
    expect(visitor.locator("td", has_text="1.02")).to_be_visible()
