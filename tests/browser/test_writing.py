"""The editor, the history, and finding, renaming and restoring reports."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import violations
from tests.web.cast import RESULTS, TEXT

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_title_field_and_the_text_keep_in_step(page, project, publish):
    publish(RESULTS, TEXT)
    page.goto(f"{project}/new-report")
    title, source = page.get_by_label("Title"), page.locator("#source")
    for text in ("# Old\n\nProse\n", "Prose\n", "---\ntitle: >\n  Old\n  one\ntags: [a]\n---\nProse\n"):
        source.fill(text)
        title.fill(typed := f'"MySQL 8.4": *faster* $& #{len(text)}')
        expect(page.locator("#previewed h1")).to_have_text(typed)
        expect(source).not_to_have_value(re.compile("Old"))
    source.fill(TEXT.replace("A study", "Run #2"))
    expect(title).to_have_value("Run #2")
    page.keyboard.press("Control+s")
    expect(page.locator("#article h1")).to_have_text("Run #2")
    assert page.url.endswith("/reports/run-2")


def test_an_error_leads_to_its_line_and_leaving_warns(page, project, publish):
    publish(RESULTS, TEXT)
    page.goto(f"{project}/reports/runs-overview")
    expect(page.locator("td", has_text="0.97").first).to_be_visible()  # until then the overview has no text
    page.get_by_role("link", name="Start a report from this").click()
    expect(page.locator("#previewed td", has_text="0.97")).to_be_visible()
    page.locator("#source").fill(TEXT.replace("from:", "form:"))
    button(page, "Line 9").click()
    expect(page.locator("#previewed td", has_text="0.97")).to_be_visible()
    page.keyboard.type("from: runs")
    expect(page.locator("#source")).to_have_value(TEXT)
    expect(page.locator("#problems")).to_have_text("No errors.")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    warning.value.accept()


def test_attach_an_image_and_a_diff_of_two_configs(page, publish):
    page.goto(f"{publish(RESULTS, TEXT)}/edit")
    button(page, "Files").click()
    files = {"my plot (1).png": PIXEL, "a.cnf": b"pool = 1\n", "b c.cnf": b"pool = 8\n", "spare.txt": b"x"}
    page.locator("#new-files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    page.once("dialog", lambda question: question.accept())
    button(page, "Remove spare.txt").click()
    expect(page.locator("#files li")).to_have_count(3)
    button(page, "Insert my plot (1).png").click()
    expect(page.locator("#previewed img")).to_have_js_property("naturalWidth", 1)
    button(page, "Files").click()
    button(page, "Insert diff").click()
    button(page, "Save").click()
    expect(page.locator("#article .diff")).to_contain_text("+pool = 8")
    expect(page.locator("#article img")).to_have_js_property("naturalWidth", 1)


def test_a_conflict_shows_their_change_and_loses_neither(page, script, publish):
    report = publish(RESULTS, TEXT)
    script.patch(report, json={"visibility": "public"})
    page.goto(f"{report}/edit")
    expect(page.locator("#reach")).to_contain_text("to anyone")
    page.locator("#source").fill(TEXT + "\nMy ending.\n")
    script.put(report, data=TEXT.replace("Some prose", "Their prose"))
    button(page, "Save and publish").click()
    expect(page.locator(".conflict .added")).to_have_text("+Their prose.")
    expect(page.locator("#source")).to_have_value(TEXT + "\nMy ending.\n")
    button(page, "Add their changes to my text").click()
    expect(page.locator("#previewed")).to_contain_text("Their prose")
    button(page, "Save and publish").click()
    expect(page.locator("#article")).to_contain_text(re.compile("Their prose.*My ending", re.DOTALL))


def test_see_which_cells_moved_and_restore_an_old_text(page, publish):
    publish(RESULTS, TEXT)
    page.goto(publish(RESULTS.replace("97", "50"), TEXT.replace("Some prose", "A mistake")))
    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="Compare or restore revision 1").click()
    expect(page.locator(".changes tr", has_text="new / old")).to_contain_text(
        re.compile("0.97.*0.50", re.DOTALL)
    )
    button(page, "Restore the text of revision 1").click()
    expect(page.locator("#article")).to_contain_text("Some prose")


def test_search_then_delete_restore_and_rename(page, script, project, publish):
    report = publish(RESULTS, "---\ntitle: Findable\ntags: [rare tag]\n---\n\nOf zebras.\n")
    page.goto("/")
    page.get_by_label("Search reports").fill("ZEBRA")
    page.keyboard.press("Enter")
    expect(page.locator(".reports > li")).to_have_count(1)
    page.goto(project)
    page.get_by_label("Tags").get_by_text("rare tag").click()
    expect(page.locator(".reports > li > a")).to_have_text(["Findable"])
    script.delete(report)
    page.goto(project)
    page.get_by_text("Rename or delete this project").click()
    page.get_by_label("The project’s name").fill("renamed")
    button(page, "Rename").click()
    page.get_by_text("Rename or delete this project").click()
    button(page, "Delete").click()
    button(page, "Restore renamed").click()
    button(page, "Restore the report study").click()
    expect(page.locator("h1")).to_have_text("Findable")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_no_serious_violation(open_page, session, script, project, publish, scheme, width):
    publish(RESULTS, TEXT)
    report = publish(RESULTS.replace("97", "50"), TEXT.replace("title:", "tags: [a]\ntitle:") + "{{ x }}\n")
    script.put(f"{report}/attachments/a.cnf", data="a")
    page = open_page(storage_state=session, color_scheme=scheme, viewport={"width": width, "height": 900})
    found = []
    for path in (f"{project}?tag=a", f"{report}/history", f"{report}/diff?old=1"):
        page.goto(path)
        found += violations(page)
    page.goto(f"{report}/edit")
    page.locator("#source").fill(TEXT + "{{ y }}\n")
    script.put(report, data="# Theirs")
    button(page, "Save").click()
    expect(page.locator(".conflict, #lines .wrong")).to_have_count(2)
    found += violations(page)
    button(page, "Files").click()
    expect(page.locator("#files li")).to_be_visible()
    found += violations(page)
    assert found == []
