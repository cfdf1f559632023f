"""The rules of the job table, without processes: the cases that a real crash hits only by luck."""

import errno
import threading
import time

import psycopg
import pytest
from django.utils import timezone

from benchsite.accounts.models import Project, Role, User
from benchsite.jobs import claims, leases, runners, workers
from benchsite.jobs.app import app
from benchsite.jobs.models import Job
from benchsite.jobs.queue import TAKE_TURN, due_jobs, enqueue
from benchsite.jobs.senders import USUAL_THREADS, Senders
from benchsite.jobs.turns import Turns
from tests.web.cast import run_next_job, take

pytestmark = [pytest.mark.django_db, pytest.mark.each_database]


@pytest.fixture
def task(request):
    name = f"tests.{request.node.name}"
    yield name
    claims.TASKS.pop(name, None)
    claims.COMPUTING.discard(name)
    claims.SENDING.discard(name)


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
        assert not runners.take_turn("meanwhile")
        with claim.finishing():
            pass

    enqueue(task, 1)
    assert [runners.take_turn(each) for each in ("first", "second")] == [True, False]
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
        take(Job.objects.get(subject=subject), leases.holder_for("a message"))
    assert leases.hand_back() == 1
    assert list(due_jobs().values_list("subject", "attempts")) == [(1, 0)]


@pytest.mark.parametrize(
    ("messages", "delay", "is_woken"),
    [(0, 0, True), (0, 3600, False), (1, 0, False), (None, 0, False)],
    ids=["lost", "not due", "still in Redis", "no Redis"],
)
def test_the_sweep_wakes_workers_without_flooding_them(task, monkeypatch, messages, delay, is_woken):
    woken = []
    claims.job(task, give_up=pytest.fail)(pytest.fail)
    monkeypatch.setattr(workers, "send_to_workers", lambda: woken.append(True))
    monkeypatch.setattr(workers, "messages_waiting", lambda: messages)
    enqueue(task, 1, delay)
    workers.sweep()
    assert bool(woken) == is_woken


def queue_for(task, *whose):
    for subject, (user, project) in enumerate(whose):
        enqueue(task, subject, project=project, user=user)


def test_turns_go_round_users_and_round_each_one_s_projects(task):
    order = []

    @claims.job(task, give_up=pytest.fail)
    def handler(claim):
        order.append((claim.user, claim.project))
        with claim.finishing():
            pass

    queue_for(task, *[(7, 71)] * 3, (7, 72), (7, 73), (8, 81), (8, 81), (9, 91))
    for _ in range(9):
        runners.take_turn("a message")
    assert order == [(7, 71), (8, 81), (9, 91), (7, 72), (8, 81), (7, 73), (7, 71), (7, 71)]


@pytest.mark.parametrize(
    ("whose", "taken"),
    [([(1, 1)] * 5, 2), ([(1, n) for n in range(5)], 3), ([(n, 1) for n in range(5)], 3)],
    ids=["one of each", "a user's projects", "a project's users"],
)
def test_no_user_or_project_gets_a_runner_s_last_process(task, whose, taken):
    turns = Turns([task])
    queue_for(task, *whose)
    assert sum(bool(turns.take(2, leases.holder_for(str(n)))) for n in range(5)) == taken
    enqueue(task, 99, project=99, user=99)
    assert turns.take(2, leases.holder_for("spare")).subject == 99


def test_a_message_goes_round_the_workers_that_may_not_take_its_job(task, monkeypatch):
    passed_on = []
    monkeypatch.setattr(runners, "close_old_connections", lambda: None)  # it would end the test's transaction
    claims.job(task, give_up=pytest.fail)(pytest.fail)
    monkeypatch.setattr(runners, "send_to_workers", lambda delay, *refused_by: passed_on.append(refused_by))
    monkeypatch.setenv(leases.RUNNER_VARIABLE, "this")
    app.tasks[TAKE_TURN].apply(throw=True)
    queue_for(task, (1, 1), (1, 1))
    Turns([task]).take(1, leases.holder_for("busy"))
    for refused_by in ([], ["that:"], ["this:", "that:"]):
        app.tasks[TAKE_TURN].apply(refused_by, throw=True)
    assert passed_on == [("this:",), ("that:", "this:")]


def test_a_process_is_started_only_for_a_job_that_waits_behind_a_long_one(task):
    claims.job(task, give_up=pytest.fail)(pytest.fail)
    queue_for(task, (1, 1), (2, 2))
    running = Turns([task]).take(1, leases.holder_for("busy"))
    assert [runners.needs_another_process([seconds]) for seconds in (0.1, 5)] == [False, True]
    running.delete()  # its process has yet to say that it is idle
    assert not runners.needs_another_process([5])


def test_work_that_no_one_asked_for_takes_the_turn_of_the_project_s_owner(task):
    project, user = Project.objects.create(slug="p"), User.objects.create(username="u")
    project.memberships.create(user=user, role=Role.OWNER)
    enqueue(task, 1, project=project.pk)
    assert Job.objects.get().user == user.pk


def test_a_server_that_does_not_answer_holds_no_process_and_no_other_project_s_mail(task, monkeypatch):
    begun, answer = [], threading.Event()
    claims.job(task, give_up=pytest.fail, sends=True)(pytest.fail)
    monkeypatch.setattr(claims, "run", lambda job: (begun.append(job.project), answer.wait()))
    senders = Senders(on_end=lambda: None)
    queue_for(task, *[(1, 1)] * 9)
    assert not runners.has_job_to_take()
    senders.start_due()
    enqueue(task, 99, project=2, user=1)
    senders.start_due()
    answer.set()
    senders.join(time.monotonic() + 10)
    assert sorted(begun) == [1] * USUAL_THREADS + [2]
