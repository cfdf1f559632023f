"""Processes are killed and frozen, and services go away. `Lab.check` holds the site to its promises."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import redis
from celery import Celery

from benchsite.jobs.queue import TAKE_TURN
from tests.running import wait_until
from tests.system.deployments import is_running, parent_of
from tests.system.lab import TEXT, Lab
from tests.system.main_job import WAIT, body_of, browser
from tests.system.scraping import scrape

pytestmark = pytest.mark.system


def worker_of(cluster, pid):
    [worker] = [each for each in cluster.workers if each.process.popen.pid == parent_of(pid)]
    return worker


def test_the_embedded_server_is_killed_in_a_stream_of_uploads_and_in_a_job(embedded):
    lab = Lab(embedded)
    job_process = lab.hold_a_job()
    with lab.busy() as statuses:
        embedded.web.process.stop(signal.SIGKILL)
    wait_until(lambda: not is_running(job_process), "the job's process to end with its server")
    embedded.start()
    lab.check()
    assert set(statuses) == {201}


def test_a_web_server_is_killed_in_a_stream_of_uploads_and_a_worker_in_a_job(cluster):
    lab = Lab(cluster)
    job_process = lab.hold_a_job()
    doomed = worker_of(cluster, job_process)
    with lab.busy(cluster.webs[1]) as statuses:
        cluster.webs[1].process.kill()
    doomed.process.kill()
    lab.check()
    assert set(statuses) == {201}
    assert lab.runs()[0] == job_process != lab.runs()[1]


@pytest.mark.parametrize("crash", ["raise", "kill"])
def test_a_job_that_always_crashes_fails_in_sight_and_blocks_no_other(site, crash):
    lab, other = Lab(site), Lab(site)
    failed = ("benchsite_jobs", {"task": "reports.compute_revision", "state": "failed"})
    failed_before = scrape(site.web).sum(*failed)
    lab.sabotage(crash)
    lab.upload()
    wait_until(lab.runs, "the first crash")
    other.upload()
    state = lab.state(**WAIT)
    assert (state["status"], len(lab.runs())) == ("failed", 3)
    assert "failed on the server" in state["errors"][0]["message"]
    assert scrape(site.web).sum(*failed) == failed_before + 1
    other.check()

    lab.sabotage("")
    body_of(lab.script.put(lab.report, TEXT))
    lab.check()


def test_a_frozen_worker_that_wakes_does_not_overwrite_what_another_has_stored(cluster):
    lab = Lab(cluster)
    frozen = lab.hold_a_job()
    worker = worker_of(cluster, frozen)
    os.kill(frozen, signal.SIGSTOP)
    try:
        lab.upload()
        wait_until(lambda: lab.shown() == lab.stored, "the other worker to take over")
        revision = lab.state()["revision"]
        lab.let_go()
    finally:
        os.kill(frozen, signal.SIGCONT)
    worker.process.wait_for_log(f'"pid": {frozen}, "message": "Job taken over')
    lab.check()
    assert lab.state()["revision"] == revision


def test_a_worker_starts_a_process_for_a_project_that_waits_behind_another(cluster):
    lab = Lab(cluster)
    busy = lab.hold_a_job()
    [other_worker] = [each.process.popen for each in cluster.workers if each is not worker_of(cluster, busy)]
    other_worker.send_signal(signal.SIGSTOP)
    try:
        Lab(cluster)  # which waits for its report
    finally:
        other_worker.send_signal(signal.SIGCONT)
        lab.let_go()
    assert lab.runs() == [busy]


def test_a_job_that_is_delivered_again_while_it_runs_and_afterwards_runs_once(cluster):
    lab = Lab(cluster)
    job_process = lab.hold_a_job()
    with (
        Celery(broker=cluster.redis.url, set_as_current=False, fixups=[]) as sender,
        redis.from_url(cluster.redis.url) as broker,
    ):

        def deliver():
            for _ in range(4):
                sender.send_task(TAKE_TURN, queue="benchsite")
            wait_until(lambda: not broker.llen("benchsite"), "the workers to take the messages")

        sender.send_task("another.application")
        deliver()
        assert broker.llen("celery") == 1  # left for its own workers
        # Longer than a lease, which only its renewal keeps from the other worker.
        lease = lab.job("due_at")
        wait_until(lambda: cluster.query(f"SELECT now() > '{lease}'") == [(True,)], "a lease to pass")
        deliver()
        lab.let_go()
        lab.check()
        deliver()
    lab.check()
    assert lab.runs() == [job_process]


def test_uploads_and_pages_do_without_redis_and_reports_catch_up_when_it_is_back(cluster):
    lab = Lab(cluster)

    def carry_on():
        for web in cluster.webs:
            lab.upload(lab.client(web))
            lab.comment(lab.client(web))
            assert lab.page(web).status_code == browser().get(f"{web.url}/readyz").status_code == 200
        assert lab.shown() != lab.stored

    cluster.redis.stop()
    try:
        carry_on()
        assert scrape(cluster.web).sum("benchsite_redis_up") == 0
    finally:
        cluster.redis.start()
    lab.check()

    cluster.redis.server.popen.send_signal(signal.SIGSTOP)
    try:
        carry_on()
    finally:
        cluster.redis.server.popen.send_signal(signal.SIGCONT)
    lab.check()


def test_redis_is_flushed_with_messages_in_it(cluster):
    lab = Lab(cluster)
    workers = [worker.process.popen for worker in cluster.workers]
    with redis.from_url(cluster.redis.url) as broker:
        try:
            for worker in workers:
                worker.send_signal(signal.SIGSTOP)
            # Each frozen worker had asked for one message, and takes it with it.
            for number in range(len(workers) + 1):
                body_of(lab.script.put(f"{lab.report}-{number}", TEXT), 201)
            lab.upload()
            wait_until(lambda: broker.llen("benchsite"), "a message")
            broker.flushall()
        finally:
            for worker in workers:
                worker.send_signal(signal.SIGCONT)
    lab.check()


def test_postgresql_crashes_in_a_stream_of_uploads_and_in_a_job(cluster):
    lab = Lab(cluster)
    member = cluster.member
    job_process = lab.hold_a_job()
    worker = worker_of(cluster, job_process)
    try:
        with lab.busy() as statuses:
            cluster.postgres.stop()
            wait_until(lambda: 503 in statuses, "a refusal")
        lab.sabotage("hold once")
        lab.let_go()
        worker.process.wait_for_log(f'"pid": {job_process}, "message": "Job interrupted')
        for web in cluster.webs:
            page, upload = member.get(web.url + lab.report), lab.try_upload(lab.client(web))
            for reply in (page, upload, lab.page(web), member.get(f"{web.url}/readyz")):
                assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
                assert "The database is not answering" in reply.text
            assert upload.headers["Content-Type"] == "application/problem+json"
            assert member.get(f"{web.url}/healthz").status_code == 200
            assert scrape(web).sum("benchsite_database_up") == 0
    finally:
        cluster.postgres.start()
    assert set(statuses) == {201, 503}

    wait_until(lambda: len(lab.runs()) == 2 and lab.attempts() == 1, "a second run that is a first attempt")
    lab.let_go()
    lab.check()
    assert member.get(f"{cluster.web.url}/accounts/tokens", allow_redirects=False).status_code == 200


def test_postgresql_freezes_and_thaws(cluster):
    lab, gunicorn = Lab(cluster), cluster.web
    with cluster.postgres.frozen(), ThreadPoolExecutor() as pool:
        replies = [pool.submit(lab.page, web) for web in cluster.webs]
        replies += [pool.submit(lab.try_upload), pool.submit(browser().get, f"{gunicorn.url}/readyz")]
        assert browser().get(f"{gunicorn.url}/healthz").status_code == 200
        for reply in (each.result() for each in replies):
            assert (reply.status_code, "The database is not answering" in reply.text) == (503, True)
    for web in cluster.webs:
        wait_until(partial(lambda web: lab.page(web).ok, web), "the site to answer again")
    wait_until(lambda: lab.try_upload().ok, "an upload")
