"""The rules of the job table, without processes: the cases that a real crash hits only by luck."""

import pytest
from django.utils import timezone

from benchsite.accounts.models import Project
from benchsite.celery import app
from benchsite.jobs import claims, runners
from benchsite.jobs.models import Job
from benchsite.jobs.queue import enqueue
from benchsite.jobs.runners import run_next_job

pytestmark = pytest.mark.django_db


@pytest.fixture
def task(request):
    name = f"tests.{request.node.name}"
    yield name
    app.tasks.pop(name, None)


def let_time_pass():
    Job.objects.update(due_at=timezone.now())


def test_work_that_is_already_waiting_is_not_queued_twice(task):
    for subject in (1, 1, 2):
        enqueue(task, subject)
    assert sorted(Job.objects.values_list("subject", flat=True)) == [1, 2]


def test_a_second_message_does_not_run_a_job_that_is_running_or_done(task):
    attempts = []

    @claims.job(task, give_up=pytest.fail)
    def handler(claim):
        attempts.append(claim.attempt)
        app.tasks[task].apply([claim.job], throw=True)
        with claim.finishing():
            pass

    enqueue(task, 1)
    job = Job.objects.get()
    for _ in range(2):
        app.tasks[task].apply([job.pk], throw=True)
    assert attempts == [1]
    assert not Job.objects.exists()


def test_a_worker_that_lost_its_lease_stores_nothing(task):
    @claims.job(task, give_up=pytest.fail)
    def handler(claim):
        if claim.attempt == 1:
            let_time_pass()
            run_next_job()
        with claim.finishing():
            Project.objects.create(slug=f"attempt-{claim.attempt}")

    enqueue(task, 1)
    run_next_job()
    assert [project.slug for project in Project.objects.all()] == ["attempt-2"]


def test_a_job_that_keeps_failing_is_given_up_once(task):
    attempts, given_up = [], []

    @claims.job(task, give_up=given_up.append)
    def handler(claim):
        attempts.append(claim.attempt)
        raise RuntimeError

    enqueue(task, 7)
    for _ in range(claims.MOST_ATTEMPTS + 3):
        run_next_job()
        let_time_pass()
    assert (attempts, given_up) == ([1, 2, 3], [7])
    assert Job.objects.get().state == Job.State.FAILED


def test_the_sweep_reminds_workers_of_a_due_job_without_flooding_them(task, monkeypatch):
    woken = []
    monkeypatch.setattr(runners, "wake", lambda job: woken.append(job.subject) or True)
    enqueue(task, 1)
    enqueue(task, 2, delay=3600)
    runners.sweep()
    runners.sweep()
    assert woken == [1]
