"""Editing, deleting and locking."""

from tests.web.cast import REPORT, Person, ok

KEY = {"Benchsite-Guest": "a long and random key"}


def path_of(thread, comment=None):
    return f"{REPORT}/threads/{thread['id']}/comments/{(comment or thread['comments'][0])['id']}"


def answer(person, thread, body="An answer", status=201):
    fields = {"body": body, "parent": thread["comments"][0]["id"]}
    return ok(person.api("POST", f"{REPORT}/threads/{thread['id']}/comments", fields), status)


def said(person):
    return [(each["author"], each["body"]) for thread in person.threads() for each in thread["comments"]]


def test_an_edit_is_marked(owner, study):
    thread = owner.comment("Tpyo")
    assert thread["comments"][0]["edited_at"] is None
    assert ok(owner.api("PATCH", path_of(thread), {"body": "Typo"}))["edited_at"]
    assert said(owner) == [("owner", "Typo")]
    ok(owner.api("PATCH", path_of(thread), {}), 422)


def test_replies_survive_their_parent_and_an_empty_thread_goes(owner, member):
    colleague = member("commenter")
    thread = colleague.comment("Secret")
    reply = answer(owner, thread)
    ok(colleague.api("DELETE", path_of(thread)), 204)
    assert said(owner) == [("", ""), ("owner", "An answer")]
    page = ok(owner.page())
    assert "This comment was deleted" in page
    assert "Secret" not in page
    ok(colleague.api("PATCH", path_of(thread), {"body": "Back"}), 404)
    ok(owner.api("DELETE", path_of(thread, reply)), 204)
    assert owner.threads() == []


def test_a_guest_changes_only_what_their_own_browser_posted(owner, study):
    ada = owner.link_holder("comment")
    other = Person(link=ada.link)
    for guest in (ada, other):
        ok(guest.page("/threads", {"body": "Hello", "name": "Ada"}, htmx=True))
    path = path_of(owner.threads()[0]).removeprefix(REPORT)
    for stranger in (other, Person(link=ada.link)):
        ok(stranger.page(f"{path}/text", {"body": "Forged"}, htmx=True), 403)
        ok(stranger.page(f"{path}/deletion", {}, htmx=True), 403)
    assert "Mended" in ok(ada.page(f"{path}/text", {"body": "Mended"}, htmx=True))
    ok(ada.page(f"{path}/deletion", {}, htmx=True))
    assert said(owner) == [("Ada", "Hello")]


def test_a_guests_script_proves_authorship_by_its_key(owner, study):
    guest = owner.link_holder("comment")
    keyless = guest.comment(name="Bob")
    thread = ok(guest.api("POST", f"{REPORT}/threads", {"body": "Hi"}, headers=KEY), 201)
    ok(guest.api("DELETE", path_of(keyless)), 403)
    ok(guest.api("DELETE", path_of(thread), headers={"Benchsite-Guest": "short"}), 422)
    ok(guest.api("DELETE", path_of(thread), headers=KEY), 204)
    assert said(owner) == [("Bob", "A remark")]


def test_a_guests_edit_waits_for_approval_again(owner, study, anonymous):
    owner.share(visibility="public", comments="guests")
    thread = ok(anonymous.api("POST", f"{REPORT}/threads", {"body": "Kind"}, headers=KEY), 201)
    ok(owner.api("PATCH", path_of(thread), {"approved": True}), 204)
    answer(owner, thread)
    assert not ok(anonymous.api("PATCH", path_of(thread), {"body": "Spam"}, headers=KEY))["approved"]
    page = ok(Person().page())
    assert "An answer" in page
    assert "Spam" not in page
    ok(owner.api("PATCH", path_of(thread), {"approved": False}), 204)
    assert said(Person()) == [("", ""), ("owner", "An answer")]


def test_a_lock_stops_all_but_owners_and_taking_words_back(owner, member):
    editor, guest = member("editor"), owner.link_holder("comment")
    thread, spare = editor.comment(), editor.comment()
    assert ok(owner.api("PATCH", f"{REPORT}/discussion", {"locked": True})) == {"locked": True}
    assert "locked" in guest.comment(status=403)["detail"]
    answer(editor, thread, status=403)
    ok(editor.api("PATCH", path_of(thread), {"body": "x"}), 403)
    ok(editor.api("PATCH", f"{REPORT}/threads/{thread['id']}", {"resolved": True}), 403)
    ok(editor.api("DELETE", path_of(spare)), 204)
    answer(owner, thread)
    ok(owner.api("PATCH", f"{REPORT}/discussion", {"locked": False}))
    answer(editor, thread)
