"""The Compose file's web and worker commands, on a real PostgreSQL and Redis."""

import signal

import pytest

from tests.running import wait_until
from tests.system.main_job import body_of, browser, do_main_job
from tests.system.speeds import OVERVIEW, speeds_shown, upload

pytestmark = pytest.mark.system

COMPUTE = "reports.compute_revision"
COMPUTED = rf"Task {COMPUTE}\S+ succeeded"


def test_the_main_job_is_computed_by_the_worker_and_both_stop_cleanly(composed):
    with composed.web() as site:
        bob = site.client("bob")
        upload(bob, 150)
        assert body_of(bob.get(OVERVIEW, params={"wait": 1}))["status"] == "computing"
        assert composed.jobs() == [(COMPUTE, "queued", 0)]

        with composed.worker() as worker:
            assert speeds_shown(bob) == [150]
            worker.wait_for_log(COMPUTED)
            assert composed.is_healthy("worker")
            do_main_job(site)
            assert worker.stop() == 0
        assert "Traceback" not in worker.log
        assert not composed.is_healthy("worker")

        link = site.cli("link", "admin", "--create-user", "--admin").strip()
        admin = browser()
        admin.get(link.replace("127.0.0.1:8000", composed.address))
        assert admin.get(f"{site.url}/accounts/people", allow_redirects=False).status_code == 200
        for session in (admin, bob):
            session.close()
        assert site.server.stop() == 0
    assert not composed.is_healthy("web")
    assert link.rpartition("/")[2] not in site.server.log


def test_uploads_are_accepted_without_redis_and_computed_when_it_is_back(composed):
    with composed.web() as site, composed.worker():
        ann = site.client("ann")
        upload(ann, 150)
        assert speeds_shown(ann) == [150]

        composed.redis.stop()
        upload(ann, 160)
        assert body_of(ann.get(OVERVIEW))["status"] == "computing"
        composed.redis.start()
        assert speeds_shown(ann) == [160]

        composed.redis.server.popen.send_signal(signal.SIGSTOP)
        upload(ann, 170)
        assert body_of(ann.get(OVERVIEW))["status"] == "computing"
        composed.redis.server.popen.send_signal(signal.SIGCONT)
        assert speeds_shown(ann) == [170]


def test_a_worker_may_start_before_redis_and_before_the_tables(composed):
    composed.redis.stop()
    with composed.process("worker") as worker:
        worker.wait_for_log("Cannot connect to redis")
        composed.redis.start()
        worker.wait_for_log("sweep will try again")
        with composed.web() as site:
            ann = site.client("ann")
            upload(ann, 150)
            assert speeds_shown(ann) == [150]


def test_a_job_whose_worker_was_killed_is_run_again(composed):
    with composed.web() as site:
        ann = site.client("ann")
        upload(ann, 150)
        with composed.database() as database, database.transaction():
            database.execute("SELECT 1 FROM accounts_project FOR UPDATE")  # so that the job cannot finish
            with composed.worker() as doomed:
                wait_until(lambda: composed.jobs() == [(COMPUTE, "running", 1)], "the job to start")
                doomed.kill()
        assert body_of(ann.get(OVERVIEW))["status"] == "computing"

        with composed.worker() as worker:
            assert speeds_shown(ann) == [150]
            worker.wait_for_log(COMPUTED)
        assert composed.jobs() == []


def test_web_and_worker_outlive_their_database_connections(composed):
    with composed.web() as site, composed.worker():
        ann = site.client("ann")
        upload(ann, 150)
        assert speeds_shown(ann) == [150]
        with composed.database() as database:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            database.execute(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}")
        upload(ann, 160)
        assert speeds_shown(ann) == [160]
