"""Deactivation, and the last owner."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.test import Client

from benchsite.accounts import people
from benchsite.accounts.credentials import new_reset_path, new_sign_in_path
from benchsite.accounts.members import active_owners, set_role
from benchsite.accounts.models import Kind, Project, Role, User
from benchsite.accounts.resending import make_once
from benchsite.invitations import accepting, inviting
from benchsite.invitations.targets import InvitationTarget
from benchsite.web.errors import RefusedError
from tests.running import wait_until
from tests.web.accounts.doing import invite, make_member, roles, sign_in, who, with_password
from tests.web.cast import PROJECT, Person, ok


def test_deactivation_ends_every_way_in_and_reactivation_revives_only_the_password(owner, admin, project):
    kim, sleeping = with_password("kim"), Person("kim").browser
    make_member(owner, "kim", "editor")
    links = [new_sign_in_path(kim.user), new_reset_path(kim.user, None)]
    page = f"/accounts/people/{kim.user.pk}"
    ok(admin.browser.post(page, {"active": "false"}), 302)
    assert (who(kim.browser), kim.api("GET", "/projects").status_code, sign_in("kim")) == (None, 401, 200)
    assert "/accounts/reset/" not in ok(admin.browser.post(page, {"reset": ""}, follow=True))
    assert "deactivated" in ok(owner.browser.get(PROJECT))
    assert ok(admin.api("PATCH", "/users/kim", {"active": True}))["active"]
    assert (who(sleeping), kim.api("GET", "/projects").status_code, sign_in("kim")) == (None, 401, 302)
    assert [Client().get(each).status_code for each in links] == [404, 404]
    assert roles(owner)["kim"] == "editor"


def test_the_last_active_owner_cannot_go_in_any_way(owner, admin, project):
    make_member(owner, "second", "owner")
    ok(admin.api("PATCH", "/users/second", {"active": False}))
    assert owner.api("PUT", f"{PROJECT}/members/owner", {"role": "editor"}).status_code == 409
    assert owner.api("DELETE", f"{PROJECT}/members/owner").status_code == 409
    for more in ({}, {"successor": "owner"}):
        assert "`perf`" in ok(admin.api("PATCH", "/users/owner", {"active": False, **more}), 409)["detail"]
    ok(owner.api("DELETE", f"{PROJECT}/members/second"), 204)
    assert roles(owner) == {"owner": "owner"}


def test_a_successor_gets_only_the_projects_that_need_one(owner, outsider, admin, project):
    shared = Project.objects.create(slug="shared")
    for name in ("owner", "root"):
        set_role(shared, name, Role.OWNER)
    ok(admin.api("PATCH", "/users/owner", {"active": False, "successor": "outsider"}))
    assert ok(outsider.api("GET", "/projects"))["results"] == [{"slug": "perf", "role": "owner"}]


def test_any_member_can_leave_and_remove_no_one_else(owner, project):
    viewer = make_member(owner, "kim", "viewer")
    form = {"user": "kim", "role": "owner"}
    assert viewer.browser.post(f"{PROJECT}/members", form).status_code == 403
    assert viewer.api("DELETE", f"{PROJECT}/members/owner").status_code == 403
    assert viewer.browser.post(f"{PROJECT}/members", form | {"remove": ""}).url == "/"
    assert roles(owner) == {"owner": "owner"}


def test_a_form_changes_only_the_role_that_it_showed(owner, outsider, project):
    def sent(**form):
        return ok(owner.browser.post(f"{PROJECT}/members", form, follow=True))

    make_member(owner, "kim", "owner")
    assert "kim is already a member, as owner" in sent(user="kim", role="viewer")
    assert "kim is already a member, as owner" in sent(user="kim", role="viewer", seen="editor")
    assert "outsider is no longer a member" in sent(user="outsider", role="owner", seen="editor")
    assert roles(owner) == {"owner": "owner", "kim": "owner"}
    sent(user="kim", role="viewer", seen="owner")
    sent(user="outsider", role="editor")
    assert roles(owner) == {"owner": "owner", "kim": "viewer", "outsider": "editor"}


def test_the_last_administrator_stays_and_a_former_ones_links_end(admin, outsider):
    for change in ({"active": False}, {"kind": "regular"}):
        assert admin.api("PATCH", "/users/root", change).status_code == 409
    ok(admin.api("PATCH", "/users/outsider", {"kind": "administrator"}))
    pages = ok(outsider.browser.post(f"/accounts/people/{admin.user.pk}", {"reset": ""}))
    pages += ok(outsider.browser.post("/accounts/people", {"username": "kim"}))
    paths = [*re.findall(r"/accounts/(?:reset|link)/\w+", pages), invite(outsider, "")]
    ok(admin.api("PATCH", "/users/outsider", {"kind": "regular"}))
    assert [Client().get(each).status_code for each in paths] == [404] * 3


def loses_the_race(first, second):
    """`second` runs while `first` is done but not yet committed. Whether it is refused."""

    def in_thread():
        try:
            second()
        except RefusedError:
            return True
        finally:
            connection.close()
        return False

    def is_waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            return cursor.fetchone()

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        first()
        outcome = pool.submit(in_thread)
        wait_until(lambda: outcome.done() or is_waiting(), "the second request to wait")
    return outcome.result()


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_of_two_racing_requests_the_second_is_refused():
    def race(name, first, second, second_role=Role.OWNER):
        project = Project.objects.create(slug=name)
        a, b = (User.objects.create(username=f"{name}-{each}") for each in "ab")
        set_role(project, a.username, Role.OWNER)
        if second_role:
            set_role(project, b.username, second_role)
        assert loses_the_race(lambda: first(project, a, b), lambda: second(project, b, a)), name
        assert active_owners(project).count() == 1, name

    def leave(project, one, other):
        set_role(project, one.username, None, one)

    def demote(project, one, other):
        set_role(project, other.username, Role.VIEWER, one)

    def deactivate(project, one, other):
        people.deactivate(one, None)

    def hand_over(project, one, other):
        set_role(project, other.username, Role.OWNER, one)
        leave(project, one, other)

    race("leaving", leave, leave)
    race("demoting", demote, demote)
    race("deactivating", deactivate, deactivate)
    race("deactivated-first", deactivate, leave)
    race("left-first", leave, deactivate)
    race("handing-over", hand_over, deactivate, second_role=None)

    a, b = (User.objects.create(username=name, is_superuser=True) for name in "ab")
    invitation = inviting.invite(InvitationTarget(), a)
    assert loses_the_race(lambda: accepting.join(invitation, "c"), lambda: accepting.join(invitation, "d"))
    assert not User.objects.filter(username="d").exists()
    assert loses_the_race(lambda: people.set_kind(a, Kind.REGULAR, None), lambda: people.deactivate(b, None))


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_a_double_click_that_races_makes_one_thing():
    made, names = [], iter("ab")

    def click():
        made.append(make_once("key", User.objects.all(), lambda: User.objects.create(username=next(names))))

    assert not loses_the_race(click, click)
    assert made == [User.objects.get()] * 2
