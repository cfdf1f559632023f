"""Mentions, and the inbox that they and replies reach."""

from reports.comments.access import comments_open_to, people_who_see
from reports.comments.models import Comment
from reports.models import Report, Revision
from tests.web.cast import REPORT, RESULTS, Person, ok


def inbox(person):
    found = ok(person.api("GET", "/inbox"))["results"]
    return [(each["reason"], each["comment"]["body"]) for each in found]


def offered(person, query=""):
    return ok(person.page(f"/threads/people?{query}"))["names"]


def mentioned(person, body, **fields):
    return person.comment(body, **fields)["comments"][0]["mentions"]


def test_replies_and_mentions_arrive_once_and_are_read_by_opening_them(owner, member):
    colleague, viewer = member("commenter"), member("viewer")
    thread = owner.comment("First")["id"]
    path = f"{REPORT}/threads/{thread}/comments"
    reply = ok(colleague.api("POST", path, {"body": "Second"}), 201)
    for body in ("Ask @viewer", "Ask @viewer."):
        ok(colleague.api("PATCH", f"{path}/{reply['id']}", {"body": body}))
    assert (inbox(owner), inbox(viewer)) == ([("reply", "Ask @viewer.")], [("mention", "Ask @viewer.")])
    assert inbox(colleague) == []

    assert "Inbox, 1 unread" in ok(owner.page())
    [entry] = ok(owner.api("GET", "/inbox"))["results"]
    assert owner.browser.get(f"/inbox/{entry['id']}").url == f"{REPORT}#thread-{thread}"
    viewer.browser.post("/inbox")
    assert "unread" not in ok(owner.page()) + ok(viewer.page())
    ok(colleague.api("DELETE", f"{path}/{reply['id']}"), 204)
    assert inbox(owner) == []


def test_a_mention_is_honoured_only_for_those_who_can_see_the_thread(owner, member, outsider):
    member("viewer")
    assert mentioned(owner, "@viewer, @outsider @nobody") == ["viewer"]
    assert mentioned(owner, "`@viewer` x@viewer [@viewer](/@viewer)") == []
    owner.share(visibility="public")
    assert mentioned(owner, "@outsider", audience="members") == []
    assert mentioned(owner, "Hello @outsider") == ["outsider"]
    assert inbox(outsider) == [("mention", "Hello @outsider")]


def test_outsiders_can_neither_list_nor_guess_users(owner, member, outsider):
    colleague = member("commenter")
    Person("stranger")
    ok(owner.api("PUT", f"{REPORT}/people/{Person('named').user}", {"role": "view"}))
    owner.share(visibility="public")
    hidden = colleague.comment(audience="members")["id"]
    owner.comment()
    outsider.comment()
    guest = owner.link_holder("comment")
    assert (offered(outsider), offered(guest)) == (["owner"], ["outsider", "owner"])
    assert mentioned(outsider, "@owner @commenter @stranger @named") == ["owner"]
    assert "mention" not in ok(outsider.page("/threads/preview", {"body": "@commenter @stranger"}))
    ok(outsider.page(f"/threads/people?thread={hidden}"), 404)
    ok(outsider.page("/threads/people?audience=members"), 403)
    assert offered(owner) == ["commenter", "named", "outsider"]
    assert offered(owner, f"thread={hidden}") == offered(owner, "start=C") == ["commenter"]


def test_a_waiting_comment_tells_nobody_until_it_is_approved(owner, study, outsider, anonymous):
    owner.share(visibility="public", comments="guests")
    path = f"{REPORT}/threads/{outsider.comment()['id']}/comments"
    comment = ok(anonymous.api("POST", path, {"body": "Hi @outsider"}), 201)
    assert inbox(outsider) == []
    ok(owner.api("PATCH", f"{path}/{comment['id']}", {"approved": True}), 204)
    assert inbox(outsider) == [("mention", "Hi @outsider")]


def test_the_inbox_shows_the_readers_own_title_and_forgets_what_is_closed_to_them(owner, member, outsider):
    viewer = member("viewer")
    owner.share(visibility="public")
    owner.comment("Look, @outsider and @viewer")
    owner.upload(RESULTS.replace("97", "61"))
    Revision.objects.filter(pk=Report.objects.get(slug="study").latest_id).update(title="Unreleased")
    assert "owner mentioned you in Unreleased" in ok(viewer.browser.get("/inbox"))
    assert "owner mentioned you in A study" in ok(outsider.browser.get("/inbox"))
    [entry] = ok(outsider.api("GET", "/inbox"))["results"]
    owner.share(visibility="private")
    page = ok(outsider.browser.get("/inbox"))
    assert not any(text in page for text in ("Look,", "A study", "unread"))
    ok(outsider.browser.get(f"/inbox/{entry['id']}"), 404)


def test_pages_mentions_and_the_inbox_agree_on_who_sees_a_comment(owner, member, outsider):
    people = [
        member("viewer"),
        outsider,
        Person("early"),
        Person("between"),
        Person("late"),
        Person("external"),
    ]
    people[-1].user.is_external = True
    people[-1].user.save()
    ok(owner.api("PUT", f"{REPORT}/people/early", {"role": "view"}))
    for visibility in ("private", "internal", "public"):
        owner.share(visibility=visibility)
        for audience in ("members", "readers"):
            owner.comment(audience=audience)
    replies = f"{REPORT}/threads/{owner.threads()[-1]['id']}/comments"
    ok(owner.api("PUT", f"{REPORT}/people/between", {"role": "view"}))
    for visibility in ("private", "internal", "public"):
        owner.share(visibility=visibility)
        for audience in ("members", "readers"):
            ok(owner.api("POST", replies, {"body": "x", "audience": audience}), 201)
    ok(owner.api("PUT", f"{REPORT}/people/late", {"role": "view"}))
    for visibility in ("public", "internal", "private"):
        owner.share(visibility=visibility)
        for person in people:
            threads = person.api("GET", f"{REPORT}/threads").json().get("results", [])
            listed = {each["id"] for thread in threads for each in thread["comments"]}
            assert {each.pk for each in comments_open_to(person.user)} == listed
            assert {
                each.pk for each in Comment.objects.all() if person.user in people_who_see(each)
            } == listed
