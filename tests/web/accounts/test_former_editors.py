"""What becomes of the secret links and invitations of someone who stops editing."""

from importlib import import_module

import pytest
from django.apps import apps

from benchsite.accounts.models import Membership
from tests.web.accounts.doing import invite, make_member
from tests.web.cast import PROJECT, REPORT, ok

KIM = f"{PROJECT}/members/kim"


@pytest.fixture
def kim(owner, study):
    return make_member(owner, "kim", "editor")


def reads(holder):
    return holder.page().status_code == 200


def actions(owner):
    return [each["action"] for each in ok(owner.api("GET", f"{PROJECT}/access-log"))["results"]]


@pytest.mark.parametrize("way", ["removed", "demoted", "leaves", "deactivated"])
def test_they_end_for_good(owner, admin, kim, way):
    hers, his, invitation = kim.link_holder(), owner.link_holder(), invite(kim, REPORT)
    assert reads(hers)
    {
        "removed": lambda: owner.api("DELETE", KIM),
        "demoted": lambda: owner.api("PUT", KIM, {"role": "commenter"}),
        "leaves": lambda: kim.api("DELETE", KIM),
        "deactivated": lambda: admin.api("PATCH", "/users/kim", {"active": False}),
    }[way]()
    assert (reads(hers), reads(his), actions(owner).count("link.revoked")) == (False, True, 1)
    ok(admin.api("PATCH", "/users/kim", {"active": True}))
    ok(owner.api("PUT", KIM, {"role": "editor", "keep_links": True}))
    assert (reads(hers), hers.browser.get(invitation).status_code) == (False, 404)


def test_those_to_a_report_in_the_trash_end_too(owner, kim):
    kim.new_link()
    ok(owner.api("DELETE", REPORT), 204)
    ok(owner.api("DELETE", KIM), 204)
    assert actions(owner)[-1] == "link.revoked"


def test_they_stay_while_their_author_edits(owner, admin, kim):
    hers = kim.link_holder()
    for role in ("owner", "editor"):
        ok(owner.api("PUT", KIM, {"role": role}))
    ok(admin.api("PATCH", "/users/kim", {"kind": "external"}))
    assert reads(hers)


@pytest.mark.parametrize("way", ["page", "removing", "demoting", "deactivating", "after deactivation"])
def test_an_owner_can_keep_them(owner, admin, kim, way):
    hers, revoked = kim.link_holder(), kim.link_holder()
    ok(kim.api("DELETE", f"{REPORT}/links/{ok(kim.api('GET', f'{REPORT}/links'))['results'][1]['id']}"), 204)
    if way == "after deactivation":
        ok(admin.api("PATCH", "/users/kim", {"active": False}))
    assert "Keep their 1 secret link " in ok(owner.browser.get(PROJECT))
    if way == "page":
        form = {"user": "kim", "role": "editor", "seen": "editor", "remove": "", "keep_links": "true"}
        ok(owner.browser.post(f"{PROJECT}/members", form), 302)
    elif way == "demoting":
        ok(owner.api("PUT", KIM, {"role": "viewer", "keep_links": True}))
    elif way == "deactivating":
        make_member(owner, "root", "owner")
        ok(admin.api("PATCH", "/users/kim", {"active": False, "keep_links": True}))
    else:
        ok(owner.api("DELETE", f"{KIM}?keep_links=true"), 204)
    assert (reads(hers), reads(revoked), actions(owner).count("link.kept")) == (True, False, 1)


def test_no_one_else_can_keep_them(admin, kim):
    ok(kim.api("DELETE", f"{KIM}?keep_links=true"), 403)
    ok(admin.api("PATCH", "/users/kim", {"active": False, "keep_links": True}), 403)


def test_an_upgrade_ends_those_of_editors_who_went_before_it(owner, kim):
    hers, his = kim.link_holder(), owner.link_holder()
    Membership.objects.filter(user=kim.user).delete()
    migration = import_module("benchsite.accounts.migrations.0006_links_of_former_editors")
    migration.end_links_of_former_editors(apps, None)
    assert (reads(hers), reads(his), actions(owner)[-1]) == (False, True, "link.revoked")
