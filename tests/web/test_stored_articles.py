"""A job renders what a first view needs, and no one gets more of it than they may have."""

import re
from unittest.mock import patch

import pytest

from benchsite.jobs.models import Job
from reports.models import Report, StoredArticle
from reports.pages import rendering
from reports.revisions import cache, scheduling, stored
from reports.revisions.scheduling import RENDER_REVISION
from tests.web.cast import DATASET, REPORT, RESULTS, TEXT, ok, run_awaited_jobs, run_next_job, run_queued_jobs

SELECTED = TEXT.replace("title: A study", "title: A study\ncontrols: [test]") + (
    "\n## One\n\n## Two\n\n```chart\nid: bars\nfrom: runs\nx: test\nseries: [config]\n"
    "rename: {test: {scan: sweep}}\n```\n"
)


def first_view(person):
    """The article as a new web process gives it, and how many tables that decodes."""
    cache._entries().clear()
    with patch.object(stored, "decoded", wraps=stored.decoded) as decode:
        page = ok(person.page())
    return re.search(r"<main.*</main>", page, re.DOTALL)[0], decode.call_count


def articles():
    return StoredArticle.objects.filter(report__slug="study")


@pytest.mark.each_database
def test_each_reader_gets_what_the_tables_would_give_them(owner, anonymous, study):
    assert not owner.save(SELECTED)["errors"]
    owner.share(visibility="public")
    people = owner, anonymous, owner.link_holder()
    given = [first_view(person) for person in people]
    articles().update(build="earlier")
    afresh = [first_view(person) for person in people]
    assert [html for html, _ in given] == [html for html, _ in afresh]
    assert [count for _, count in given + afresh] == [0, 0, 0, 2, 2, 2]
    assert ['href="#section-two"' in html and "sweep" in html for html, _ in given] == [True] * 3


def test_a_small_report_is_rendered_as_it_gets_ready_and_a_large_one_afterwards(owner, study):
    def saved(text):
        ok(owner.api("PUT", REPORT, text))
        run_queued_jobs(RENDER_REVISION, "reports.compute_when_idle")
        return owner.report()["status"], first_view(owner)[1]

    assert saved(f"{TEXT}\nSmall.") == ("ready", 0)
    with patch.object(rendering, "MOST_BYTES_AT_ONCE", rendering.BLOCK_BYTES):
        assert saved(f"{TEXT}\nLarge.") == ("ready", 1)
    run_awaited_jobs()
    assert first_view(owner)[1] == 0
    assert list(articles().values_list("for_members", "revision__number")) == [(True, 3)]


def test_the_last_tables_are_shown_without_decoding_while_new_data_is_computed(owner, study):
    ok(owner.send(RESULTS.replace("97", "90")), 201)
    html, decoded = first_view(owner)
    assert (">0.97<" in html, "?revision=1&amp;main.sort=" in html, decoded) == (True, True, 0)


def test_an_erasure_takes_the_articles_even_from_a_job_that_is_running(owner, study):
    [upload] = ok(owner.api("GET", f"{DATASET}/uploads"))["results"]
    ok(owner.api("PATCH", REPORT, {"visibility": "public"}))
    missing = rendering.missing

    def erased_meanwhile(revision):
        rows = missing(revision)
        assert [row.for_members for row in [*rows, *articles()]] == [False, True]
        ok(owner.api("DELETE", f"{DATASET}/uploads/{upload['id']}?purge=true"), 204)
        return rows

    with patch.object(rendering, "missing", erased_meanwhile):
        run_next_job(*Job.objects.exclude(task=RENDER_REVISION).values_list("task", flat=True))
    assert not articles().exists()


def test_a_revision_that_cannot_be_rendered_still_has_its_numbers(owner, study):
    with patch("reports.pages.page.Page.render", side_effect=ValueError):
        ok(owner.api("PUT", REPORT, f"{TEXT}\nMore."))
        run_queued_jobs(RENDER_REVISION, "reports.compute_when_idle")
    assert owner.ratios()["scan"] == 0.97


def test_a_revision_that_is_tried_again_is_not_shown_as_it_failed(owner, anonymous, study):
    ok(owner.api("PUT", REPORT, f"{TEXT}\nMore."))
    with patch("benchsite.jobs.claims.MOST_ATTEMPTS", 0):
        run_awaited_jobs()
    assert owner.share(visibility="public")["status"] == "failed"
    scheduling.retry(Report.objects.get(slug="study").latest)
    with patch.object(rendering, "MOST_BYTES_AT_ONCE", 0):
        run_awaited_jobs()
    html, decoded = first_view(anonymous)
    assert (">0.97<" in html, decoded) == (True, 0)
