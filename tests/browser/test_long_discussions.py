import pytest
from playwright.sync_api import expect

from reports.pages.first_screen import MOST_SENT_WHOLE
from tests.web.cast import RESULTS, SCAN_RATIO, TEXT

FILLER = "\nA line.\n" * 60
BLOCKS = "".join(f"\n```table\nid: t{number}\nuse: main\n```\n" for number in range(MOST_SENT_WHOLE))


@pytest.fixture
def talk(site, script, project, publish):
    """Many threads on the first table, one of them long, and one on a table that is sent as a placeholder."""
    report = publish(RESULTS, TEXT + BLOCKS + FILLER + "\n```table\nid: late\nuse: main\n```\n" + FILLER)
    scripts = {}
    for name in ("ann", "bob"):  # each stays under the rate of comments
        scripts[name] = site.client(name)
        script.put(f"{project}/members/{name}", json={"role": "commenter"}).raise_for_status()

    def post(name, path, **fields):
        return scripts[name].post(f"{report}/threads{path}", json=fields).json()["id"]

    first = post("ann", "", body="First", anchor=SCAN_RATIO)
    for number in range(13):
        post("ann", f"/{first}/comments", body=f"Reply {number}.")
    for number in range(25):
        post("bob", "", body=f"Load {number}.", anchor=SCAN_RATIO | {"dims": {"test": "load"}})
    return report, post("ann", "", body="Far down", anchor=SCAN_RATIO | {"block": "late"})


def test_threads_come_as_they_are_needed_also_on_a_figure_that_comes_late(page, talk):
    report, far = talk
    page.goto(report)
    expect(page.locator("#block-main .discussed")).to_have_count(2)
    expect(page.locator(".thread")).to_have_count(3)
    expect(page.locator("#block-late[data-load]")).to_have_count(1)
    page.get_by_role("link", name="Show earlier comments (4 more)").click()
    expect(page.get_by_text("Reply 0.")).to_be_visible()

    page.locator("#block-late").scroll_into_view_if_needed()
    cell, thread = page.locator("#block-late td.discussed"), page.locator(f"#thread-{far}")
    expect(cell).to_have_text("0.97", use_inner_text=True)
    expect(thread).to_be_in_viewport()
    assert thread.bounding_box()["y"] == pytest.approx(
        cell.bounding_box()["y"], abs=cell.bounding_box()["height"]
    )
    expect(page.locator(".thread")).to_have_count(4)

    page.locator("#block-main td", has_text="1.20").click()
    expect(page.locator(".thread:visible")).to_have_count(12)
    page.get_by_role("button", name="Show more threads on this").click()
    expect(page.locator(".thread:visible")).to_have_count(25)

    page.goto("/")
    page.goto(f"{report}#thread-{far}")
    expect(cell).to_be_in_viewport()
    expect(page.locator(".thread:target")).to_be_in_viewport()
    page.locator("#more-threads").scroll_into_view_if_needed()
    expect(page.get_by_text("Load 20.")).to_be_attached()
