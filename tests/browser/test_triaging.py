import re

from playwright.sync_api import expect

from tests.browser.test_accessibility import violations
from tests.web.nights import HEADER, commit, rows

POINT = """index => {
    const { x, y } = Chart.getChart("series-chart").getDatasetMeta(0).data[index];
    return { x, y };
}"""


def test_from_the_project_to_the_commit_that_slowed_a_test_and_on_to_the_next_night(
    open_page, session, script, project
):
    def upload(text, name):
        text = HEADER + text.replace("scan", "<b>scan</b>")
        script.post(f"{project}/datasets/nightly/uploads?name={name}", data=text.encode()).raise_for_status()

    upload(rows(range(10, 24)) + rows(range(24, 30), scan=1.5), "history.csv")
    page = open_page(storage_state=session, viewport={"width": 390, "height": 844})
    page.goto(project)
    expect(page.locator(".answer")).to_have_text("1 open finding")
    page.get_by_role("link", name=re.compile(f"<b>scan<.b> time_ns got worse .* at {commit(24)}")).click()
    page.wait_for_load_state()
    page.locator("canvas").click(position=page.evaluate(POINT, 14))
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Run {commit(24)}")
    expect(page.locator(".results tbody tr").first).to_contain_text("<b>scan</b>")
    page.get_by_label("A note").fill("New kernel")
    page.get_by_role("button", name="Add note").click()
    expect(page.get_by_text("New kernel ·")).to_be_visible()
    found = violations(page)

    page.get_by_role("link", name="got worse").click()
    page.get_by_label("State").select_option("confirmed")
    page.get_by_label("Assignee").select_option("writer")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Your comment").fill("The new lock")
    page.get_by_role("button", name="Comment").dblclick()
    expect(page.locator(".thread li")).to_have_count(1)

    upload(rows([30], scan=1.5), "tonight.csv")
    script.get(f"{project}/datasets/nightly/runs/{commit(30)}").raise_for_status()
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_contain_text("confirmed")
    expect(page.get_by_label("Assignee")).to_have_value("writer")
    expect(page.locator(".thread li")).to_have_count(1)
    page.get_by_text("The values").click()
    expect(page.locator("details .results tbody tr").first).to_contain_text(commit(30))
    expect(page.locator("details .results tr", has_text=commit(24))).to_contain_text("New kernel")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert found + violations(page) == []
