"""A comment's length, depth and rate, by every way of posting and editing."""

import pytest

from reports.comments.models import Comment
from tests.web.cast import REPORT, Person, ok

KEY = {"Benchsite-Guest": "a long and random key"}


def ways_to_write(person, **fields):
    """Each takes a text: a new thread, a reply and an edit; by the API, by htmx and by a plain form."""
    ok(person.page("/threads", {"body": "Mine", "name": "Ada", **fields}, htmx=True))
    on_page = Comment.objects.latest("pk")
    ok(person.api("POST", f"{REPORT}/threads", {"body": "Mine", **fields}, headers=KEY), 201)
    by_api = Comment.objects.latest("pk")
    replies = f"/threads/{by_api.thread_id}/comments"
    calls = [("POST", "/threads"), ("POST", replies), ("PATCH", f"{replies}/{by_api.pk}")]
    forms = ["/threads", replies, f"/threads/{on_page.thread_id}/comments/{on_page.pk}/text"]
    return [
        *(lambda text, m=m, p=p: person.api(m, REPORT + p, {"body": text}, headers=KEY) for m, p in calls),
        *(
            lambda text, p=p, h=h: person.page(p, {"body": text}, htmx=h)
            for p in forms
            for h in (True, False)
        ),
    ]


@pytest.mark.parametrize("writer", ["member", "guest"])
def test_length_and_rate_hold_on_every_way_to_write(owner, study, settings, writer):
    ways = ways_to_write(owner if writer == "member" else owner.link_holder("comment"))
    settings.MAX_COMMENT_CHARACTERS, settings.COMMENT_RATE = 10, f"{len(ways)}/hour"
    for write in ways:
        assert "has 11 characters, and the limit is 10" in write("x" * 11).content.decode()
    for number, write in enumerate(ways):  # the refused ones cost nothing, and a form's line end is one
        assert write(f"abcd\r\nefgh{number}").status_code < 400
    stored = list(Comment.objects.values_list("body"))
    for write in ways:
        refused = write("Too soon")
        assert (refused.status_code, "Retry-After" in refused) == (429, True)
        assert "Too many comments" in refused.content.decode()
    assert list(Comment.objects.values_list("body")) == stored


def test_a_rate_is_one_persons_and_a_guest_cannot_shed_it_with_a_new_key(owner, member, settings):
    settings.COMMENT_RATE = "1/hour"
    guest = owner.link_holder("comment")
    for person in (owner, member("commenter"), guest):
        person.comment()
    owner.comment(status=429)
    ok(Person(link=guest.link).api("POST", f"{REPORT}/threads", {"body": "x"}, headers=KEY), 429)


def test_a_refused_form_comes_back_with_its_text_and_subject(owner, study, settings):
    settings.MAX_COMMENT_CHARACTERS = 5
    page = ok(owner.page("/threads", {"body": "Much <too> long", "block": "main", "cell": 0}), 422)
    assert ">Much &lt;too&gt; long</textarea>" in page
    assert '<input type="hidden" name="cell" value="0">' in page


def test_replies_nest_no_deeper_than_the_limit_and_the_page_answers_beside_the_deepest(
    owner, study, settings
):
    settings.MAX_REPLY_DEPTH = 1
    thread = owner.comment()
    path, first = f"/threads/{thread['id']}/comments", thread["comments"][0]["id"]
    deepest = {
        "body": "x",
        "parent": ok(owner.api("POST", REPORT + path, {"body": "x", "parent": first}), 201)["id"],
    }
    assert "at most 1 deep" in ok(owner.api("POST", REPORT + path, deepest), 422)["detail"]
    assert "at most 1 deep" in ok(owner.page(path, deepest, htmx=True), 422)
    assert ok(owner.page("/threads")).count(f'name="parent" value="{first}"') == 2
