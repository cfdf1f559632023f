"""Every route against every kind of reader. A route that is not listed here fails the test."""

import re
from dataclasses import dataclass, field

import pytest
from django.db import transaction
from django.urls import get_resolver

from benchsite.accounts.credentials import new_sign_in_path
from reports.comments.models import Comment
from tests.web.cast import REPORT, RESULTS, TEXT, Person, ok

MEMBERS = {"viewer", "commenter", "editor", "owner"}
COMMENTERS = MEMBERS - {"viewer"}
EDITORS = {"editor", "owner"}
OWNERS = {"owner"}
LINKS = {"view link", "comment link"}
SIGNED_IN = MEMBERS | {"outsider"}
EVERYONE = SIGNED_IN | LINKS | {"anonymous"}
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")

P = "projects/<name:project>"
D = f"{P}/datasets/<name:dataset>"
U = f"{D}/uploads/<id:upload>"
R = f"{P}/reports/<name:report>"
S = "s/<name:secret>"
T = "/threads/<id:thread>"
BLOCK = "/tables/<name:block>"

DRILLED = TEXT.replace("id: main", "id: main\ndrill: why") + "\n```table\nid: why\nfrom: runs\n```\n"


@dataclass
class Rule:
    method: str
    route: str
    allowed: set
    body: object = field(default_factory=dict)
    query: str = ""


def rules(visibility):
    open_to = {"private": set(), "internal": SIGNED_IN, "public": EVERYONE}[visibility]
    page_readers = MEMBERS | open_to
    api_readers = page_readers | LINKS
    page_writers = COMMENTERS | (open_to & SIGNED_IN)
    api_writers = page_writers | {"comment link"}
    upload_form = {"project": "perf", "dataset": "runs", "pasted": RESULTS}
    words = {"body": "Hello", "audience": "readers"}
    reading = ["", "/article", BLOCK, f"{BLOCK}/rows", f"{BLOCK}/cells/<id:cell>", "/threads"]
    return [
        *(Rule("GET", route, EVERYONE) for route in ("", "healthz", "api/docs", "api/v1/openapi.json")),
        Rule("GET", "api/v1/blocks.schema.json", EVERYONE),
        Rule("GET", "accounts/login", EVERYONE),
        Rule("POST", "accounts/login", EVERYONE),
        Rule("PUT", "accounts/login", EVERYONE),
        Rule("POST", "accounts/logout", SIGNED_IN),
        Rule("GET", "accounts/link/<name:secret>", EVERYONE),
        *(Rule(m, f"accounts/{page}", SIGNED_IN) for m in ("GET", "POST") for page in ("password", "tokens")),
        Rule("POST", "accounts/tokens/<id:token>/revoke", OWNERS),  # the token is the owner's
        Rule("GET", "accounts/people", set()),
        Rule("POST", "accounts/people", set()),
        # Projects and datasets
        Rule("GET", P, page_readers),
        Rule("POST", f"{P}/members", OWNERS, {"user": "outsider", "role": "viewer"}),
        Rule("GET", "api/v1/projects", SIGNED_IN),
        Rule("GET", f"api/v1/{P}/members", MEMBERS),
        Rule("PUT", f"api/v1/{P}/members/<str:username>", OWNERS, {"role": "editor"}),
        Rule("DELETE", f"api/v1/{P}/members/<str:username>", OWNERS),
        Rule("GET", "upload", SIGNED_IN),
        Rule("POST", "upload/preview", EDITORS, upload_form),
        Rule("POST", "upload/save", EDITORS, upload_form),
        Rule("GET", D, MEMBERS),
        Rule("POST", f"{D}/columns", EDITORS),
        Rule("POST", f"{U}/exclusion", EDITORS, {"excluded": "false"}),
        *(
            Rule("GET", f"api/v1/{route}", MEMBERS)
            for route in (f"{P}/datasets", D, f"{D}/uploads", f"{U}/file")
        ),
        Rule("PATCH", f"api/v1/{D}", EDITORS),
        Rule("POST", f"api/v1/{D}/uploads", EDITORS, RESULTS),
        Rule("POST", f"api/v1/{D}/uploads", EDITORS, RESULTS, "dry_run=1"),
        Rule("PATCH", f"api/v1/{U}", EDITORS, {"excluded": False}),
        # Reading a report. Only the link holders have a secret that works.
        *(Rule("GET", R + suffix, page_readers) for suffix in reading),
        *(Rule("GET", S + suffix, LINKS) for suffix in reading),
        Rule("GET", f"api/v1/{P}/reports", page_readers),
        *(Rule("GET", f"api/v1/{R}{suffix}", api_readers) for suffix in ("", BLOCK, "/threads", T)),
        Rule("GET", f"api/v1/{R}{BLOCK}/drill", api_readers, query="cell=test=scan,of=new"),
        Rule("GET", f"api/v1/{R}/source", MEMBERS),
        # Writing and sharing it
        Rule("PUT", f"api/v1/{R}", EDITORS, TEXT),
        Rule("PATCH", f"api/v1/{R}", EDITORS),
        Rule("POST", f"api/v1/{R}/publish", EDITORS),
        Rule("GET", f"api/v1/{R}/links", EDITORS),
        Rule("POST", f"api/v1/{R}/links", EDITORS),
        Rule("DELETE", f"api/v1/{R}/links/<id:link>", EDITORS),
        Rule("GET", f"{R}/share", EDITORS),
        *(Rule("POST", R + suffix, EDITORS) for suffix in ("/share", "/publish", "/links/<id:link>/revoke")),
        Rule("POST", f"{R}/links", EDITORS, {"role": "view"}),
        # Discussing it
        Rule("POST", f"{R}/threads", page_writers, words),
        Rule("POST", f"{S}/threads", {"comment link"}, words),
        Rule("POST", f"api/v1/{R}/threads", api_writers, words),
        Rule("POST", f"{R}{T}/comments", page_writers, words),
        Rule("POST", f"{S}{T}/comments", {"comment link"}, words),
        Rule("POST", f"api/v1/{R}{T}/comments", api_writers, {"body": "Hello"}),
        Rule("POST", f"{R}{T}/resolution", COMMENTERS, {"resolved": "true"}),
        Rule("POST", f"{S}{T}/resolution", set(), {"resolved": "true"}),
        Rule("PATCH", f"api/v1/{R}{T}", COMMENTERS, {"resolved": True}),
        Rule("POST", f"{R}{T}/comments/<id:comment>/approval", EDITORS, {"approved": "true"}),
        Rule("PATCH", f"api/v1/{R}{T}/comments/<id:comment>", EDITORS, {"approved": True}),
    ]


def all_routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from all_routes(entry, route) if hasattr(entry, "url_patterns") else [route]


class World:
    def __init__(self, owner, member, visibility):
        owner.save(DRILLED)
        owner.share(visibility=visibility)
        self.people = {
            "anonymous": Person(),
            "outsider": Person("outsider"),
            "view link": owner.link_holder("view"),
            "comment link": owner.link_holder("comment"),
            "owner": owner,
            **{role: member(role) for role in MEMBERS - OWNERS},
        }
        thread = owner.comment(audience="readers")
        self.ids = {
            "project": "perf",
            "dataset": "runs",
            "report": "study",
            "block": "main",
            "username": "viewer",
            "cell": 0,
            "upload": owner.upload(status=200)["id"],
            "link": owner.new_link()["id"],
            "token": owner.user.tokens.get().pk,
            "thread": thread["id"],
            "comment": Comment.objects.create(thread_id=thread["id"], body="Waiting", approved=False).pk,
        }

    def request(self, name, rule):
        person = self.people[name]
        secret = person.link or "0" * 40
        cookies = person.browser.cookies.copy()
        with transaction.atomic():
            if rule.route.startswith("accounts/link"):
                secret = new_sign_in_path(self.people["outsider"].user).rpartition("/")[2]
            ids = {**self.ids, "secret": secret}
            path = (
                "/" + re.sub(r"<\w+:(\w+)>", lambda match: str(ids[match[1]]), rule.route) + "?" + rule.query
            )
            if path.startswith("/api/v1"):
                response = person.api(rule.method, path.removeprefix("/api/v1"), rule.body)
            elif rule.method == "POST":
                response = person.browser.post(path, rule.body)
            else:
                response = person.browser.generic(rule.method, path)
            transaction.set_rollback(True)
        person.browser.cookies.clear()
        person.browser.cookies.update(cookies)
        return response


def outcome(response):
    if response.status_code == 302 and response.url.startswith("/accounts/login"):
        return "refused"
    if response.status_code in (401, 403, 404):
        return "refused"
    return "allowed" if response.status_code < 400 else f"status {response.status_code}"


def test_every_route_is_listed():
    assert set(all_routes()) == {rule.route for rule in rules("private")}


@pytest.mark.parametrize("visibility", ["private", "internal", "public"])
def test_each_route_admits_whom_it_should(owner, member, visibility):
    world = World(owner, member, visibility)
    wrong = [
        f"{name}: {rule.method} {rule.route} was {got}"
        for rule in rules(visibility)
        for name in sorted(EVERYONE)
        if (got := outcome(world.request(name, rule))) != ("allowed" if name in rule.allowed else "refused")
    ]
    assert wrong == []


def test_no_route_takes_a_method_that_is_not_listed(owner, member):
    world = World(owner, member, "private")
    listed = {(rule.method, rule.route) for rule in rules("private")}
    statuses = {
        (method, route): world.request(
            "comment link" if route.startswith(S) else "owner", Rule(method, route, set())
        )
        for route in all_routes()
        for method in METHODS
        if (method, route) not in listed
    }
    assert {
        key: response.status_code for key, response in statuses.items() if response.status_code != 405
    } == {}


def test_what_is_private_looks_like_what_does_not_exist(owner, member):
    world = World(owner, member, "private")
    creating = {("PUT", f"api/v1/{R}"), ("POST", f"api/v1/{D}/uploads")}
    for rule in rules("private"):
        if P not in rule.route or (rule.method, rule.route) in creating:
            continue
        for name in ("outsider", "anonymous"):
            world.ids["project"] = "perf"
            private = world.request(name, rule)
            world.ids["project"] = "none"
            absent = world.request(name, rule)
            assert private.status_code == absent.status_code, rule
            assert name == "anonymous" or private.status_code == 404, rule


def test_a_link_opens_only_its_own_report(owner, study):
    holder = owner.link_holder("comment")
    assert ok(holder.api("GET", REPORT))["title"] == "A study"
    assert holder.api("GET", "/projects/perf/reports/runs-overview").status_code == 404
