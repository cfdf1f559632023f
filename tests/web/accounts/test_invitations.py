import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.invitations import inviting
from benchsite.invitations.models import Invitation
from tests.web.accounts.doing import (
    PASSWORD,
    SITE,
    invite,
    join,
    mailed_path,
    make_member,
    new_account,
    roles,
    sign_in,
    who,
    with_password,
)
from tests.web.cast import PROJECT, REPORT, RESULTS, Person, ok


def is_open(path):
    return {200: True, 404: False}[Client().get(path).status_code]


def listed(person, place=PROJECT):
    return ok(person.api("GET", f"{place}/invitations"))["results"]


def test_a_link_from_the_page_makes_one_account_with_the_role(owner, project):
    page = ok(owner.browser.post(f"{PROJECT}/invitations", {"role": "editor", "days": 7}))
    path = re.search(r"/accounts/invitation/\w+", page)[0]
    assert path[-40:] not in str(listed(owner)) + str(list(Invitation.objects.values()))
    assert "owner invites you to join the project perf as editor" in ok(Client().get(path))
    for bad in (
        new_account("OWNER"),
        new_account("Admin"),
        new_account("a b"),
        new_account("kim", "password"),
    ):
        assert "errorlist" in ok(Client().post(path, bad))
    assert who(join(path, "kim")) == "kim"
    assert (roles(owner)["kim"], sign_in("kim")) == ("editor", 302)
    assert Client().post(path, new_account("lee")).status_code == 404
    assert sorted(User.objects.values_list("username", flat=True)) == ["kim", "owner"]


def test_someone_with_an_account_signs_in_and_accepts_with_no_secret_in_a_query(owner, project):
    with_password("kim")
    path, browser = invite(owner, role="commenter"), Client()
    page = ok(browser.get(path))
    assert path[-40:] not in page
    login = re.search(r'href="(/accounts/login[^"]*)"', page)[1]
    reply = browser.post(login, {"username": "kim", "password": PASSWORD}, follow=True)
    assert "Accept as kim" in ok(reply)
    assert "kim" not in roles(owner)
    assert browser.post(path).url == PROJECT
    assert (roles(owner)["kim"], is_open(path)) == ("commenter", False)
    assert path[-40:] not in ok(Client().get(path), 404)


def test_accepting_never_lowers_a_role_nor_uses_up_what_gives_nothing(owner, project):
    path = invite(owner, role="viewer")
    ok(owner.browser.post(path), 302)
    assert (roles(owner), is_open(path)) == ({"owner": "owner"}, True)


def test_it_expires_is_revoked_and_sleeps_with_its_project(owner, project):
    expiring, revoked, sleeping = (invite(owner) for _ in range(3))
    first, second, _ = (each["id"] for each in listed(owner))
    Invitation.objects.filter(pk=first).update(expires_at=timezone.now())
    ok(owner.api("DELETE", f"{PROJECT}/invitations/{second}"), 204)
    assert [is_open(each) for each in (expiring, revoked, sleeping)] == [False, False, True]
    assert len(listed(owner)) == 1
    ok(owner.api("DELETE", PROJECT), 204)
    assert not is_open(sleeping)


def test_bad_invitations_are_refused(owner, project):
    late = (timezone.now() + timedelta(days=91)).isoformat()
    for fields in ({"role": "view"}, {"email": "a@b.c\nBcc: x@y.z"}, {"expires": late}, {"expires": None}):
        assert owner.api("POST", f"{PROJECT}/invitations", fields).status_code == 422, fields
    assert listed(owner) == []


@pytest.mark.parametrize("loss", ["demotion", "removal", "deactivation"])
def test_it_dies_for_good_when_its_inviter_loses_the_right(owner, admin, project, loss):
    path = invite(make_member(owner, "second", "owner"), role="owner")
    if loss == "deactivation":
        ok(admin.api("PATCH", "/users/second", {"active": False}))
        ok(admin.api("PATCH", "/users/second", {"active": True}))
    else:
        owner.api("PUT" if loss == "demotion" else "DELETE", f"{PROJECT}/members/second", {"role": "editor"})
    make_member(owner, "second", "owner")
    assert (is_open(path), listed(owner)) == (False, [])


def test_an_invitation_to_a_report_opens_that_report_as_it_was_and_nothing_else(owner, study):
    ok(owner.api("PATCH", f"{PROJECT}/reports/runs-overview", {"visibility": "internal"}))
    editor = make_member(owner, "ed", "editor")
    path, other = invite(editor, REPORT, role="comment"), invite(editor, REPORT)
    assert "2 open invitations" in ok(owner.page("/share"))
    assert [each["report"] for each in listed(owner)] == ["study", "study"]
    owner.upload(RESULTS.replace("97", "150"))
    assert "A study" not in ok(Client().get(path))
    join(path, "vendor")
    vendor = Person("vendor")
    assert vendor.ratios()["scan"] == pytest.approx(0.97)
    vendor.comment()
    assert [each["slug"] for each in ok(vendor.api("GET", "/search"))["results"]] == ["study"]
    assert vendor.api("GET", f"{PROJECT}/reports/runs-overview").status_code == 404
    assert vendor.send(dataset="/projects/own/datasets/runs").status_code == 404
    make_member(owner, "ed", "commenter")
    assert not is_open(other)


def test_who_gets_which_kind_of_account(owner, admin, project, settings):
    User.objects.create(username="guest", is_external=True)
    join(invite(admin, ""), "a")
    join(invite(admin, "", role="external"), "b")
    join(invite(owner), "c")
    join(invite(make_member(owner, "guest", "owner")), "d")
    make_member(owner, "root", "owner")
    join(invite(admin), "f")
    assert [User.objects.get(username=name).kind for name in "abcdf"] == ["regular", *["external"] * 4]
    settings.NEWCOMERS_INVITED_BY = "administrators"
    path = invite(owner)
    assert "ask an administrator" in ok(Client().post(path, new_account("e")))
    join(invite(admin, ""), "e").post(path)
    assert roles(owner)["e"] == "viewer"


def test_by_mail_only_the_addressee_gets_the_link_and_so_proves_the_address(owner, project, mail):
    body, headers = {"email": "kim@example.com"}, {"Host": "evil.example"}
    made = ok(owner.api("POST", f"{PROJECT}/invitations", body, headers=headers), 201)
    assert (made["url"], made["mail"], mail.received) == (None, "queued", [])
    [message] = mail.delivered()
    assert (message["To"], listed(owner)[0]["mail"]) == ("kim@example.com", "sent")
    assert "evil" not in str(message)
    join(mailed_path(message), "kim", email="kim@example.com")
    assert User.objects.get(username="kim").email == "kim@example.com"


def test_a_forwarded_invitation_does_not_send_resets_to_its_first_holder(owner, project, mail):
    ok(owner.api("POST", f"{PROJECT}/invitations", {"email": "first@example.com"}), 201)
    browser = join(mailed_path(*mail.delivered()), "kim", email="kim@example.com")
    assert User.objects.get(username="kim").email == ""
    browser.post(mailed_path(*mail.delivered()))
    assert User.objects.get(username="kim").email == "kim@example.com"


def test_mail_that_is_refused_shows_as_failed_and_is_counted(owner, project, mail, settings):
    settings.ACCOUNT_MAIL_RATE, mail.is_busy = "1/day", True
    body = {"email": "kim@example.com"}
    assert [owner.api("POST", f"{PROJECT}/invitations", body).status_code for _ in range(2)] == [201, 429]
    assert (mail.delivered(), [each["mail"] for each in listed(owner)]) == ([], ["failed"])
    assert ok(owner.api("POST", f"{PROJECT}/invitations", {}), 201)["url"].startswith(SITE)


def test_without_a_public_url_nothing_is_mailed_and_the_address_proves_nothing(owner, project, post):
    join(invite(owner, email="kim@example.com"), "kim", email="kim@example.com")
    assert (post.delivered(), User.objects.get(username="kim").email) == ([], "")


def test_a_second_invitation_to_the_same_address_is_no_way_back_after_removal(owner, project):
    used, spare = (invite(owner, email=each, role="editor") for each in ("kim@x.example", "Kim@x.example"))
    higher, anothers = (
        invite(owner, email="kim@x.example", role="owner"),
        invite(owner, email="lee@x.example"),
    )
    join(used, "kim")
    assert [is_open(each) for each in (spare, higher, anothers)] == [False, True, True]


def test_links_for_no_address_do_not_end_each_other(owner, project):
    used, other = invite(owner), invite(owner)
    join(used, "kim")
    assert is_open(other)


def test_removal_and_deactivation_end_the_invitations_to_that_persons_address(owner, admin, study):
    with_password("kim", email="kim@x.example")
    make_member(owner, "kim", "viewer")
    places = [(owner, PROJECT), (owner, REPORT), (admin, "")]
    paths = [*(invite(*each, email="KIM@x.example") for each in places), invite(owner)]
    make_member(owner, "no-address", "viewer")
    for name in ("no-address", "kim"):
        ok(owner.api("DELETE", f"{PROJECT}/members/{name}"), 204)
    assert [is_open(each) for each in paths] == [False, False, True, True]
    ok(admin.api("PATCH", "/users/kim", {"active": False}))
    assert [is_open(each) for each in paths] == [False, False, False, True]


@pytest.mark.parametrize("way", ["api", "page"])
def test_revoking_does_not_claim_success_if_it_was_accepted_meanwhile(owner, project, monkeypatch, way):
    path, real_end = invite(owner), inviting.end
    [number] = (each["id"] for each in listed(owner))

    def accepted_first(*args):
        monkeypatch.undo()
        join(path, "kim")
        return real_end(*args)

    monkeypatch.setattr(inviting, "end", accepted_first)
    if way == "api":
        ok(owner.api("DELETE", f"{PROJECT}/invitations/{number}"), 404)
    else:
        ok(owner.browser.post(f"{PROJECT}/invitations/{number}/revoke"), 404)


def test_an_external_account_is_not_told_that_it_has_a_regular_one_already(admin):
    User.objects.create(username="guest", is_external=True)
    page = ok(Person("guest").browser.get(invite(admin, "")))
    assert "has that already" not in page
    assert "sign out" in page
