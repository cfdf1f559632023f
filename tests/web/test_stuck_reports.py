"""Superseded work is dropped, followers keep their tables, and no report stays computing, stale or failed."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest
from django.utils import timezone

from benchsite.jobs.claims import Claim
from benchsite.jobs.models import Job
from benchsite.jobs.queue import enqueue
from reports.analysis import pipeline
from reports.models import Link
from reports.revisions import computing
from reports.revisions.computing import Computation
from reports.revisions.scheduling import COMPUTE_REVISION, COMPUTE_TABLE, COMPUTE_WHEN_IDLE, FOLLOW_DATA
from tests.web.cast import (
    DATASET,
    PROJECT,
    REPORT,
    RESULTS,
    TEXT,
    Person,
    ok,
    run_jobs,
    run_next_job,
    run_queued_jobs,
)

OVERVIEW = f"{PROJECT}/reports/runs-overview"
NEWER = RESULTS.replace("97", "50")
OLD, NEW = {"scan": 0.97, "load": 1.2}, {"scan": 0.5, "load": 1.2}


@pytest.fixture
def followed(owner):
    owner.upload()
    owner.save()
    owner.share(visibility="public", follow=True)
    return Person()


def restore(owner, kind):
    [deleted] = [
        each for each in ok(owner.api("GET", f"{PROJECT}/deleted"))["results"] if each["kind"] == kind
    ]
    ok(owner.api("POST", f"{PROJECT}/deleted", {"kind": kind, "id": deleted["id"]}))


def crash_every_job():
    with patch.object(Computation, "blocks", side_effect=RuntimeError):
        while Job.objects.exclude(state=Job.State.FAILED).update(due_at=timezone.now()):
            run_queued_jobs()


def test_followers_keep_the_last_finished_revision_on_every_route(owner, followed):
    ok(owner.send(NEWER), 201)
    run_queued_jobs(COMPUTE_REVISION, COMPUTE_WHEN_IDLE)
    ok(owner.api("PUT", REPORT, TEXT))
    ok(owner.api("PATCH", REPORT, {"comments": "guests"}))
    assert (followed.ratios(), followed.report()["status"]) == (OLD, "ready")
    assert "<table" in ok(followed.page())
    assert "0.97" in ok(followed.page("/tables/main/export.csv"))
    assert "A study" in ok(followed.browser.get("/feed.atom"))
    run_queued_jobs()
    assert followed.ratios() == NEW


@pytest.mark.parametrize("what", ["report", "project"])
def test_a_restored_report_shows_its_followers_the_data_that_came_meanwhile(owner, followed, what):
    ok(owner.send(NEWER), 201)
    ok(owner.api("DELETE", REPORT if what == "report" else PROJECT), 204)
    run_queued_jobs()
    restore(owner, what) if what == "report" else ok(owner.api("POST", f"{PROJECT}/restore"), 204)
    ok(owner.api("PATCH", REPORT, {"restore_sharing": True}))
    run_queued_jobs()
    assert followed.ratios() == NEW


def test_a_dataset_is_deleted_before_its_jobs_have_run(owner, followed):
    ok(owner.send(NEWER), 201)
    owner.report()
    ok(owner.api("DELETE", REPORT), 204)
    ok(owner.api("DELETE", DATASET), 204)
    run_queued_jobs()
    assert not Job.objects.exists()
    restore(owner, "dataset")
    restore(owner, "report")
    ok(owner.api("PATCH", REPORT, {"restore_sharing": True}))
    run_queued_jobs()
    assert followed.ratios() == NEW


def statuses(owner):
    return [each["status"] for each in ok(owner.api("GET", f"{REPORT}/revisions"))["results"]]


def test_of_six_quick_saves_only_the_last_is_computed_until_another_is_asked_for(owner):
    owner.upload()
    for number in range(6):
        owner.api("PUT", REPORT, f"{TEXT}\nEdit {number}.\n")
    assert Job.objects.filter(task=COMPUTE_REVISION).count() == 1
    run_queued_jobs()
    assert statuses(owner) == ["superseded"] * 5 + ["ready"]

    assert "Computing the tables" in ok(owner.page("?revision=1"))
    ok(owner.page("/article?revision=1"), 204)
    owner.share(visibility="public", revision=2)
    with patch("reports.pages.waiting.pauses", lambda _: (run_queued_jobs() for _ in range(3))):
        assert owner.ratios(query="revision=3") == Person().ratios() == OLD
        assert ok(owner.api("GET", f"{REPORT}/diff?new=5"))["old"] == 4
    assert "<table" in ok(owner.page("/article?revision=1"))
    assert statuses(owner) == ["ready"] * 6


def test_the_revision_that_outsiders_get_is_not_dropped(owner, anonymous):
    owner.upload()
    ok(owner.api("PUT", f"{REPORT}?visibility=public", TEXT), 201)
    ok(owner.send(NEWER), 201)
    ok(owner.api("PUT", REPORT, f"{TEXT}\nMore.\n"))
    run_queued_jobs()
    assert statuses(owner) == ["superseded", "ready", "ready"]
    assert (anonymous.ratios(), owner.ratios()) == (OLD, NEW)


THREE = "".join(f"```table\nid: {name}\nfrom: runs\n```\n" for name in "abc")


@contextmanager
def during_second_table(act):
    """Yield the blocks that are computed, as if their report were large."""
    made, tabulate = [], pipeline.tabulate

    def noting(spec, data, **options):
        made.append(spec.id)
        if len(made) == 2:
            act()
        return tabulate(spec, data, **options)

    with patch.object(computing, "ROWS_WORTH_SHARING", 1), patch.object(pipeline, "tabulate", noting):
        yield made


@pytest.mark.parametrize(
    ("text", "expected"),
    [(TEXT, ["a", "b", "main"]), (THREE + "More.", ["a", "b", "b", "c"])],
    ids=["other", "same"],
)
def test_a_running_job_stops_after_the_table_in_which_it_is_superseded(owner, text, expected):
    owner.upload()
    ok(owner.api("PUT", REPORT, THREE), 201)
    with during_second_table(lambda: ok(owner.api("PUT", REPORT, text))) as made:
        run_queued_jobs(COMPUTE_WHEN_IDLE)
    assert (made, statuses(owner)) == (expected, ["superseded", "ready"])
    assert [job.task for job in Job.objects.all()] == [COMPUTE_WHEN_IDLE]


def test_a_long_job_leaves_its_other_tables_in_the_queue_when_another_project_waits(owner):
    owner.upload()
    ok(owner.api("PUT", REPORT, THREE), 201)
    with (
        during_second_table(lambda: enqueue(COMPUTE_TABLE, 0, delay=-1, project=0)) as made,
        patch.object(Claim, "seconds", property(lambda _: len(made) ** 2)),
    ):
        run_next_job(COMPUTE_WHEN_IDLE)
        assert made == ["a", "b"]
        run_queued_jobs(COMPUTE_WHEN_IDLE)
    assert (made, statuses(owner)) == (["a", "b", "c"], ["ready"])


@pytest.mark.parametrize("what", ["upload", "exclusion", "erasure", "prose", "where", "audience"])
def test_followers_do_not_keep_what_was_taken_back_or_not_meant_for_them(owner, followed, what):
    [upload] = ok(owner.api("GET", f"{DATASET}/uploads"))["results"]
    if what == "audience":
        owner.share(visibility="internal")
    ok(owner.send("test,config,qps\nsort,old,1\nsort,new,1\n", "name=other.csv"), 201)
    one = f"{DATASET}/uploads/{upload['id']}"
    call = {
        "upload": ("DELETE", one),
        "exclusion": ("PATCH", one, {"excluded": True, "reason": "wrong"}),
        "erasure": ("DELETE", f"{one}?purge=1"),
        "prose": ("PUT", REPORT, TEXT.replace("Some prose.", "")),
        "where": ("PUT", REPORT, TEXT.replace("id: main", "id: main\nwhere: {test: load}")),
        "audience": ("PUT", f"{REPORT}?visibility=public", TEXT),
    }
    assert owner.api(*call[what]).status_code < 300
    run_queued_jobs(COMPUTE_REVISION)
    ok(followed.api("GET", f"{REPORT}/tables/main?wait=0"), 503)


def test_followers_never_get_an_upload_that_was_deleted_while_it_was_computed(owner, followed):
    [sent] = ok(owner.send("test,config,qps\nsecret,old,1\nsecret,new,1\n", "name=x.csv"), 201)["uploads"]
    run_queued_jobs(COMPUTE_REVISION)
    owner.api("DELETE", f"{DATASET}/uploads/{sent['id']}")
    run_queued_jobs(FOLLOW_DATA)
    assert (statuses(owner)[1], followed.ratios()) == ("ready", OLD)


def test_a_follower_s_script_that_waits_gets_the_newest_data(owner, followed):
    ok(owner.send(NEWER), 201)
    Job.objects.all().delete()  # as if they had been given up
    with patch("reports.pages.waiting.pauses", lambda _: (run_queued_jobs() for _ in range(3))):
        assert ok(followed.api("GET", f"{REPORT}?wait=9"))["revision"] == 2


@pytest.mark.parametrize("how", ["page", "API", "new file", "same file"])
def test_an_overview_whose_job_failed_is_tried_again(owner, anonymous, how):
    ok(owner.send(), 201)
    ok(owner.api("PATCH", OVERVIEW, {"visibility": "public"}))
    crash_every_job()
    page = ok(owner.browser.get(OVERVIEW))
    assert ("Try again" in page, "save the report" in page) == (True, False)
    assert "Try again" not in ok(anonymous.browser.get(OVERVIEW))
    if how == "page":
        ok(owner.browser.post(f"{OVERVIEW}/revisions/1/retry"), 302)
    elif how == "API":
        ok(owner.api("POST", f"{OVERVIEW}/revisions/1/retry"), 204)
    else:
        owner.send(NEWER if how == "new file" else RESULTS)
    run_jobs()
    for reader in (owner, anonymous):
        assert "<table" in ok(reader.browser.get(OVERVIEW))


def test_a_follower_whose_link_comes_back_gets_the_revision_that_was_made_meanwhile(owner):
    owner.upload()
    owner.save()
    follower = owner.link_holder()
    owner.share(follow=True)
    Link.objects.update(revoked_at=timezone.now())
    owner.upload(NEWER)
    Link.objects.update(revoked_at=None)  # as when an owner keeps a deactivated editor's links
    follower.report()
    run_queued_jobs()
    assert follower.ratios() == NEW
