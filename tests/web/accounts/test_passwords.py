import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from benchsite.accounts.credentials import new_reset_path, new_sign_in_path
from benchsite.accounts.models import ResetLink, ResetRequest, User
from benchsite.signin import recovery
from tests.web.accounts.doing import (
    OTHER_PASSWORD,
    PASSWORD,
    mailed_path,
    new_account,
    new_password,
    sign_in,
    who,
    with_password,
)
from tests.web.cast import Person, ok

STRANGER = "198.51.100.7"


@pytest.fixture
def kim():
    return with_password("kim", email="kim@example.com")


def ask(name, **more):
    return Client().post("/accounts/reset", {"asked": name}, **more)


def test_changing_takes_the_old_password_and_ends_other_sessions_and_links(kim):
    elsewhere, links = Person("kim").browser, [new_sign_in_path(kim.user), new_reset_path(kim.user, None)]
    ok(kim.browser.post("/accounts/password", new_password(old_password="wrong")))
    ok(kim.browser.post("/accounts/password", new_password(old_password=PASSWORD)), 302)
    assert (who(kim.browser), who(elsewhere)) == ("kim", None)
    assert [sign_in("kim"), sign_in("kim", OTHER_PASSWORD)] == [200, 302]
    assert [Client().get(each).status_code for each in links] == [404, 404]


def test_a_reset_by_mail_works_once_and_its_link_ignores_the_host_header(kim, mail):
    ask("KIM@example.com", headers={"Host": "evil.example"})
    [message] = mail.delivered()
    assert (message["To"], "evil" in str(message)) == ("kim@example.com", False)
    path, browser = mailed_path(message), Client()
    assert "kim" in ok(browser.get(path))
    assert "errorlist" in ok(browser.post(path, new_password("short")))
    ok(browser.post(path, new_password()), 302)
    assert (who(browser), who(kim.browser), sign_in("kim", OTHER_PASSWORD)) == ("kim", None, 302)
    assert Client().post(path, new_password(PASSWORD)).status_code == 404


def test_asking_for_a_reset_looks_and_costs_the_same_for_any_name(kim, mail):
    with_password("gone", email="gone@example.com", is_active=False)
    with_password("bare")

    def outcome(name):
        with CaptureQueriesContext(connection) as queries:
            reply = ask(name)
        return reply.status_code, reply.url, reply.cookies["messages"].value.split(":")[0], len(queries)

    assert len({outcome(name) for name in ("kim", "nobody", "gone", "bare", "no@example.com")}) == 1
    assert [each["To"] for each in mail.delivered()] == ["kim@example.com"]
    assert not ResetRequest.objects.exists()


def test_a_wrong_sign_in_says_the_same_for_any_name(kim):
    with_password("gone", is_active=False)
    tries = [("kim", "wrong"), ("nobody", PASSWORD), ("gone", PASSWORD)]
    pages = [ok(Client().post("/accounts/login", {"username": n, "password": p})) for n, p in tries]
    assert len({re.search(r"errorlist.*?</ul>", page)[0] for page in pages}) == 1


def test_a_stranger_cannot_flood_a_mailbox_nor_spoil_its_links(kim, mail, settings):
    settings.RESET_RATE = "5/hour"
    assert [ask("kim", REMOTE_ADDR=STRANGER).status_code for _ in range(6)] == [302] * 5 + [429]
    paths = [mailed_path(each) for each in mail.delivered()]
    assert [Client().get(each).status_code for each in paths] == [200] * 3
    ResetLink.objects.update(expires_at=timezone.now())
    assert Client().get(paths[0]).status_code == 404
    ask("kim")
    assert len(mail.delivered()) == 1


def test_without_mail_an_administrator_makes_the_link(kim, admin):
    assert "Ask an administrator" in ok(ask("kim"))
    page = ok(admin.browser.post(f"/accounts/people/{kim.user.pk}", {"reset": ""}))
    assert sign_in("kim") == 302
    ok(Client().post(re.search(r"/accounts/reset/\w+", page)[0], new_password()), 302)
    assert sign_in("kim", OTHER_PASSWORD) == 302


def test_a_new_address_takes_the_password_the_link_and_the_account(kim, outsider, mail):
    ask("kim")
    [earlier] = mail.delivered()
    kim.browser.post("/accounts/address", {"address": "new@example.com", "password": "wrong"})
    assert mail.delivered() == []
    kim.browser.post("/accounts/address", {"address": "new@example.com", "password": PASSWORD})
    [message] = mail.delivered()
    path = mailed_path(message)
    assert [each.get(path).status_code for each in (Client(), outsider.browser)] == [403, 404]
    assert (message["To"], User.objects.get(username="kim").email) == ("new@example.com", "kim@example.com")
    assert "new@example.com" in ok(kim.browser.get(path))
    ok(kim.browser.post(path), 302)
    ask("kim")
    assert [each["To"] for each in mail.delivered()] == ["new@example.com"]
    assert Client().get(mailed_path(earlier)).status_code == 404


def test_guessing_is_stopped_without_locking_the_user_out(kim, settings):
    settings.SIGN_IN_RATE, usual = "2/hour", Client()
    assert [sign_in("kim", browser=usual, address=STRANGER) for _ in range(3)] == [302] * 3
    guesses = [sign_in("kim", each, address=STRANGER) for each in ("a", "b", PASSWORD)]
    assert guesses == [200, 200, 429]
    assert sign_in("kim") == 302, "from another address"
    assert sign_in("kim", browser=usual, address=STRANGER) == 302, "from a browser that has signed in before"
    assert [sign_in("kim", "a", usual) for _ in range(3)] == [200, 200, 429]


def test_one_client_cannot_try_many_names_even_with_an_account_of_its_own(kim, settings):
    settings.SIGN_IN_CLIENT_RATE, browser = "2/hour", Client()
    with_password("mallory")
    assert sign_in("mallory", browser=browser) == 302
    assert [sign_in(name, "guess", browser) for name in ("a", "b", "kim")] == [200, 200, 429]


def test_a_borrowed_session_cannot_guess_the_password(kim, settings):
    settings.SIGN_IN_RATE = "1/hour"
    ok(kim.browser.post("/accounts/password", new_password(old_password="wrong")))
    for page, form in (
        ("password", new_password(old_password=PASSWORD)),
        ("address", {"password": PASSWORD}),
    ):
        reply = kim.browser.post(f"/accounts/{page}", form)
        assert (reply.status_code, int(reply["Retry-After"]) > 0) == (429, True)


def test_sign_up_is_closed_until_it_is_opened(settings):
    def sign_up(name):
        return Client().post("/accounts/signup", new_account(name)).status_code

    assert (sign_up("a"), "/accounts/signup" in ok(Client().get("/accounts/login"))) == (403, False)
    settings.SIGN_UP, settings.SIGN_UP_RATE = "external", "3/hour"
    assert [sign_up("b"), sign_up("admin")] == [302, 200]
    settings.SIGN_UP = "open"
    assert [sign_up("c"), sign_up("d")] == [302, 429]
    assert {each.username: each.kind for each in User.objects.all()} == {"b": "external", "c": "regular"}


def test_browsers_that_knew_an_earlier_password_get_no_tries_of_their_own(kim, settings):
    settings.SIGN_IN_RATE, intruders = "1/hour", [Client() for _ in range(3)]
    assert [sign_in("kim", browser=each, address=STRANGER) for each in intruders] == [302] * 3
    ok(kim.browser.post("/accounts/password", new_password(old_password=PASSWORD)), 302)
    assert [sign_in("kim", "a", each, STRANGER) for each in intruders] == [200, 429, 429]
    assert sign_in("kim", OTHER_PASSWORD, kim.browser, STRANGER) == 302


def test_a_change_that_was_checked_before_a_reset_does_not_undo_it(kim, admin, monkeypatch):
    link, real_save = new_reset_path(kim.user, admin.user), recovery.save_password

    def reset_first(*args, **more):
        monkeypatch.undo()
        ok(Client().post(link, new_password()), 302)
        real_save(*args, **more)

    monkeypatch.setattr(recovery, "save_password", reset_first)
    reply = kim.browser.post("/accounts/password", new_password("the intruder's own", old_password=PASSWORD))
    assert (reply.status_code, sign_in("kim", OTHER_PASSWORD)) == (409, 302)


def test_confirmations_of_the_address_for_comments_are_counted_too(kim, mail, settings):
    settings.ACCOUNT_MAIL_RATE = "2/day"
    form = {"address": "stranger@example.com", "wanted": "all"}
    assert [kim.browser.post(reverse("email"), form).status_code for _ in range(3)] == [302, 302, 429]
    ok(kim.browser.post(reverse("email"), form | {"address": ""}), 302)
