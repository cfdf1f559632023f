"""Previews are computed in jobs, of which one person has one, and their tables are kept for a while."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from benchsite.jobs.models import Job
from reports.models import Preview, PreviewResult
from reports.revisions import previews
from reports.revisions.scheduling import COMPUTE_PREVIEW
from reports.revisions.tables import Tables
from results.models import Upload
from tests.web.cast import DATASET, TEXT, ok, run_awaited_jobs
from tests.web.test_editing import asked, opened, preview


def block(name):
    return f"\n```table\nid: {name}\nfrom: runs\n```\n"


@pytest.fixture
def made(study):
    with patch.object(Tables, "make", autospec=True, side_effect=Tables.make) as make:
        yield lambda: [call.args[1] for call in make.call_args_list]


def test_typing_queues_one_job_which_computes_only_what_is_new_in_the_last_text(owner, made):
    for name in "abc":
        shown = asked(owner, TEXT + block(name) + "{{ main[test=scan, of=new] }}", **opened(owner))
        assert (shown.is_computing, shown.problems, "Some prose" in shown.html) == (True, [], True)
    assert (Job.objects.filter(task=COMPUTE_PREVIEW).count(), made()) == (1, [])
    run_awaited_jobs()
    assert not asked(owner, TEXT + "More prose.\n" + block("c")).is_computing
    preview(owner, TEXT + block("c") + block("d"))
    assert made() == ["c", "d"]


def test_a_request_draws_no_table_and_decodes_only_those_whose_numbers_it_needs(owner, study):
    text = TEXT + block("a") + "{{ main[test=scan, of=new] }}"
    asked(owner, text)
    run_awaited_jobs()
    with (
        patch.object(previews.Result, "table", autospec=True, side_effect=previews.Result.table) as decode,
        patch("reports.pages.figure.Figure.html") as draw,
    ):
        shown = asked(owner, text)
    assert (shown.problems, shown.html.count("<figure"), decode.call_count, draw.called) == ([], 2, 1, False)


def test_a_text_that_is_taken_back_is_not_computed(owner, made):
    asked(owner, block("a"))
    asked(owner, "Only prose")
    run_awaited_jobs()
    assert made() == []


def test_a_running_job_skips_what_is_superseded_and_gets_no_second_beside_it(owner, study):
    def make(tables, name, real=Tables.make):
        asked(owner, block("c"))
        jobs.append(Job.objects.filter(task=COMPUTE_PREVIEW).count())
        return real(tables, name)

    jobs = []
    asked(owner, block("a") + block("b"))
    with patch.object(Tables, "make", make):
        run_awaited_jobs()
    assert jobs == [1]
    assert 'id="block-c"' in preview(owner, block("c")).html


def test_a_job_that_fails_says_so_and_is_tried_again(owner, study, settings):
    settings.JOB_SWEEP_SECONDS = 0
    asked(owner, block("a"))
    with patch.object(Tables, "make", side_effect=MemoryError):
        run_awaited_jobs()
    assert "failed on the server" in asked(owner, block("a")).problems[0].message
    assert preview(owner, block("a")).problems == []


def test_results_expire_by_age_and_by_size_but_not_while_they_are_wanted(owner, study):
    with patch.object(previews, "MOST_BYTES", previews.SMALLEST_BYTES):
        for name in "bcde":
            preview(owner, block("a") + block(name))
    assert PreviewResult.objects.count() == 3
    long_ago = timezone.now() - previews.KEPT_FOR - timedelta(seconds=1)
    PreviewResult.objects.update(created_at=long_ago)
    Preview.objects.update(asked_at=long_ago)
    owner.save(TEXT + "More.\n")
    assert (PreviewResult.objects.count(), Preview.objects.count()) == (0, 0)


def test_erasing_an_upload_leaves_no_result_even_of_a_running_job(owner, study):
    def make(tables, name, real=Tables.make):
        table = real(tables, name)
        if name == "b":
            ok(owner.api("DELETE", f"{DATASET}/uploads/{Upload.objects.get().pk}?purge=1"), 204)
        return table

    asked(owner, block("a") + block("b"))
    with patch.object(Tables, "make", make):
        run_awaited_jobs()
    assert (Upload.objects.count(), PreviewResult.objects.count()) == (0, 0)
