from playwright.sync_api import expect

from tests.web.cast import RESULTS, TEXT


def test_open_a_report_to_one_person_preview_it_and_take_that_back(page, site, script, project, publish):
    report = publish(RESULTS, TEXT)
    colleague = site.client("colleague")
    page.goto(report)
    page.get_by_role("button", name="Share").click()
    page.get_by_label("Whom to open the report to").fill("colleague")
    page.get_by_role("button", name="Add", exact=True).click()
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
