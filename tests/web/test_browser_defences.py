"""What every route tells a browser, and what it demands of one."""

import subprocess
import sys
from pathlib import Path

from django.test import Client

from tests.running import clean_environment
from tests.web.access import S
from tests.web.test_access_matrix import AREAS, World, all_rules

PROBES = ("healthz", "readyz", "metrics")  # answered before any other middleware


def test_the_deployment_checks_pass_at_an_https_address(tmp_path):
    environment = clean_environment(tmp_path, BENCHSITE_PUBLIC_URL="https://bench.example")
    command = [
        sys.executable,
        Path(__file__).parents[2] / "manage.py",
        "check",
        "--deploy",
        "--fail-level=WARNING",
    ]
    checked = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (checked.returncode, checked.stderr) == (0, "")


def test_plain_http_is_redirected_only_when_the_proxy_says_that_it_was(settings):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_SSL_HOST = True, "bench.example"
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    assert Client().get("/").status_code == 200
    assert Client().get("/", headers={"X-Forwarded-Proto": "http"})["Location"] == "https://bench.example/"


def test_every_route_sends_the_policies_and_no_session_can_write_without_the_csrf_token(owner, member):
    world = World(owner, member, "private", AREAS.values())
    for person in world.people.values():
        # The API too, with the session in place of a token.
        person.browser.handler.enforce_csrf_checks, person._script = True, person.browser
        person._headers.pop("Authorization", None)
    unchecked = set()
    for rule in (rule for rule in all_rules() if rule.route not in PROBES):
        is_link = rule.route.startswith(S)
        response = world.request("comment link" if is_link else "owner", rule)
        policy = response.get("Content-Security-Policy", "")
        assert "sandbox" in policy or ("default-src 'self'" in policy and "unsafe" not in policy), rule
        assert response["Referrer-Policy"] in ("strict-origin", "no-referrer"), rule
        assert response["Cache-Control"] == "private, no-store", rule
        assert "noindex" in response.get("X-Robots-Tag", "") or not is_link, rule
        if rule.method != "GET" and response.status_code != 403:
            unchecked.add(rule.route)
    # Mail programs post there themselves, and the key in the address is the proof.
    assert {route for route in unchecked if "unsubscribe" not in route} == set()
