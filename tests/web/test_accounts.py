import logging
import re
from datetime import timedelta
from importlib import import_module
from unittest.mock import patch

from django.apps import apps
from django.test import Client
from django.utils import timezone

from benchsite.accounts import credentials
from benchsite.accounts.models import SignInLink, Token
from benchsite.cli import demo, welcome
from benchsite.web.logs import HideSecrets
from reports.models import Revision
from tests.web.cast import PROJECT, REPORT, Person, ok, run_jobs

PASSWORD = "a long, rare phrase"


def projects_with(token):
    return Client().get("/api/v1/projects", headers={"Authorization": f"Bearer {token}"})


def test_a_token_made_in_the_browser_works_is_kept_hashed_and_can_be_revoked(owner):
    secret = re.search(r"bs_\w+", ok(owner.browser.post("/accounts/tokens", {"name": "ci"})))[0]
    token = Token.objects.get(name="ci")
    assert secret not in str(vars(token)) + ok(owner.browser.get("/accounts/tokens"))
    assert projects_with(secret).status_code == 200
    owner.browser.post(f"/accounts/tokens/{token.pk}/revoke")
    assert "revoked" in ok(projects_with(secret), 401)["detail"]


def test_the_first_administrator_has_no_password_and_a_link_that_works_once():
    admin = welcome.first_administrator()
    path = re.search(r"/accounts/link/\w+", welcome.greeting("http://site", admin, None))[0]
    assert not admin.has_usable_password()
    browser = Client()
    for preview in (Client().head(path), Client().get(path)):
        assert (preview.status_code, "benchsite_session" in preview.cookies) == (200, False)
    assert Client(enforce_csrf_checks=True).post(path).status_code == 403
    assert browser.post(path).status_code == 302
    assert [Client().get(path).status_code, Client().post(path).status_code] == [404, 404]
    assert browser.get(path).url == "/"
    browser.post("/accounts/password", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert Client().post("/accounts/login", {"username": "admin", "password": PASSWORD}).status_code == 302
    assert "old_password" in ok(browser.get("/accounts/password"))
    assert (
        welcome.greeting("http://site", welcome.first_administrator(), None).strip().endswith("http://site")
    )


def test_the_printed_token_expires_and_says_so():
    greeting = welcome.greeting("http://site", welcome.first_administrator(), None)
    secret, expires = re.search(r"bs_\w+", greeting)[0], Token.objects.get().expires_at
    assert f"expires in a day, on {expires:%Y-%m-%d at %H:%M} UTC" in greeting
    assert projects_with(secret).status_code == 200
    with patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(days=1)):
        assert "expired" in ok(projects_with(secret), 401)["detail"]


def test_the_printed_upload_goes_to_no_one_elses_project(owner):
    owner.upload(dataset="/projects/sandbox/datasets/d")
    ok(owner.api("PATCH", "/projects/sandbox", {"slug": "sandbox_"}))
    assert "/projects/sandbox__/" in welcome.greeting("http://site", welcome.first_administrator(), None)


def test_tokens_that_an_earlier_release_printed_come_to_an_end(owner):
    for used in (None, timezone.now()):
        Token(user=owner.user, name=welcome.TOKEN_NAME, last_used_at=used).issue()
    import_module("benchsite.accounts.migrations.0005_printed_tokens_expire").expire_printed_tokens(
        apps, None
    )
    assert owner.user.tokens.get(name=welcome.TOKEN_NAME).expires_at < timezone.now() + timedelta(days=30)
    assert owner.user.tokens.get(name="tests").expires_at is None


def test_the_token_form_starts_at_reading(owner):
    page = ok(owner.browser.post("/accounts/tokens", {"name": "ci"}))
    assert re.search(r'name="scope"[^>]*><option value="(\w+)"', page)[1] == "read"
    assert Token.objects.get(name="ci").scope == "read"


def test_a_sign_in_link_expires(owner):
    path = credentials.new_sign_in_path(owner.user)
    SignInLink.objects.update(created_at=timezone.now() - credentials.LINK_LIFE)
    assert Client().post(path).status_code == 404


def test_an_administrator_adds_people_but_sees_no_one_elses_project(study):
    admin = Person(welcome.first_administrator().username)
    link = re.search(r"/accounts/link/\w+", ok(admin.browser.post("/accounts/people", {"username": "kim"})))[
        0
    ]
    assert "kim" in ok(Client().post(link, follow=True))
    for taken in ("owner", "OWNER", "no spaces"):
        assert "/accounts/link/" not in ok(admin.browser.post("/accounts/people", {"username": taken}))
    assert admin.page().status_code == 404


def test_owners_choose_the_members_and_the_last_owner_stays(owner, outsider, study):
    ok(owner.api("PUT", f"{PROJECT}/members/outsider", {"role": "viewer"}))
    assert outsider.report()["title"] == "A study"
    assert owner.api("DELETE", f"{PROJECT}/members/outsider").status_code == 204
    assert outsider.api("GET", REPORT).status_code == 404
    assert owner.api("PUT", f"{PROJECT}/members/owner", {"role": "editor"}).status_code == 409
    assert owner.api("PUT", f"{PROJECT}/members/nobody", {"role": "editor"}).status_code == 422
    assert ok(owner.api("GET", f"{PROJECT}/members"))["results"] == [
        {"user": "owner", "role": "owner", "active": True}
    ]


def test_a_session_cannot_write_without_the_csrf_token(owner, study):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner.user)
    assert browser.post(f"{REPORT}/share", {"visibility": "public"}).status_code == 403
    assert browser.patch(f"/api/v1{REPORT}", {"visibility": "public"}, "application/json").status_code == 403
    assert (
        browser.post(f"/api/v1{PROJECT}/datasets/x/uploads", "a,qps\nb,1\n", "text/plain").status_code == 403
    )
    assert owner.report()["visibility"] == "private"


def test_secrets_in_paths_stay_out_of_the_log():
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": ("/s/abc123/threads",)})
    HideSecrets().filter(record)
    assert record.getMessage() == "Internal Server Error: /s/…/threads"


def test_the_demo_is_public_and_installing_it_again_changes_nothing(anonymous):
    path = demo.install(welcome.first_administrator())
    run_jobs()
    assert "Mark Callaghan" in ok(anonymous.browser.get(path))
    assert (
        list(Revision.objects.exclude(status="ready", errors=[]).values_list("report__slug", "errors")) == []
    )
    count = Revision.objects.count()
    demo.install(welcome.first_administrator())
    run_jobs()
    assert Revision.objects.count() == count
