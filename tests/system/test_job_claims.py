"""The rules of the job table, without processes: the cases that a real crash hits only by luck."""

import errno

import psycopg
import pytest
from django.utils import timezone

from benchsite.accounts.models import Project
from benchsite.jobs import claims, leases, workers
from benchsite.jobs.app import app
from benchsite.jobs.models import Job
from benchsite.jobs.queue import due_jobs, enqueue
from tests.web.cast import run_next_job

pytestmark = [pytest.mark.django_db, pytest.mark.each_database]


@pytest.fixture
def task(request):
    name = f"tests.{request.node.name}"
    yield name
    app.tasks.pop(name, None)
    claims.TASKS.discard(name)


def let_time_pass():
    Job.objects.update(due_at=timezone.now())


def run_again_and_again(times):
    for _ in range(times):
        run_next_job()
        let_time_pass()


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
    run_again_and_again(claims.MOST_ATTEMPTS + 3)
    assert (attempts, given_up) == ([1, 2, 3], [7])
    assert Job.objects.get().state == Job.State.FAILED


def test_an_error_that_is_not_an_exception_counts_as_a_failure(task):
    class Panic(BaseException):
        pass

    @claims.job(task, give_up=pytest.fail)
    def handler(claim):
        raise Panic

    enqueue(task, 1)
    run_next_job()
    assert Job.objects.values_list("attempts", "holder").get() == (1, "")


def test_a_job_ends_even_if_its_failure_cannot_be_recorded(task):
    @claims.job(task, give_up=lambda subject: Project.objects.get(pk=subject))
    def handler(claim):
        raise RuntimeError

    enqueue(task, 404)
    run_again_and_again(claims.MOST_ATTEMPTS + 1)
    assert Job.objects.get().state == Job.State.FAILED


def test_a_job_of_an_unknown_task_blocks_no_other(task):
    @claims.job(task, give_up=pytest.fail)
    def handler(claim):
        with claim.finishing():
            pass

    enqueue("from.a_later_version", 1)
    enqueue(task, 1)
    run_again_and_again(2)
    assert Job.objects.get().task == "from.a_later_version"


def test_a_full_disk_never_uses_up_attempts(task):
    @claims.job(task, give_up=pytest.fail)
    def handler(claim):
        raise OSError(errno.ENOSPC, "No space left on device")

    enqueue(task, 1)
    run_again_and_again(leases.MOST_DISCONNECTIONS + claims.MOST_ATTEMPTS + 1)
    assert Job.objects.values_list("state", "attempts").get() == (Job.State.RUNNING, 0)


def test_a_job_that_always_loses_its_connection_is_given_up_in_the_end(task):
    runs, given_up = [], []

    @claims.job(task, give_up=given_up.append)
    def handler(claim):
        runs.append(claim.attempt)
        raise psycopg.OperationalError("server closed the connection unexpectedly")

    enqueue(task, 7)
    run_again_and_again(20)
    assert (runs, given_up) == ([1] * leases.MOST_DISCONNECTIONS + [1, 2, 3], [7])


def test_a_runner_hands_back_only_its_own_jobs(task, monkeypatch):
    for subject, runner in enumerate(("theirs", "ours")):
        monkeypatch.setenv(leases.RUNNER_VARIABLE, runner)
        enqueue(task, subject)
        leases.take(Job.objects.get(subject=subject).pk, leases.holder_for("a message"))
    assert leases.hand_back() == 1
    assert list(due_jobs().values_list("subject", "attempts")) == [(1, 0)]


@pytest.mark.parametrize(
    ("messages", "reminded"), [(0, [1]), (1, []), (None, [])], ids=["lost", "still in Redis", "no Redis"]
)
def test_the_sweep_reminds_workers_of_a_due_job_without_flooding_them(task, monkeypatch, messages, reminded):
    woken = []
    monkeypatch.setattr(workers, "send_to_workers", lambda job: woken.append(job.subject))
    monkeypatch.setattr(workers, "messages_waiting", lambda: messages)
    enqueue(task, 1)
    enqueue(task, 2, delay=3600)
    workers.sweep()
    workers.sweep()
    assert woken == reminded
