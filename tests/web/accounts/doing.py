"""What the tests of accounts keep doing."""

import json
import re
from urllib.parse import urlsplit

from django.test import Client

from benchsite.accounts.models import User
from tests.web.cast import PROJECT, Person, ok

SITE = "http://bench.example"
PASSWORD, OTHER_PASSWORD = "a long, rare phrase", "another rare phrase"


def with_password(name, **fields):
    user = User(username=name, **fields)
    user.set_password(PASSWORD)
    user.save()
    return Person(name) if user.is_active else None


def sign_in(name, password=PASSWORD, browser=None, address="192.0.2.1"):
    """302 means that it worked."""
    form = {"username": name, "password": password}
    return (browser or Client()).post("/accounts/login", form, REMOTE_ADDR=address).status_code


def who(browser):
    """Whom the site takes a browser for."""
    user = browser.get("/accounts/login").context["user"]
    return user.username or None


def new_account(name, password=PASSWORD):
    return {"username": name, "password1": password, "password2": password}


def new_password(password=OTHER_PASSWORD, **more):
    return {"new_password1": password, "new_password2": password, **more}


def invite(person, place=PROJECT, **fields):
    """The path of its link."""
    return urlsplit(ok(person.api("POST", f"{place}/invitations", fields), 201)["url"]).path


def join(path, name, **more):
    browser = Client()
    ok(browser.post(path, new_account(name) | more), 302)
    return browser


def make_member(by, name, role):
    person = Person(name)
    ok(by.api("PUT", f"{PROJECT}/members/{name}", {"role": role}))
    return person


def roles(person):
    return {each["user"]: each["role"] for each in ok(person.api("GET", f"{PROJECT}/members"))["results"]}


def mailed_path(message):
    [path] = re.findall(rf"{SITE}(/\S+)", message.get_content())
    return path


class Script:
    """Calls the API with a token that has these limits."""

    def __init__(self, person, **limits):
        self.made = ok(person.api("POST", "/tokens", limits), 201)

    def api(self, method, path, body=""):
        headers = {"Authorization": f"Bearer {self.made['token']}"}
        text = json.dumps(body) if isinstance(body, dict) else body
        return Client().generic(method, f"/api/v1{path}", text, headers=headers)

    def status(self, *call):
        return self.api(*call).status_code
