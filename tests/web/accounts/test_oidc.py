"""Against a real provider on loopback."""

import base64
import hashlib
import html
import io
import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
import requests
from django.test import Client

from benchsite.accounts import people
from benchsite.accounts.models import Identity, User
from tests.oidc_provider import running_provider
from tests.system.services import free_port
from tests.web.accounts.doing import PASSWORD, SITE, invite, roles, who, with_password
from tests.web.cast import PROJECT, ok

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")


class Provider:
    """The mock ignores PKCE and always answers rightly, so its token endpoint is watched and can be bent."""

    def __init__(self, server):
        self.url, self.http = f"http://localhost:{server.server_port}", requests.Session()
        self.http.trust_env = False
        self._app, server.app = server.app, self._serve
        self.token_request, self.bend, self.profile = {}, None, None

    def _serve(self, environ, start_response):
        if self.profile and environ["PATH_INFO"] == "/userinfo":
            start_response("200 OK", [("Content-Type", "application/json")])
            return [json.dumps(self.profile).encode()]
        if environ["PATH_INFO"] != "/oauth2/token":
            return self._app(environ, start_response)
        body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        environ["wsgi.input"], self.token_request = io.BytesIO(body), dict(parse_qsl(body.decode()))
        reply = json.loads(b"".join(self._app(environ, lambda *_: None)))
        start_response("400 Bad" if "error" in reply else "200 OK", [("Content-Type", "application/json")])
        return [json.dumps(self.bend(reply) if self.bend else reply).encode()]

    def answer(self, url, sub, form=None, **claims):
        """Where the provider sends the browser back to."""
        self.http.put(f"{self.url}/users/{sub}", json=claims).raise_for_status()
        back = self.http.post(url, form or {"sub": sub}, allow_redirects=False).headers["Location"]
        assert back.startswith(f"{SITE}/accounts/oidc/callback?")
        return back.removeprefix(SITE)

    def sign_in(self, sub, browser=None, onward="/", **claims):
        browser = browser or Client()
        return browser, browser.get(self.answer(start(browser, onward), sub, **claims))


@pytest.fixture(scope="module")
def running():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "localhost,127.0.0.1")
        with running_provider() as server:
            yield Provider(server)


@pytest.fixture
def provider(running, settings):
    settings.PUBLIC_URL, settings.OIDC_ISSUER, settings.OIDC_SIGN_UP = SITE, running.url, ["anyone"]
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "benchsite", "secret"
    running.bend = running.profile = None
    return running


def start(browser, onward="/"):
    return browser.get(f"/accounts/oidc/start?{urlencode({'next': onward})}").url


def test_the_subject_decides_who_someone_is_and_the_exchange_has_pkce(provider):
    browser = Client()
    assert 'href="/accounts/oidc/start' in ok(browser.get("/accounts/login"))
    url = start(browser, "/upload")
    back = provider.answer(
        url, "s1", preferred_username="Kim Lee", email="kim@example.com", email_verified=True
    )
    assert (browser.get(back).url, who(browser)) == ("/upload", "Kim-Lee")
    asked = dict(parse_qsl(urlsplit(url).query))
    digest = hashlib.sha256(provider.token_request["code_verifier"].encode()).digest()
    challenge = base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
    assert (asked["code_challenge_method"], asked["code_challenge"]) == ("S256", challenge)
    assert browser.get(back).status_code == 400, "used again"
    browser, reply = provider.sign_in("s1", onward="//evil.example/", preferred_username="renamed")
    assert (who(browser), reply.url) == ("Kim-Lee", "/")
    people.deactivate(User.objects.get(), None)
    browser, reply = provider.sign_in("s1")
    assert (who(browser), reply.status_code) == (None, 403)


def test_no_name_address_or_other_issuers_subject_takes_over_an_account(provider):
    kim = with_password("kim", email="kim@example.com").user
    Identity.objects.create(user=kim, issuer="https://other.example", subject="s2")
    claims = {"preferred_username": "kim", "email": "kim@example.com"}
    assert who(provider.sign_in("s2", **claims, email_verified="false")[0]) == "kim-2"
    assert User.objects.get(username="kim-2").email == ""
    browser, reply = provider.sign_in("s3", **claims, email_verified=True)
    assert (who(browser), reply.status_code) == (None, 409)
    assert who(provider.sign_in("s4", preferred_username="Admin")[0]) == "Admin-2"


def test_the_setting_says_who_gets_an_account(provider, settings):
    def admits(sub, email, verified=True):
        return who(provider.sign_in(sub, email=email, email_verified=verified)[0]) is not None

    settings.OIDC_SIGN_UP = ["invited"]
    assert not admits("s5", "a@example.com")
    settings.OIDC_SIGN_UP = ["@example.com"]
    tries = [
        admits("s5", "a@example.com", False),
        admits("s5", "a@notexample.com"),
        admits("s5", "a@Example.com"),
    ]
    assert tries == [False, False, True]


def test_entras_claim_verifies_an_address_unless_the_standard_one_denies_it(provider, settings):
    settings.OIDC_SIGN_UP = ["@example.com"]
    for claims, name in [
        ({"xms_edov": False}, None),
        ({"xms_edov": True, "email_verified": False}, None),
        ({"xms_edov": "0"}, None),
        ({"xms_edov": True}, "a"),
    ]:
        assert who(provider.sign_in("e1", email="a@example.com", **claims)[0]) == name
    assert who(provider.sign_in("e2", email="b@example.com", xms_edov="1")[0]) == "b"


def test_google_must_also_name_the_domain_as_its_customers(provider, settings, monkeypatch):
    monkeypatch.setattr("benchsite.signin.provider.GOOGLE", "localhost")
    settings.OIDC_SIGN_UP = ["@example.com"]
    claims = {"email": "a@example.com", "email_verified": True}
    for more, name in [({}, None), ({"hd": "other.example"}, None), ({"hd": "example.com"}, "a")]:
        assert who(provider.sign_in("g1", **claims, **more)[0]) == name


def test_an_invitation_admits_one_person(provider, settings, owner, project):
    settings.OIDC_SIGN_UP = ["invited"]
    path, first, second = invite(owner, role="editor"), Client(), Client()
    for browser in (first, second):
        onward = re.search(r'/accounts/oidc/start\?next=([^"]+)', ok(browser.get(path)))[1]
    assert provider.sign_in("s6", first, onward, preferred_username="kim")[1].url == PROJECT
    assert provider.sign_in("s7", second, onward, preferred_username="lee")[1].status_code == 403
    assert roles(owner) == {"owner": "owner", "kim": "editor"}
    assert User.objects.get(username="kim").kind == "external"


def test_a_user_connects_an_account_with_their_password(provider):
    kim, lee = with_password("kim"), with_password("lee")

    def connect(person):
        # A page and no redirect, which `form-action` would stop.
        page = ok(person.browser.post("/accounts/oidc/connect", {"password": PASSWORD}))
        url = html.unescape(re.search(r'content="0; url=([^"]+)', page)[1])
        return person.browser.get(provider.answer(url, "s8")).status_code

    assert kim.browser.post("/accounts/oidc/connect", {"password": "wrong"}).url == "/accounts/password"
    assert [connect(kim), connect(lee)] == [302, 409]
    assert who(provider.sign_in("s8")[0]) == "kim"
    kim.browser.post("/accounts/oidc/disconnect", {"password": PASSWORD})
    assert not Identity.objects.exists()


def test_whom_only_the_provider_signs_in_gets_no_reset_link(provider, mail):
    provider.sign_in("s9", email="kim@example.com", email_verified=True)
    ok(Client().post("/accounts/reset", {"asked": "kim@example.com"}), 302)
    assert (User.objects.get().email, mail.delivered()) == ("kim@example.com", [])


def with_other_subject(reply):
    header, claims, signature = reply["id_token"].split(".")
    changed = json.loads(base64.urlsafe_b64decode(claims + "==")) | {"sub": "victim"}
    claims = base64.urlsafe_b64encode(json.dumps(changed).encode()).rstrip(b"=").decode()
    return reply | {"id_token": f"{header}.{claims}.{signature}"}


def test_an_answer_that_is_not_for_this_attempt_or_not_signed_lets_no_one_in(provider):
    browser = Client()

    def status(url, form=None):
        return browser.get(provider.answer(url, "s10", form)).status_code

    assert status(start(Client())) == 400, "another browser's state"
    assert status(re.sub(r"nonce=\w+", "nonce=other", start(browser))) == 403
    assert status(start(browser), {"action": "deny"}) == 403
    provider.bend = with_other_subject
    assert status(start(browser)) == 403
    provider.bend = lambda reply: {"access_token": reply["access_token"], "userinfo": {"sub": "victim"}}
    assert status(start(browser)) == 403
    assert (who(browser), User.objects.count()) == (None, 0)


def test_a_provider_that_is_down_is_a_clear_error(provider, settings):
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert "no answer" in ok(Client().get("/accounts/oidc/start"), 503)


def test_a_profile_that_is_fetched_apart_must_be_of_the_same_subject(provider):
    provider.profile = {"sub": "s11", "email": "lee@example.com", "email_verified": True}
    browser, reply = provider.sign_in("s12")
    assert (who(browser), reply.status_code) == (None, 403)
    assert who(provider.sign_in("s11")[0]) == "lee"
