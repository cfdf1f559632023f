from playwright.sync_api import expect

from tests.web.cast import RESULTS, TEXT


def test_open_a_report_to_one_person_preview_it_and_take_that_back(page, site, script, project, publish):
    report = publish(RESULTS, TEXT)
    colleague = site.client("colleague")
    page.goto(report)
    page.get_by_role("button", name="Share").click()
    page.get_by_label("Whom to open the report to").fill("colleague")
    page.get_by_role("button", name="Add to revision 1").click()
    expect(page.get_by_text("colleague can view")).to_be_visible()
    assert colleague.get(report).json()["revision"] == 1

    script.post(f"{project}/datasets/runs/uploads?name=runs.csv", data=RESULTS.replace("97", "102"))
    page.get_by_role("link", name="See it as they do").click()
    page.locator("td", has_text="0.97").click()
    expect(page.locator(".cell-panel")).to_contain_text("97")
    expect(page.locator(".cell-panel")).not_to_contain_text("runs.csv")

    script.get(f"{report}?wait=60")
    page.get_by_role("link", name="Back to the report").click()
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("colleague can view")).to_have_count(0)
    assert colleague.get(report).status_code == 404


def test_invite_someone_without_an_account_to_one_report(page, open_page, project, publish):
    page.goto(publish(RESULTS, TEXT))
    page.get_by_role("button", name="Share").click()
    page.get_by_role("link", name="Invite someone").click()
    page.get_by_role("button", name="Invite").click()
    newcomer = open_page()
    newcomer.goto(page.get_by_label("The invitation’s link").input_value())
    newcomer.get_by_label("User name").fill("newcomer")
    for label in ("Password", "Password again"):
        newcomer.get_by_label(label, exact=True).fill("a long, rare phrase")
    newcomer.get_by_role("button", name="Make the account").click()
    expect(newcomer.locator("td", has_text="0.97")).to_be_visible()
    page.goto(f"{project}/access-log")
    expect(page.get_by_text("writer let newcomer view study")).to_be_visible()


def test_the_dialog_widens_only_by_a_button_that_names_the_revision_on_screen(page, script, project, publish):
    def sharing():
        now = script.get(f"{report}?wait=60").json()
        return now["visibility"], now["shared_revision"]

    report = publish(RESULTS, TEXT)
    page.goto(report)
    script.post(f"{project}/datasets/runs/uploads?name=runs.csv", data=RESULTS.replace("97", "102"))
    page.get_by_role("button", name="Share").click()
    page.get_by_role("radio", name="Private").focus()
    for key in ("ArrowUp", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Publish revision 1 to everyone signed in")).to_be_visible()
    assert sharing() == ("private", None)
    page.get_by_role("radio", name="Public").check()
    page.get_by_role("button", name="Publish revision 1 to anyone").dblclick()
    expect(page.locator("#shared-now")).to_contain_text("Revision 1 is shown to anyone")
    assert sharing() == ("public", 1)

    page.route("**/share?*", lambda route: route.fulfill(status=403, body=""), times=1)
    page.get_by_role("radio", name="Private").check()
    page.get_by_role("button", name="Make it private").click()
    expect(page.get_by_role("radio", name="Public")).to_be_checked()

    page.reload()
    page.get_by_role("button", name="Share").click()
    stale = page.get_by_role("button", name="Publish revision 2 to anyone")
    expect(stale).to_be_visible()
    script.patch(report, json={"visibility": "private"})
    stale.click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was done")
    page.get_by_role("button", name="Make a link to revision 1").dblclick()
    expect(page.get_by_label("The new link")).to_be_visible()
    assert (sharing(), len(script.get(f"{report}/links").json()["results"])) == (("private", 1), 1)

    page.get_by_text("Rename or delete this report").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Restore the report study").click()
    expect(page.get_by_text("came back from the trash private")).to_be_visible()
    assert sharing() == ("private", None)
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="Share").click()
    page.get_by_role("radio", name="Public").check()
    page.get_by_role("button", name="Share revision 1 with them again").click()
    expect(page.locator("#shared-now")).to_contain_text("Revision 1 is shown to the holders of 1 secret link")


def test_a_file_replaced_in_the_editor_is_published_with_the_save(page, open_page, script, publish):
    report = publish(RESULTS, TEXT + "[settings](my.cnf)")
    script.put(f"{report}/attachments/my.cnf", data=b"threads = 8")
    script.patch(report, json={"visibility": "public"})
    page.goto(f"{report}/edit")
    page.get_by_role("button", name="Files").click()
    page.locator("#new-files").set_input_files(
        {"name": "my.cnf", "mimeType": "text/plain", "buffer": b"threads = 9"}
    )
    expect(page.locator("#draft [name=attached]")).to_have_count(1)
    page.keyboard.press("Escape")
    outsider = open_page().request
    assert outsider.get(f"{report}/attachments/my.cnf").text() == "threads = 8"
    page.get_by_role("button", name="Save and publish").click()
    page.wait_for_url(f"**{report}")
    assert outsider.get(f"{report}/attachments/my.cnf").text() == "threads = 9"
