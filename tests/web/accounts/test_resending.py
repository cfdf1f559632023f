"""A reload, a double click or a script's retry makes one thing."""

import re

import pytest
from django.test import Client

from benchsite.accounts.models import Token, User
from benchsite.accounts.tokens import find_token
from tests.web.accounts.doing import invite, join, new_account, who
from tests.web.cast import PROJECT, Person, ok


def filled(browser, path, **fields):
    """What a browser posts from one loading of the page."""
    return {"csrfmiddlewaretoken": str(browser.get(path).context["csrf_token"]), **fields}


def shown(response):
    return re.search("[0-9a-f]{40}", ok(response).partition("notice success")[2])[0]


def test_a_form_sent_twice_shows_one_token_and_never_revives_it(owner):
    form = filled(owner.browser, "/accounts/tokens", name="ci")
    first, second = (shown(owner.browser.post("/accounts/tokens", form)) for _ in range(2))
    assert first == second
    assert Token.objects.get(name="ci") == find_token(f"bs_{first}")

    another = filled(owner.browser, "/accounts/tokens", name="ci")
    assert shown(owner.browser.post("/accounts/tokens", another)) != first
    assert shown(owner.browser.post("/accounts/tokens", form | {"name": "other"})) != first

    find_token(f"bs_{first}").delete()
    assert "sent before" in ok(owner.browser.post("/accounts/tokens", form), 409)
    assert find_token(f"bs_{first}") is None


def test_an_account_or_a_reset_link_asked_for_twice_shows_one_working_link(admin, outsider):
    for page, fields, kind in [
        ("/accounts/people", {"username": "kim"}, "link"),
        (f"/accounts/people/{outsider.user.pk}", {"reset": ""}, "reset"),
    ]:
        form = filled(admin.browser, page, **fields)
        [secret] = {shown(admin.browser.post(page, form)) for _ in range(2)}
        ok(Person().browser.get(f"/accounts/{kind}/{secret}"))


def test_an_invitation_sent_twice_is_one_and_is_mailed_once(owner, project, mail):
    page = f"{PROJECT}/invitations"
    form = filled(owner.browser, page, role="editor", days=7)
    [secret] = {shown(owner.browser.post(page, form)) for _ in range(2)}
    mailed = filled(owner.browser, page, email="lee@example.com")
    for _ in range(2):
        ok(owner.browser.post(page, mailed), 302)
    assert len(mail.delivered()) == 1
    assert len(ok(owner.api("GET", page))["results"]) == 2
    join(f"/accounts/invitation/{secret}", "kim")
    ok(owner.browser.post(page, form), 409)


@pytest.mark.parametrize("is_invited", [False, True])
def test_a_new_accounts_form_sent_twice_signs_its_sender_in(owner, project, settings, is_invited):
    settings.SIGN_UP = "open"
    page, first, resent = invite(owner) if is_invited else "/accounts/signup", Client(), Client()
    form = filled(first, page, **new_account("kim"))
    onward = first.post(page, form).url
    assert first.get(page).url == onward  # Back
    ok(resent.post(page, form), 302)  # the first answer, with its cookie, never came
    assert who(resent) == "kim"

    def is_refused(fields):
        browser = Client()
        return browser.post(page, fields).status_code != 302 and who(browser) is None

    assert is_refused(form | {"csrfmiddlewaretoken": "of another page"})
    User.objects.filter(username="kim").update(password="changed")
    assert is_refused(form)


def test_a_script_names_its_retries(owner):
    def made(person, **headers):
        return ok(person.api("POST", "/tokens", {"name": "ci"}, headers=headers), 201)["token"]

    key = {"Idempotency-Key": "1"}
    assert made(owner, **key) == made(owner, **key)
    assert len({made(owner, **key), made(Person("owner"), **key), made(owner), made(owner)}) == 4
