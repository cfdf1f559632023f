"""No request gets a 500. For a longer run, set FUZZ_EXAMPLES, and FUZZ_SEED for other requests."""

import os
import random
import re
import sys
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from urllib.parse import parse_qsl, urlencode

import pytest
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction

from benchsite.accounts.models import User
from benchsite.web import waiting
from benchsite.web.chunked import with_checked_bodies
from benchsite.web.shares import Shares
from tests.running import CHECKOUT
from tests.web.access import Readers, Rule
from tests.web.cast import ok
from tests.web.test_access_matrix import AREAS, World

SHORT_RUN = 2  # requests for each operation; a longer run adds those that break the schema
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", SHORT_RUN))
SEED = int(os.environ.get("FUZZ_SEED", 1))
AWKWARD_TEXT = ["a\0b", "\ud800", "9" * 30, "9" * 5000, "-1", "nan", "1e999", "²", "x" * 5000, "a\r\nb", ""]
AWKWARD_TIMES = ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"]
AWKWARD_JSON = [None, True, 2**63, -(2**63) - 1, 10**400, 1e308, [], [[]], [2**63], {}, {"a\0b": "a\0b"}]


@pytest.fixture
def world(owner, member, monkeypatch, settings):
    settings.COMMENT_RATE = ""
    monkeypatch.setattr(waiting, "_slots", Shares(0))  # no job runs, so `wait` must not
    made = World(owner, member, "public", AREAS.values())
    User.objects.filter(pk=owner.user.pk).update(is_superuser=True)
    return made


@pytest.fixture
def crashes():
    """By the line that raised, the first request that did."""
    found = {}

    def note(request, **_):
        error = sys.exception()
        ours = [
            each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename
        ]
        place = f"{ours[-1].filename}:{ours[-1].lineno}" if ours else request.path
        found.setdefault(place, f"{request.method} {request.get_full_path()[:200]}: {error!r:.300}")

    signals.got_request_exception.connect(note)
    yield found
    signals.got_request_exception.disconnect(note)


@contextmanager
def undone():
    """As Django's test client does, this keeps a request from closing the test's connection."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    try:
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
    finally:
        for signal in (signals.request_started, signals.request_finished):
            signal.connect(close_old_connections)


def rules_by_operation():
    rules = (rule for area in AREAS.values() for rule in area.rules(Readers("public")))
    return {(rule.method, "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", rule.route)): rule for rule in rules}


def caller_of(rule):
    return "owner" if "owner" in rule.allowed else min(rule.allowed, default="owner")


def test_schemathesis_finds_no_server_error(world, crashes, settings):
    import hypothesis
    import schemathesis

    settings.ALLOWED_HOSTS = ["localhost", "testserver"]
    application = with_checked_bodies(WSGIHandler())  # benchsite.wsgi would also start a thread
    with undone():
        schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", application)
    to_site = {"invitation": ok(world.owner.api("POST", "/invitations", {}), 201)["id"]}
    rules, statuses, reached = rules_by_operation(), Counter(), set()
    options = hypothesis.settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        rule = rules.get((operation.method.upper(), operation.path)) or Rule("", "", set())
        ids = world.ids | rule.ids | (to_site if operation.path.startswith("/api/v1/invitations") else {})
        real = {each.name: ids.get(each.name, 1) for each in operation.path_parameters}
        headers = world.people[caller_of(rule)]._headers

        def send(case, operation=operation, real=real, headers=headers):
            case.path_parameters = real
            case.headers.pop("Benchsite-Link", None)  # a wrong one is a 404 before anything else is read
            with undone():
                status = case.call(headers=headers).status_code
            statuses[status] += 1
            if status not in (401, 403, 404):
                reached.add(operation.label)

        for mode in (
            schemathesis.GenerationMode if EXAMPLES > SHORT_RUN else [schemathesis.GenerationMode.POSITIVE]
        ):
            cases = operation.as_strategy(generation_mode=mode)
            with suppress(hypothesis.errors.Unsatisfiable):  # an operation may have nothing to get wrong
                hypothesis.seed(SEED)(options(hypothesis.given(cases)(lambda case: send(case))))()
    print(statuses)
    assert crashes == {}
    assert statuses[500] == 0
    assert ", ".join(each.label for each in operations if each.label not in reached) == ""


def variants(rule, query_names, body_names):
    """The rule's request, which works, with one value made awkward."""
    for name in sorted({*dict(parse_qsl(rule.query)), *query_names}):
        for value in AWKWARD_TEXT:
            fields = dict(parse_qsl(rule.query)) | {name: value}
            yield replace(rule, query=urlencode(fields, errors="surrogatepass"))
    for name in re.findall(r"<(?:str|path):(\w+)>", rule.route):
        for value in ("%ED%A0%80", "%FF", "a%0Ab", "x" * 5000, "%2E%2E"):
            yield replace(rule, ids=rule.ids | {name: value})
    if isinstance(rule.body, dict) and rule.method != "GET":
        is_json = rule.route.startswith("api/v1")
        for name in sorted({*rule.body, *body_names}):
            for value in [*AWKWARD_TEXT, *AWKWARD_TIMES, *(AWKWARD_JSON if is_json else [])]:
                if is_json or value != "\ud800":  # a form is bytes, and is decoded with replacement
                    yield replace(rule, body=rule.body | {name: value})


def filled_forms(rule):
    """Pages have no schema, so they get every field that a template has, beside those that they need."""
    for value in [*AWKWARD_TIMES, *(text for text in AWKWARD_TEXT if text != "\ud800")]:
        fields = dict.fromkeys(form_fields(), value)
        if rule.method == "GET":
            yield replace(rule, query=urlencode(fields | dict(parse_qsl(rule.query))))
        elif rule.method == "POST" and isinstance(rule.body, dict):
            yield replace(rule, body=fields | rule.body)


@cache
def form_fields():
    html = "".join(path.read_text() for path in (CHECKOUT / "templates").rglob("*.html"))
    return sorted(set(re.findall(r' name="(\w+)"', html)))


def test_awkward_values_are_refused_on_pages_and_in_the_api(world, crashes):
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    requests = []
    for (method, path), rule in rules_by_operation().items():
        operation = schema["paths"].get(path, {}).get(method.lower(), {})
        query_names = [each["name"] for each in operation.get("parameters", []) if each["in"] == "query"]
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        component = body.get("schema", {}).get("$ref", "").rpartition("/")[2]
        body_names = schema["components"]["schemas"].get(component, {}).get("properties", {})
        requests += variants(rule, query_names, body_names)
        requests += [] if operation or "as-outsider" in path else filled_forms(rule)
    for person in world.people.values():
        person.browser.raise_request_exception = person._script.raise_request_exception = False
    chosen = random.Random(SEED).sample(requests, min(len(requests), 40 * EXAMPLES))
    statuses = Counter(world.request(caller_of(rule), rule).status_code for rule in chosen)
    print(statuses)
    assert crashes == {}
    assert statuses[422] > len(chosen) / 10
