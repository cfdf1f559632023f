"""Typed text is not lost, not posted twice, and not sent to more people than it was written for."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import violations
from tests.browser.test_writing import button
from tests.oidc_provider import running_provider
from tests.running import BENCHSITE, clean_environment, migrated, served, wait_until
from tests.system.services import free_port
from tests.web.cast import RESULTS, TEXT

REORDERED = "test,config,qps\nload,old,50\nload,new,60\nscan,old,100\nscan,new,102\n"
MINE = TEXT + "\nMy ending.\n"
POLL = "document.dispatchEvent(new Event('visibilitychange'))"


def said(script, report):
    threads = script.get(f"{report}/threads").json()["results"]
    return [(each["body"], each["audience"]) for thread in threads for each in thread["comments"]]


def new_data(script, project, report, *, published):
    script.post(f"{project}/datasets/runs/uploads?name=runs.csv", data=REORDERED).raise_for_status()
    script.get(f"{report}?wait=60")
    if published:
        script.post(f"{report}/publish").raise_for_status()


def leaving_freely(page):
    page.on("dialog", lambda question: question.accept())
    return page


def hold_posts(page, ending):
    """Their routes, for the test to let go."""
    held = []
    page.route(
        f"**{ending}",
        lambda route: held.append(route) if route.request.method == "POST" else route.fallback(),
    )
    return held


def first_of(page, held):
    return wait_until(lambda: page.wait_for_timeout(10) or held, "a request").pop(0)


def test_comments_survive_a_reload_back_and_a_new_revision(page, script, project, publish):
    report = publish(RESULTS, TEXT)
    script.patch(report, json={"visibility": "public"})
    script.post(f"{report}/threads", json={"body": "First"})
    page.goto(report)
    page.get_by_label("Comment on the report").fill("On the report")
    page.get_by_text("Reply", exact=True).click()
    page.get_by_label("Reply to writer").fill("An aside")
    page.get_by_label("Who can read the reply").select_option("members")
    page.locator("td", has_text="0.97").click()
    page.locator(".cell-panel").get_by_label("Who can read the thread").select_option("members")
    page.get_by_label("Comment on this cell").fill("On the cell")
    page.keyboard.press("Escape")  # or the address would open the cell again

    other_tab = page.context.new_page()
    other_tab.goto(report)
    expect(other_tab.locator("[data-open-count]")).to_have_text("(1)")
    expect(other_tab.get_by_label("Comment on the report")).to_be_empty()
    page.goto(f"{project}/reports/runs-overview#discussion")
    expect(page.locator(".discussing").get_by_label("Comment on the report")).to_be_empty()
    new_data(script, project, report, published=True)
    page.go_back()
    page.reload()
    expect(page.get_by_label("Comment on the report")).to_have_value("On the report")
    expect(page.get_by_label("Reply to writer")).to_have_value("An aside")
    expect(page.get_by_label("Your draft")).to_have_value("On the cell")
    expect(page.get_by_label("Who can read the draft")).to_have_value("members")
    assert violations(page) == []

    page.locator(".thread").get_by_role("button", name="Send").click()
    expect(page.locator(".comment .badge")).to_have_text("members")
    button(page, "Comment").click()
    expect(page.locator(".thread")).to_have_count(2)
    page.locator("td", has_text="1.02").click()
    expect(page.get_by_label("Comment on this cell")).to_have_value("On the cell")
    page.get_by_label("Comment on this cell").press("Control+Enter")
    expect(page.locator(".thread")).to_have_count(3)
    assert said(script, report)[1:] == [
        ("An aside", "members"),
        ("On the report", "readers"),
        ("On the cell", "members"),
    ]
    page.reload()
    expect(page.locator("[data-open-count]")).to_have_text("(3)")
    assert page.locator("textarea:visible").evaluate_all("all => all.map(each => each.value)") == [""]


def test_each_closed_tab_leaves_its_draft_to_one_later_tab_until_signing_out(open_page, site, publish):
    report, page = publish(RESULTS, TEXT), open_page()
    site.sign_in(page, "writer")

    def new_field():
        tab = page.context.new_page()
        tab.goto(f"{report}#discussion")
        return tab.locator(".discussing").get_by_label("Comment on the report")

    def close(fields):
        for field in fields:
            field.page.reload()
            field.page.close()
        page.wait_for_function("Object.keys(localStorage).filter((key) => key.includes('draft')).length == 2")

    fields = [new_field(), new_field()]
    for field, text in zip(fields, ["One", "Two"], strict=True):
        field.fill(text)
    close(fields)
    fields = [new_field(), new_field(), new_field()]
    assert sorted(field.input_value() for field in fields) == ["", "One", "Two"]
    close(fields)
    page.locator(".menu summary").first.click()
    button(page, "Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    site.sign_in(page, "writer")
    expect(new_field()).to_be_empty()


def test_an_open_form_turns_to_members_when_data_arrives_unless_readers_were_chosen(
    page, script, project, publish
):
    report = publish(RESULTS, TEXT)
    script.patch(report, json={"visibility": "public"})
    page.goto(f"{report}#discussion")
    field, audience = page.get_by_label("Comment on the report"), page.get_by_label("Who can read the thread")
    field.fill("Chosen")
    expect(audience).to_have_value("readers")
    new_data(script, project, report, published=False)
    page.evaluate(POLL)
    expect(audience).to_have_value("members")
    audience.select_option("readers")
    page.reload()
    expect(audience).to_have_value("readers")
    field.press("Control+Enter")
    expect(audience).to_have_value("members")
    assert said(script, report) == [("Chosen", "readers")]


def test_a_guests_drafts_are_posted_on_their_cells_after_publishing(open_page, script, project, publish):
    report = publish(RESULTS, TEXT)
    guest = open_page()
    guest.goto(script.post(f"{report}/links", json={"role": "comment"}).json()["url"])
    for value in ("1.20", "0.97"):
        guest.locator("td", has_text=value).click()
        expect(guest.locator(".cell-panel .figure")).to_contain_text(value)
        guest.get_by_label("Comment on this cell").fill(f"Why {value}?")
    guest.locator(".cell-panel").get_by_label("Your name").fill("Ada")
    new_data(script, project, report, published=True)
    guest.keyboard.press("Control+Enter")
    expect(guest.locator("#threads")).to_contain_text("Why 0.97?")
    guest.locator("td", has_text="1.20").click()
    expect(guest.get_by_role("alert")).to_contain_text("Another revision has been published")
    guest.keyboard.press("Escape")
    guest.reload()
    guest.locator(".kept").get_by_role("button", name="Send").click()
    expect(guest.locator(".kept")).to_have_count(0)
    threads = script.get(f"{report}/threads").json()["results"]
    assert [(each["anchor"]["dims"]["test"], each["value_then"]) for each in threads] == [
        ("scan", 0.97),
        ("load", 1.2),
    ]


def test_approve_is_refused_once_if_the_text_changed_under_the_editors_eyes(page, site, script, publish):
    report = publish(RESULTS, TEXT)
    script.patch(report, json={"visibility": "public", "comments": "guests"})
    as_guest = {"Authorization": None, "Benchsite-Guest": "a long and random key"}
    thread = script.post(f"{report}/threads", json={"body": "Kind"}, headers=as_guest).json()
    page.goto(report)
    path = f"{report}/threads/{thread['id']}/comments/{thread['comments'][0]['id']}"
    script.patch(path, json={"body": "Spam"}, headers=as_guest).raise_for_status()
    page.evaluate(POLL)
    expect(page.locator(".said")).to_have_text("Spam")
    button(page, "Approve").dblclick(delay=200)
    expect(page.get_by_role("alert")).to_contain_text("has changed this comment")
    page.wait_for_function(
        "(field) => field.value === field.dataset.newest", arg=page.query_selector("[name=version]")
    )
    assert script.get(f"{report}/threads", headers={"Authorization": None}).json()["results"] == []
    button(page, "Approve").click()
    expect(button(page, "Approve")).to_have_count(0)


def test_a_double_click_or_a_resend_posts_once_and_typing_meanwhile_stays(page, script, publish):
    report = publish(RESULTS, TEXT)
    page.goto(f"{report}#discussion")
    field, held = page.get_by_label("Comment on the report"), hold_posts(page, "/threads")
    field.fill("Once")
    button(page, "Comment").dblclick()
    field.press("Control+Enter")
    lost = first_of(page, held)
    lost.fetch()
    lost.fulfill(status=408)
    expect(page.get_by_role("alert")).to_contain_text("408")
    assert held == []
    page.reload()
    field.press("Control+Enter")
    field.press("End")
    field.press_sequentially(" Once")
    first_of(page, held).continue_()
    expect(field).to_have_value("Once")
    assert len(said(script, report)) == 1
    field.press("Control+Enter")
    first_of(page, held).continue_()
    expect(page.locator(".thread")).to_have_count(2)

    page.goto("/inbox/email")
    taken = """() => {
        const taken = [];
        addEventListener("submit", (event) => (taken.push(!event.defaultPrevented), event.preventDefault()));
        for (const _ of [1, 2]) document.querySelector("main form").requestSubmit();
        return taken;
    }"""
    assert page.evaluate(taken) == [True]


def test_the_editors_draft_keeps_its_base_and_can_be_discarded(page, script, publish):
    report = publish(RESULTS, TEXT)
    source = leaving_freely(page).locator("#source")
    page.goto(f"{report}/edit")
    source.fill(MINE)
    script.put(report, data=TEXT.replace("Some prose", "Their prose"))
    page.reload()
    expect(source).to_have_value(MINE)
    expect(page.locator("#previewed")).to_contain_text("My ending")
    button(page, "Save").click()
    held = hold_posts(page, "/edit")
    button(page, "Add their changes to my text").click()
    source.fill(MINE + "More.\n")
    first_of(page, held).continue_()
    expect(page.get_by_role("alert")).to_contain_text("You typed meanwhile")
    page.unroute_all()
    button(page, "Add their changes to my text").click()
    expect(source).to_have_value(re.compile("Their prose.*More", re.DOTALL))
    page.reload()
    button(page, "Save").click()
    expect(page.locator("#article")).to_contain_text(re.compile("Their prose.*More", re.DOTALL))

    page.goto(f"{report}/edit")
    expect(page.locator("#problems")).to_have_text("No errors.")
    expect(page.locator("#restored")).to_be_hidden()
    source.fill("Nonsense")
    page.reload()
    button(page, "Discard it").click()
    expect(source).to_have_value(re.compile("Their prose"))


def test_typing_during_a_save_is_kept_and_saved_next(page, script, project, publish):
    publish(RESULTS, TEXT)
    page.goto(f"{project}/new-report")
    page.get_by_label("Name").fill("mine")
    source, text = page.locator("#source"), TEXT
    for ending in ("/new-report", "/edit"):
        held = hold_posts(page, ending)
        source.fill(text)
        page.keyboard.press("Control+s")
        page.keyboard.type("Later.")
        first_of(page, held).continue_()
        expect(page.locator("#outcome")).to_contain_text("Saved, except")
        expect(source).to_have_value(text := f"{text}Later.")
        page.locator("#outcome").evaluate("outcome => outcome.replaceChildren()")
    page.unroute_all()
    held = []
    page.route("**/mine", lambda route: held.append(route), times=1)
    page.keyboard.press("Control+s")
    first_of(page, held)  # it is saved, and the report's page is slow to come
    page.keyboard.type("Last.")
    expect(page.locator("#outcome")).to_contain_text("Saved, except")
    button(page, "Files").click()
    expect(page.locator("#new-files")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Save").click()
    expect(page.locator("#article")).to_contain_text("Later.Later.Last.")


def test_drafts_are_one_users_and_signing_out_clears_them_in_every_tab(
    open_page, site, script, project, publish
):
    report = publish(RESULTS, TEXT)
    page = leaving_freely(open_page())
    other_tab = leaving_freely(page.context.new_page())
    site.sign_in(page, "stand-in")
    script.put(f"{project}/members/stand-in", json={"role": "editor"}).raise_for_status()
    page.goto(f"{report}#discussion")
    page.get_by_label("Comment on the report").fill("Not the writer's")
    site.sign_in(other_tab, "writer")
    button(page, "Comment").click()
    expect(page.get_by_role("alert")).to_contain_text("Someone else has signed in")
    page.reload()
    expect(page.locator(".discussing").get_by_label("Comment on the report")).to_be_empty()

    other_tab.goto(f"{report}/edit")
    other_tab.locator("#source").fill(MINE)
    other_tab.goto("/")
    drafts = "() => Object.keys(sessionStorage).filter((key) => key.startsWith('draft')).length"
    assert [tab.evaluate(drafts) for tab in (page, other_tab)] == [1, 1]
    page.locator(".menu summary").first.click()
    button(page, "Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    for tab in (page, other_tab):
        tab.wait_for_function(f"() => !({drafts})()")


@pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")
def test_sign_in_again_by_openid_connect_with_drafts_open(chromium, tmp_path):
    port, report = str(free_port()), "/projects/p/reports/study"
    with running_provider() as provider:
        environment = clean_environment(
            migrated(tmp_path),
            BENCHSITE_PUBLIC_URL=f"http://127.0.0.1:{port}",
            BENCHSITE_OIDC_ISSUER=f"http://localhost:{provider.server_port}",
            BENCHSITE_OIDC_CLIENT_ID="benchsite",
            BENCHSITE_OIDC_CLIENT_SECRET="secret",
            BENCHSITE_OIDC_SIGN_UP="anyone",
        )
        with (
            served([BENCHSITE, "serve", "--port", port], tmp_path, environment) as site,
            chromium.new_context(base_url=site.url) as browser,
        ):
            # The provider's page names a style sheet on another host.
            browser.route(re.compile("^https://"), lambda route: route.abort())

            def sign_in(tab):
                tab.get_by_role("link", name="Sign in with").click()
                tab.locator("input[name=sub]").fill("ada")
                tab.keyboard.press("Enter")
                return tab.locator(".account summary").inner_text()

            editor, reading = leaving_freely(browser.new_page()), browser.new_page()
            editor.goto("/accounts/login")
            script = site.client(sign_in(editor))
            script.put(f"{report}?wait=60", data="Old words.").raise_for_status()
            editor.goto(f"{report}/edit")
            editor.locator("#source").fill("New words.")
            reading.goto(f"{report}#discussion")
            reading.get_by_label("Comment on the report").fill("Half a thought")

            browser.clear_cookies(name="benchsite_session")
            for tab, name in ((editor, "Save"), (reading, "Comment")):
                button(tab, name).click()
                expect(tab.get_by_role("alert")).to_contain_text("You are signed out")
            with browser.expect_page() as opened:
                editor.get_by_role("alert").get_by_role("link").click()
            sign_in(opened.value)
            button(editor, "Save").click()
            expect(editor.locator("#article")).to_contain_text("New words.")
            button(reading, "Comment").click()
            expect(reading.locator(".said")).to_have_text("Half a thought")

            editor.goto("/projects/p/new-report?copy=study")
            editor.get_by_label("Name").fill("copied")
            editor.locator("#source").fill("Last words.")
            reading.get_by_label("Comment on the report").fill("Another")
            browser.clear_cookies(name="benchsite_session")
            assert editor.reload().status == 404
            editor.get_by_role("link", name="sign in", exact=True).click()
            sign_in(editor)
            button(editor, "Save").click()
            expect(editor.locator("#article")).to_contain_text("Last words.")
            reading.reload()
            expect(reading.get_by_label("Comment on the report")).to_have_value("Another")
