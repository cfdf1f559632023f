"""Words stay with members unless their author chooses otherwise, and are posted once."""

import html
import re

import pytest

from reports.comments.models import Comment
from tests.web.cast import REPORT, SCAN_RATIO, TEXT, Person, ok
from tests.web.test_comment_changes import KEY, path_of
from tests.web.test_inbox import inbox
from tests.web.test_threads import bodies

UNRELEASED = "test,config,qps\nload,new,60\nload,old,50\nscan,new,61\nscan,old,100\n"


def reply(person, thread, body, status=201, **fields):
    path = f"{REPORT}/threads/{thread['id']}/comments"
    return ok(person.api("POST", path, {"body": body, **fields}), status)


def form_in(page):
    """What the page's last form for a new thread would send."""
    form = re.findall(r'<form class="composer starts".*?</form>', page, re.DOTALL)[-1]
    fields = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', form)
    chosen = {"audience": "members" if " selected" in form else "readers"} if "<select" in form else {}
    return {name: html.unescape(value) for name, value in fields} | chosen


@pytest.fixture
def public(owner, study):
    owner.share(visibility="public")


@pytest.mark.parametrize("role", ["commenter", "viewer"])
@pytest.mark.parametrize("cause", ["unpublished data", "private"])
def test_no_way_of_writing_reaches_readers_by_default(owner, member, public, outsider, role, cause):
    author = member(role)
    ok(owner.api("PUT", f"{REPORT}/people/{role}", {"role": "comment"}))
    thread = outsider.comment("A question")
    early = reply(author, thread, "Early")
    opened_before = form_in(ok(author.page()))
    owner.share(visibility="private") if cause == "private" else owner.upload(UNRELEASED)

    author.comment("Secret thread, @outsider")
    author.comment("Secret cell", anchor=SCAN_RATIO)
    assert reply(author, thread, "Secret reply, @outsider")["audience"] == "members"
    ok(author.api("PATCH", path_of(thread, early), {"body": "Secret edit, @outsider"}))
    for form in (opened_before, form_in(ok(author.page()))):
        ok(author.page("/threads", form | {"body": "Secret form"}, htmx=True))
    assert sum("Secret" in body for body in bodies(owner)) == 6

    owner.share(visibility="public")
    ok(owner.api("POST", f"{REPORT}/publish"))
    for reader in (outsider, Person(), owner.link_holder()):
        assert bodies(reader) == ["A question"]
        assert "Secret" not in ok(reader.page()) + ok(reader.page("/export.html?threads=1"))
    assert inbox(outsider) == []


def test_an_author_may_choose_readers_except_in_answer_to_members(owner, public, outsider):
    thread = outsider.comment("A question")
    owner.upload(UNRELEASED)
    reply(owner, thread, "Chosen", audience="readers")
    aside = reply(owner, thread, "Aside")
    assert "members only" in reply(owner, thread, "x", 422, parent=aside["id"], audience="readers")["detail"]
    reply(outsider, thread, "x", 422, parent=aside["id"])
    reply(outsider, thread, "x", 403, audience="members")
    assert bodies(outsider) == ["A question", "Chosen"]
    assert inbox(outsider) == [("reply", "Chosen")]

    ok(owner.api("POST", f"{REPORT}/publish"))
    assert ok(owner.api("PATCH", path_of(thread, aside), {"body": "Mended"}))["audience"] == "members"
    ok(owner.api("PATCH", path_of(thread, aside), {"body": "Mended", "audience": "readers"}))
    assert bodies(outsider) == ["A question", "Chosen", "Mended"]


def test_widening_a_report_widens_no_reply_edit_or_open_form(owner, public, outsider, anonymous):
    thread = owner.comment("Public")
    edited = reply(owner, thread, "Public too")
    owner.share(visibility="internal")
    reply(outsider, thread, "Internal reply")
    ok(owner.api("PATCH", path_of(thread, edited), {"body": "Internal edit"}))
    form = form_in(ok(outsider.page()))
    owner.share(visibility="public")
    ok(outsider.page("/threads", form | {"body": "Internal form"}, htmx=True))
    assert (bodies(anonymous), len(bodies(outsider))) == (["Public"], 4)
    assert ok(owner.page()).count("written while internal") == 3


def test_beside_an_earlier_revision_the_default_is_members(owner, study):
    owner.upload(UNRELEASED)
    owner.share(visibility="public")
    assert [form_in(ok(owner.page(f"?revision={n}")))["audience"] for n in (1, 2)] == ["members", "readers"]


def test_approving_publishes_only_the_text_that_was_read(owner, study, anonymous):
    owner.share(visibility="public", comments="guests")
    thread = ok(anonymous.api("POST", f"{REPORT}/threads", {"body": "Kind"}, headers=KEY), 201)
    read = {"version": thread["comments"][0]["version"]}
    ok(anonymous.api("PATCH", path_of(thread), {"body": "Spam"}, headers=KEY))
    for said in (read, {}):
        ok(owner.api("PATCH", path_of(thread), {"approved": True, **said}), 409)
        ok(owner.page(f"{path_of(thread).removeprefix(REPORT)}/approval", {"approved": "true", **said}), 409)
    assert bodies(Person()) == []
    version = owner.threads()[0]["comments"][0]["version"]
    ok(owner.api("PATCH", path_of(thread), {"approved": True, "version": version}), 204)
    assert bodies(Person()) == ["Spam"]


def test_an_outsiders_form_outlives_its_revision_and_opens_no_other(owner, public, outsider):
    cell = form_in(ok(outsider.page("/tables/main/cells/0?revision=1")))
    paragraph = form_in(ok(outsider.page("/threads/subject?revision=1&paragraph=0")))
    owner.upload(UNRELEASED.replace("old,100", "old,777"))
    owner.upload(UNRELEASED.replace("old,100", "old,200"))
    owner.save(TEXT.replace("Some prose.", "All new words."))
    ok(owner.api("POST", f"{REPORT}/publish"))
    forged = [{"revision": 2}, {"revision": 99}, {"cell": 1}, {"signature": ""}]
    for number, form in enumerate([cell, paragraph, *(cell | each for each in forged)]):
        ok(outsider.page("/threads", form | {"body": f"No. {number}"}, htmx=True))

    on_cell, on_paragraph, *others = outsider.threads()
    assert on_cell["anchor"]["dims"] == {"test": "scan", "config": "old"}
    assert (on_cell["value_then"], on_cell["value_now"], owner.threads()[0]["value_then"]) == (None, 200, 100)
    assert (on_paragraph["outdated"], on_paragraph["anchor"]) == (True, None)
    assert [(each["anchor"], each["outdated"]) for each in others] == [(None, False)] * len(forged)


def test_a_resend_makes_one_comment_and_another_text_or_key_another(owner, public, outsider):
    replies = f"/threads/{owner.comment()['id']}/comments"
    form = form_in(ok(outsider.page()))
    for path in ("/threads", replies):
        before = Comment.objects.count()
        for key, body in (("1", "a"), ("1", "a"), ("1", "b"), ("2", "a")):
            ok(outsider.api("POST", REPORT + path, {"body": body}, headers={"Idempotency-Key": key}), 201)
            ok(outsider.page(path, form | {"body": body, "csrfmiddlewaretoken": key}), 302)
        assert Comment.objects.count() - before == 6


def test_a_page_that_outlives_its_session_is_told_so_whatever_the_path(owner, public, outsider, anonymous):
    headers = {"HX-Request": "true", "Benchsite-User": str(owner.user.pk)}
    owner.share(comments="guests")
    paths = [
        f"{REPORT}/threads",
        f"{REPORT}/edit",
        "/projects/perf/reports/runs-overview/edit",
        "/projects/no",
    ]
    for person, cause in ((anonymous, "You are signed out"), (outsider, "Someone else has signed in")):
        [said] = {ok(person.browser.post(path, {"body": "x"}, headers=headers), 401) for path in paths}
        assert said.startswith(cause)
    assert bodies(owner) == []
