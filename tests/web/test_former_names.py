"""A former name leads to what had it, for those who have access, until an owner releases it."""

import pytest
from django.urls import reverse

from benchsite.accounts.models import Project
from benchsite.web.errors import RefusedError
from reports.models import Report
from results.models import Dataset
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, TEXT, ok

FASTER = RESULTS.replace("97", "150")


@pytest.fixture
def renamed(owner):
    """The project `perf`, its dataset `runs` and its report `study` each have another name by now."""
    owner.upload()
    ok(owner.api("PUT", f"{DATASET}/name", {"slug": "nightly"}))
    owner.save(TEXT.replace("runs", "nightly"))
    ok(owner.api("PATCH", REPORT, {"slug": "final"}))
    ok(owner.api("PATCH", PROJECT, {"slug": "db"}))


def names(person):
    return {each["slug"]: each for each in ok(person.api("GET", "/projects/db/former-names"))["results"]}


def test_a_script_with_the_old_names_fills_the_renamed_things(owner, renamed):
    assert "/projects/db/" in owner.upload(FASTER)["report_url"]
    assert owner.save(TEXT + "\nMore.\n")["url"].endswith("/projects/db/reports/final")
    assert owner.ratios()["scan"] == 1.5
    owner.upload()
    assert owner.ratios()["scan"] == 0.97
    form = {"project": "perf", "dataset": "runs", "pasted": RESULTS}
    assert "/projects/db/" in owner.browser.post(reverse("upload-save"), form)["HX-Redirect"]
    assert [model.objects.count() for model in (Project, Dataset, Report)] == [1, 1, 2]


def test_pages_redirect_only_those_who_may_read_them(owner, renamed, outsider):
    moved = {
        PROJECT: "/projects/db",
        DATASET: "/projects/db/datasets/nightly",
        f"{REPORT}/history?page=1": "/projects/db/reports/final/history?page=1",
    }
    assert {path: owner.browser.get(path)["Location"] for path in moved} == moved
    for path in (*moved, REPORT):
        reply = outsider.browser.get(path)
        assert (reply.status_code, "final" in reply.text, "/db" in reply.text) == (404, False, False)


def test_a_removed_members_script_gets_nothing_and_owns_nothing(owner, member):
    editor = member("editor")
    ok(owner.api("PATCH", PROJECT, {"slug": "db"}))
    editor.upload(FASTER)
    ok(owner.api("DELETE", "/projects/db/members/editor"), 204)
    ok(editor.send(), 404)
    assert Project.objects.count() == 1


def test_a_token_for_one_project_follows_its_rename(owner, study):
    token = ok(owner.api("POST", "/tokens", {"scope": "upload", "project": "perf"}), 201)["token"]
    ok(owner.api("PATCH", PROJECT, {"slug": "db"}))
    ok(owner.api("POST", f"{DATASET}/uploads", FASTER, headers={"Authorization": f"Bearer {token}"}), 201)


def test_only_what_had_a_name_can_take_it_again(owner, renamed, outsider):
    outsider.upload(dataset="/projects/theirs/datasets/runs")
    ok(outsider.api("PATCH", "/projects/theirs", {"slug": "perf"}), 409)
    ok(owner.api("PATCH", f"{PROJECT}/reports/runs-overview", {"slug": "study"}), 409)
    with pytest.raises(RefusedError, match="renamed from `runs`"):  # as when a request overlaps the rename
        Dataset.objects.create(project=Project.objects.get(slug="db"), slug="runs")
    ok(owner.api("PATCH", REPORT, {"slug": "study"}))
    assert {slug: each["now"] for slug, each in names(owner).items()} == {
        "runs": "nightly",
        "final": "study",
        "perf": "db",
    }


def test_a_released_name_is_free_unless_a_text_uses_it(owner, renamed, outsider):
    owner.save()
    former = names(owner)
    ok(owner.api("DELETE", f"{PROJECT}/former-names/{former['runs']['id']}"), 409)
    assert "now the project db" in ok(owner.browser.get("/projects/db"))
    ok(owner.api("DELETE", f"{PROJECT}/former-names/{former['perf']['id']}"), 204)
    ok(owner.api("GET", REPORT), 404)
    assert "/projects/perf/" in outsider.upload()["report_url"]
