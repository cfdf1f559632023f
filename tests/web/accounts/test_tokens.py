import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, path
from django.utils import timezone
from rest_framework.response import Response

from benchsite.accounts import scopes, tokens
from benchsite.accounts.models import Scope, Token
from benchsite.cli import welcome
from benchsite.cli.users import SCOPES
from benchsite.web.api import Endpoint
from tests.web.accounts.doing import Script, make_member
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, TEXT, ok, run_jobs

UPLOAD = ("POST", f"{DATASET}/uploads?name=results.csv", RESULTS)


def api_calls(resolver=None):
    for entry in (resolver or get_resolver()).url_patterns:
        if hasattr(entry, "url_patterns"):
            yield from api_calls(entry)
        elif view := getattr(entry.callback, "cls", None):
            methods = ("GET", "POST", "PUT", "PATCH", "DELETE")
            yield from ((each, str(entry.pattern)) for each in methods if hasattr(view, each.lower()))


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


def test_the_lists_name_only_real_routes_and_reading_changes_nothing():
    assert scopes.ALLOWED[Scope.FULL] <= set(api_calls())
    assert {method for method, _ in scopes.ALLOWED[Scope.READ]} == {"GET"}
    assert SCOPES == Scope.values == list(scopes.ALLOWED)


def test_an_upload_token_is_refused_on_every_other_route(owner, project):
    script, admitted = Script(owner, scope="upload", project="perf"), set()
    for method, route in api_calls():
        address = re.sub(r"<\w+:\w+>", "1", route.replace("<name:project>", "perf")).removeprefix("api/v1")
        if not route.endswith(".json") and script.status(method, address) != 403:
            admitted.add((method, address))
    dataset = f"{PROJECT}/datasets/1"
    gate = {("GET", f"{dataset}/uploads/1/runs"), ("GET", f"{dataset}/runs/1")}
    assert admitted == {("POST", f"{dataset}/uploads"), *gate}


class NewRoute(Endpoint):
    def get(self, request, project):
        return Response({})


urlpatterns = [path("api/v1/projects/<name:project>/new", NewRoute.as_view())]


def test_a_new_route_is_closed_to_limited_tokens(owner, project, settings):
    scripts = [Script(owner, scope="read"), Script(owner, project="perf"), Script(owner)]
    settings.ROOT_URLCONF = __name__
    assert [each.status("GET", f"{PROJECT}/new") for each in scripts] == [403, 403, 200]


def test_what_each_scope_can_do(owner, study):
    calls = [
        ("GET", f"{REPORT}/tables/main"),
        UPLOAD,
        ("PUT", REPORT, TEXT),
        ("PATCH", REPORT, {"comments": "members"}),
        ("POST", f"{PROJECT}/invitations", {}),
    ]
    scripts = {scope: Script(owner, scope=scope, project="perf") for scope in Scope.values}
    assert {scope: [script.status(*call) for call in calls] for scope, script in scripts.items()} == {
        "read": [200, 403, 403, 403, 403],
        "upload": [403, 200, 403, 403, 403],
        "publish": [200, 200, 200, 403, 403],
        "full": [200, 200, 200, 200, 403],
    }
    assert "takes the scope `publish`" in ok(scripts["upload"].api(*calls[2]), 403)["detail"]


def test_a_token_for_one_project_finds_nothing_of_another(owner, study):
    owner.share(visibility="public")
    ok(owner.api("PATCH", PROJECT, {"slug": "moved"}))
    owner.upload(dataset="/projects/own/datasets/runs")
    script = Script(owner, project="own")
    assert [each["slug"] for each in ok(script.api("GET", "/projects"))["results"]] == ["own"]
    for query in ("", "?q=overview"):
        assert [each["project"] for each in ok(script.api("GET", f"/search{query}"))["results"]] == ["own"]
    assert ok(script.api("GET", "/search?project=moved"))["results"] == []
    assert (owner.api("GET", REPORT).status_code, script.status("GET", REPORT)) == (200, 404)
    replies = [
        script.api("POST", f"/projects/{name}/datasets/d/uploads", RESULTS)
        for name in ("moved", "perf", "free")
    ]
    assert ok(replies[0], 404) == ok(replies[1], 404) == ok(replies[2], 404)


@pytest.mark.parametrize("limits", [{"scope": "publish"}, {"project": "perf"}])
def test_a_limited_token_cannot_see_or_make_tokens_nor_open_pages(owner, project, client, limits):
    script = Script(owner, **limits)
    assert [script.status("GET", "/tokens"), script.status("POST", "/tokens", limits)] == [403, 403]
    headers = {"Authorization": f"Bearer {script.made['token']}"}
    assert client.post("/accounts/tokens", headers=headers).url.startswith("/accounts/login")


def test_a_token_expires_and_cannot_make_one_that_outlives_it(owner):
    script = Script(owner, expires=in_days(2))
    wishes = [{}, {"expires": in_days(3)}, {"expires": in_days(-1)}, {"expires": script.made["expires"]}]
    assert [script.status("POST", "/tokens", each) for each in wishes] == [403, 403, 422, 201]
    Token.objects.filter(pk=script.made["id"]).update(expires_at=timezone.now())
    assert "expired" in ok(script.api("GET", "/projects"), 401)["detail"]


def test_the_last_use_is_shown_and_seldom_written(owner):
    script = Script(owner, name="ci")

    def writes():
        with CaptureQueriesContext(connection) as queries:
            ok(script.api("GET", "/projects"))
        return sum(each["sql"].startswith("UPDATE") for each in queries)

    assert script.made["last_used_at"] is None
    assert [writes(), writes()] == [1, 0]
    Token.objects.update(last_used_at=timezone.now() - tokens.LAST_USE_PRECISION)
    assert writes() == 1
    listed = ok(owner.api("GET", "/tokens"))["results"][-1]
    assert (listed["name"], bool(listed["last_used_at"]), "token" in listed) == ("ci", True, False)
    ok(owner.api("DELETE", f"/tokens/{listed['id']}"), 204)
    assert script.status("GET", "/projects") == 401


def test_the_page_makes_limited_tokens_for_ones_own_projects_only(owner, outsider, project):
    form = {"name": "nightly", "scope": "upload", "project": "perf", "days": 30}
    ok(owner.browser.post("/accounts/tokens", form))
    token = Token.objects.get(name="nightly")
    assert (token.scope, token.project, (token.expires_at - timezone.now()).days) == ("upload", project, 29)
    assert outsider.browser.post("/accounts/tokens", form).status_code == 422
    assert owner.api("POST", "/tokens", {"project": ""}).status_code == 422


def test_tokens_follow_their_users_role_and_removal_ends_their_reach(owner, study):
    editor = make_member(owner, "ed", "editor")
    ok(editor.api("PUT", f"{REPORT}/people/ed", {"role": "view"}))
    limited = Script(editor, project="perf")
    make_member(owner, "ed", "viewer")
    assert [limited.status("GET", REPORT), limited.status(*UPLOAD)] == [200, 403]
    ok(owner.api("DELETE", f"{PROJECT}/members/ed"), 204)
    run_jobs()
    assert (editor.api("GET", REPORT).status_code, editor.page().status_code) == (404, 404)
    make_member(owner, "ed", "editor")
    assert limited.status("GET", REPORT) == 401


def test_starting_again_replaces_the_printed_token_unless_it_was_used():
    admin = welcome.first_administrator()

    def printed():
        return re.search(r"bs_\w+", welcome.greeting("http://site", admin, None))[0]

    tokens.note_use(tokens.find_token(used := printed()))
    unused, newest = printed(), printed()
    assert [bool(tokens.find_token(each)) for each in (used, unused, newest)] == [True, False, True]
