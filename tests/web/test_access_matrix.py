"""Every route against every kind of reader. A route that tests/web/access does not list fails the test."""

import re
from contextlib import contextmanager
from copy import copy
from importlib import import_module
from pkgutil import iter_modules

import pytest
from django.db import transaction
from django.urls import get_resolver

from tests.web import access
from tests.web.access import EVERYONE, LINKS, MEMBERS, OWNERS, P, Readers, Rule, S
from tests.web.cast import REPORT, TEXT, Person, ok

AREAS = {each.name: import_module(f"{access.__name__}.{each.name}") for each in iter_modules(access.__path__)}
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
NAMES_A_PROJECT = re.compile(r":(project|secret)>")  # other routes admit the same people at any visibility
RANKED_ROLES = [
    ["viewer", "commenter", "editor", "owner"],
    ["view link", "comment link"],
    ["named viewer", "named commenter"],
]
MORE_BLOCKS = "\n```table\nid: why\nfrom: runs\n```\n```chart\nid: bars\nuse: main\n```\n[config](my.cnf)\n"


def all_rules():
    return [rule for area in AREAS.values() for rule in area.rules(Readers("private"))]


def all_routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from all_routes(entry, route) if hasattr(entry, "url_patterns") else [route]


class World:
    """The report `study`, with the tables `main` and `why` and the chart `bars`, and one of each reader."""

    def __init__(self, owner, member, visibility, areas):
        self.owner = owner
        ok(owner.api("PUT", f"{REPORT}/attachments/my.cnf", "threads = 8\n"), 201)
        owner.save(TEXT.replace("id: main", "id: main\ndrill: why") + MORE_BLOCKS)
        owner.share(visibility=visibility)
        self.people = {"anonymous": Person(), "outsider": Person("outsider"), "owner": owner}
        self.people |= {role: member(role) for role in MEMBERS - OWNERS}
        for role, noun in (("view", "viewer"), ("comment", "commenter")):
            self.people[f"{role} link"] = owner.link_holder(role)
            self.people[f"named {noun}"] = Person(f"named-{noun}")
            ok(owner.api("PUT", f"{REPORT}/people/named-{noun}", {"role": role}))
        self.ids = {
            "project": "perf",
            "dataset": "runs",
            "report": "study",
            "block": "main",
            "username": "viewer",
        }
        for area in areas:
            getattr(area, "prepare", lambda _: None)(self)

    @contextmanager
    def with_area(self, area):
        """A copy with what the area's routes need, which is undone afterwards."""
        own = copy(self)
        own.ids, own.people = dict(self.ids), dict(self.people)
        with transaction.atomic():
            getattr(area, "prepare", lambda _: None)(own)
            yield own
            transaction.set_rollback(True)

    def request(self, name, rule, **ids):
        """Whatever the request changes is undone."""
        person = self.people[name]
        ids = {**self.ids, "secret": person.link or "0" * 40, **rule.ids, **ids}
        path = "/" + re.sub(r"<\w+:(\w+)>", lambda match: str(ids[match[1]]), rule.route) + "?" + rule.query
        cookies = person.browser.cookies.copy()
        with transaction.atomic():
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
    assert set(all_routes()) == {rule.route for rule in all_rules()}


def rules_to_try(area, visibility):
    """A route that admits no one more to a public report is not tried on an internal one too."""
    rules, on_private = (AREAS[area].rules(Readers(each)) for each in (visibility, "private"))
    if visibility == "internal":
        return [rule for rule in rules if rule not in on_private]
    return [rule for rule in rules if visibility == "private" or NAMES_A_PROJECT.search(rule.route)]


def at_the_edge(people, rule):
    """Of each kind of role, the least that the rule admits and the greatest that it refuses."""
    spare = set()
    for roles in ([name for name in roles if name in people] for roles in RANKED_ROLES):
        spare.update([name for name in roles if name in rule.allowed][1:])
        spare.update([name for name in roles if name not in rule.allowed][:-1])
    return sorted(people - spare)


@pytest.mark.parametrize("visibility", ["private", "internal", "public"])
def test_each_route_admits_whom_it_should(owner, member, visibility):
    world = World(owner, member, visibility, [])
    # What members can do does not hang on the visibility, except that a viewer may comment as anyone may.
    # Between internal and public, only those who are not signed in see a difference.
    people = {"private": EVERYONE, "internal": {"anonymous", "outsider", "viewer", *LINKS}}
    wrong = []
    for area in (area for area in AREAS if rules_to_try(area, visibility)):
        with world.with_area(AREAS[area]) as own:
            wrong += [
                f"{name}: {rule.method} {rule.route} was {got}"
                for rule in rules_to_try(area, visibility)
                for name in at_the_edge(people.get(visibility, EVERYONE - MEMBERS | {"viewer"}), rule)
                if (got := outcome(own.request(name, rule)))
                != ("allowed" if name in rule.allowed else "refused")
            ]
    assert wrong == []


def test_what_holds_for_every_route(owner, member):
    """One test, because the world is slow to make."""
    world = World(owner, member, "private", AREAS.values())
    no_route_takes_a_method_that_is_not_listed(world)
    what_is_private_looks_like_what_does_not_exist(world)


def no_route_takes_a_method_that_is_not_listed(world):
    listed = {(rule.method, rule.route) for rule in all_rules()}
    ids = {rule.route: rule.ids for rule in all_rules()}
    statuses = {
        (method, route): world.request(
            "comment link" if route.startswith(S) else "owner", Rule(method, route, set(), ids=ids[route])
        ).status_code
        for route in all_routes()
        for method in METHODS
        if (method, route) not in listed
    }
    assert {key: status for key, status in statuses.items() if status != 405} == {}


def what_is_private_looks_like_what_does_not_exist(world):
    for rule in (rule for rule in all_rules() if P in rule.route):
        for name in ("outsider", "anonymous"):
            private, absent = world.request(name, rule), world.request(name, rule, project="none")
            # Writing to a name that is free makes the project.
            assert private.status_code == absent.status_code or (
                name == "outsider" and rule.method != "GET"
            ), rule
            assert name == "anonymous" or private.status_code == 404, rule


def test_a_link_opens_only_its_own_report(owner, study):
    holder = owner.link_holder("comment")
    assert ok(holder.api("GET", REPORT))["title"] == "A study"
    assert holder.api("GET", "/projects/perf/reports/runs-overview").status_code == 404
