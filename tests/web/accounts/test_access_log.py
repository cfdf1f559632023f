import re

from benchsite.accounts import log
from benchsite.accounts.models import AccessEvent, Action
from tests.web.accounts.doing import invite, join, make_member
from tests.web.cast import PROJECT, REPORT, TEXT, ok


def events(person, place=PROJECT):
    return ok(person.api("GET", f"{place}/access-log"))["results"]


def test_every_action_has_its_sentence():
    assert set(log._SENTENCES) == set(Action)


def test_owners_read_every_change_of_access_and_no_secret(owner, outsider, admin, study):
    editor = make_member(owner, "ed", "viewer")
    make_member(owner, "ed", "editor")
    editor.share(visibility="internal", follow=True, comments="signed-in")
    ok(editor.page("/share", {"comments": "guests"}))
    owner.save(TEXT, "?visibility=public")
    link = editor.new_link("comment", expires="2999-01-01T00:00Z")
    ok(owner.page(f"/links/{link['id']}/revoke", {}))
    ok(editor.api("PUT", f"{REPORT}/people/outsider", {"role": "view"}))
    ok(editor.page("/people", {"user": "outsider", "role": "comment"}))
    ok(owner.api("DELETE", f"{REPORT}/people/outsider"), 204)
    join(used := invite(owner, role="commenter", email="kim@example.com"), "kim")
    unused = invite(editor, REPORT)
    ok(owner.api("DELETE", f"{PROJECT}/members/ed"), 204)
    assert owner.api("DELETE", f"{PROJECT}/members/owner").status_code == 409
    ok(admin.api("PATCH", "/users/kim", {"active": False}))
    ok(owner.page("/manage", {"slug": "old"}), 302)
    ok(owner.api("DELETE", f"{PROJECT}/reports/old"), 204)
    ok(owner.browser.post(f"{PROJECT}/manage", {"delete": ""}), 302)
    ok(owner.api("POST", f"{PROJECT}/restore"), 204)

    found = events(owner)
    assert [re.sub(r"\d[\d-]*", "N", each["text"]) for each in found] == [
        "owner made the project, and owns it",
        "owner added ed as viewer",
        "owner changed ed from viewer to editor",
        "ed changed study from private to internal",
        "ed changed whether non-members see new data in study at once, to yes",
        "ed published revision N of study",
        "ed changed who can comment on study from signed-in to guests",
        "owner changed study from internal to public",
        "ed made secret link N to comment on study, until N",
        "owner revoked secret link N to comment on study",
        "ed let outsider view study",
        "ed let outsider comment on study, instead of view it",
        "owner stopped letting outsider comment on study",
        "owner made invitation N for kim@example.com to join as commenter, until N",
        "kim accepted invitation N for kim@example.com to join as commenter",
        "owner added kim as commenter",
        "ed made invitation N to view study, until N",
        "owner removed ed, who was editor",
        "owner ended invitation N to view study",
        "root deactivated kim",
        "owner renamed the report study to old",
        "owner deleted the report old",
        "owner deleted the project",
        "owner restored the project",
    ]
    changed = {name: found[2][name] for name in ("by", "action", "user", "from", "to", "report")}
    assert list(changed.values()) == ["owner", "member.changed", "ed", "viewer", "editor", None]
    page = ok(owner.browser.get(f"{PROJECT}/access-log"))
    assert found[2]["text"] in page
    everything = page + str(found) + str(list(AccessEvent.objects.values()))
    assert [each for each in (link["url"], used, unused) if each[-40:] in everything] == []
    assert [each["text"] for each in events(admin, "")] == [
        "kim made the external account kim",
        "root deactivated kim",
    ]
    assert admin.api("GET", f"{PROJECT}/access-log").status_code == 404
