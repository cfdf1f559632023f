"""An export is made once, by a job, and kept within a bound for those who may have it."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from benchsite.accounts.models import Membership
from benchsite.jobs.models import Job
from benchsite.web.errors import RefusedError
from reports.comments.models import Thread
from reports.downloads import kept, sending, tasks
from reports.models import Export, ExportPiece, Link
from results.models import Upload
from tests.web.cast import DATASET, REPORT, TEXT, ok, run_awaited_jobs

CSV = "/tables/main/export.csv"


@pytest.fixture
def public(owner, study):
    owner.share(visibility="public")


def jobs():
    return Job.objects.filter(task=kept.MAKE_EXPORT).count()


def erase(owner):
    ok(owner.api("DELETE", f"{DATASET}/uploads/{Upload.objects.get().pk}?purge=1"), 204)


def age(by):
    Export.objects.update(changed_at=timezone.now() - by - timedelta(seconds=1))


def test_requests_of_one_kind_of_reader_share_a_job_and_get_503_until_it_ends(
    owner, anonymous, outsider, public, export_worker
):
    export_worker.clear()
    for number, person in enumerate([anonymous, outsider, owner.link_holder()]):
        for reply in (person.page(f"{CSV}?seen={number}"), person.api("GET", REPORT + CSV)):
            assert (reply.status_code, reply["Retry-After"], "Refresh" in reply) == (503, "2", False)
    assert jobs() == 1
    page = owner.browser.get(REPORT + CSV, headers={"Accept": "text/html,application/xhtml+xml"})
    assert ("on its way" in ok(page, 503), page["Refresh"], jobs()) == (True, "2", 2)
    run_awaited_jobs()
    assert ("0.97" in ok(anonymous.page(CSV)), jobs()) == (True, 0)


def test_a_visitor_who_varies_the_view_cannot_fill_the_queue(owner, anonymous, public, export_worker):
    export_worker.clear()
    with patch.object(sending, "MOST_QUEUED_BY_OUTSIDERS", sending.MOST_QUEUED + 1):
        for address, queued in (("10.0.0.1", sending.MOST_QUEUED), ("10.0.0.2", sending.MOST_QUEUED + 1)):
            for number in range(sending.MOST_QUEUED + 1):
                path = f"/api/v1{REPORT}{CSV}?main.filter={address}-{number}"
                ok(anonymous.browser.get(path, REMOTE_ADDR=address), 503)
            assert jobs() == queued
        ok(anonymous.page("/tables/other/export.csv"), 404)
        ok(owner.page(CSV), 503)
    assert jobs() == sending.MOST_QUEUED + 2


def test_the_oldest_go_when_the_bound_is_reached_and_all_after_a_day(owner, study):
    with patch.object(kept, "MOST_BYTES", 2 * kept.SMALLEST_BYTES):
        for word in "abc":
            ok(owner.page(f"{CSV}?main.filter={word}"))
        assert Export.objects.count() == 3  # someone may be about to fetch them
        age(kept.KEPT_AT_LEAST)
        ok(owner.page(CSV))
    assert (Export.objects.count(), ExportPiece.objects.count()) == (2, 2)
    age(kept.KEPT_FOR)
    ok(owner.page(CSV))
    assert (Export.objects.count(), ExportPiece.objects.count()) == (1, 1)


def test_a_right_that_is_lost_during_the_wait_gets_no_file(owner, member, export_worker):
    holder, viewer = owner.link_holder(), member("viewer")
    export_worker.append(lambda: Link.objects.update(revoked_at=timezone.now()))
    ok(holder.page(CSV), 404)
    export_worker.append(Membership.objects.filter(user=viewer.user).delete)
    ok(viewer.api("GET", f"{DATASET}/rows.csv"), 404)
    assert Export.objects.filter(status=200).count() == 2


@pytest.mark.each_database
def test_a_large_file_comes_in_pieces_until_an_erasure_cuts_it(owner, study):
    whole = owner.page(CSV).content
    Export.objects.all().delete()
    with patch.object(kept, "PIECE_BYTES", 200):
        reply, late = owner.page(CSV), owner.page(CSV)
        assert (reply.streaming, reply["Content-Length"], reply.getvalue()) == (True, str(len(whole)), whole)
        erase(owner)
        with pytest.raises(RefusedError):
            late.getvalue()
    assert (Export.objects.count(), ExportPiece.objects.count()) == (0, 0)


def test_a_job_that_runs_during_an_erasure_stores_nothing(owner, study):
    with patch.object(tasks, "table_csv", side_effect=lambda *_: erase(owner) or "erased numbers"):
        ok(owner.page(CSV), 503)
    assert (Export.objects.count(), ExportPiece.objects.count()) == (0, 0)


def test_a_file_follows_the_discussion_and_the_pinned_revision(owner, anonymous, public, export_worker):
    def has_remark():
        return "A remark" in ok(anonymous.page("/export.html?threads=1"))

    worker = export_worker.pop()
    ok(anonymous.page("/export.html?threads=1"), 503)
    ok(anonymous.page(CSV), 503)
    owner.comment(audience="readers")
    run_awaited_jobs()
    assert Export.objects.count() == 1  # the other was for a discussion with no remark
    export_worker.append(worker)
    assert has_remark()
    Thread.objects.all().delete()
    assert not has_remark()
    owner.save(TEXT.replace("base: old", "base: new"))
    assert "old/new" in ok(anonymous.page(CSV)).replace(" ", "")


def test_a_job_that_fails_says_so_and_is_tried_again_later(owner, study, settings):
    settings.JOB_SWEEP_SECONDS = 0
    with patch.object(tasks, "table_csv", side_effect=MemoryError):
        ok(owner.page(CSV), 503)
        run_awaited_jobs()
    assert "failed on the server" in ok(owner.page(CSV), 500)
    age(kept.KEPT_AT_LEAST)
    ok(owner.page(CSV))
