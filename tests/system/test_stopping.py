"""SIGTERM: requests in flight are answered, and a job that would not finish is handed back uncounted."""

import signal
import socket
from urllib.parse import urlsplit

import pytest

from tests.running import DEADLINE, migrated, wait_until
from tests.system.deployments import Embedded, is_running, parent_of
from tests.system.lab import Lab, speeds

pytestmark = pytest.mark.system


def address_of(web):
    return "127.0.0.1", urlsplit(web.url).port


def begin(lab, method, path, *headers):
    connection = socket.create_connection(address_of(lab.site.web), DEADLINE)
    lines = [f"{method} /api/v1{path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {lab.site.token}"]
    connection.sendall("\r\n".join([*lines, *headers, "", ""]).encode())
    return connection


def stop_with_requests_in_flight(lab):
    """One waits for a job that is held, and one has sent only the head of an upload."""
    web, body = lab.site.web, speeds(99).encode()
    expecting = (f"Content-Length: {len(body)}", "Expect: 100-continue")
    with (
        begin(lab, "GET", f"{lab.report}?wait=600") as waiting,
        begin(lab, "POST", f"{lab.uploads}?name=99.csv", *expecting) as uploading,
    ):
        assert uploading.recv(100).startswith(b"HTTP/1.1 100")
        assert lab.state(wait=1)["status"] == "computing"
        web.process.popen.send_signal(signal.SIGTERM)
        assert b'"status":"computing"' in waiting.makefile("rb").read()
        uploading.sendall(body)
        assert uploading.makefile("rb").read().startswith(b"HTTP/1.1 201")
    lab.stored.add(99)
    assert web.process.popen.wait(DEADLINE) == 0


def complaints(service):
    return [
        line
        for line in service.process.log.splitlines()
        if '"level": "info"' not in line and '"level"' in line
    ]


def test_the_embedded_site_stops_cleanly_and_comes_back_with_its_data_and_sessions(tmp_path):
    migrated(tmp_path / "serve")
    with Embedded(tmp_path, processes=2) as site:
        lab, member = Lab(site), site.member

        def answering():
            lab.page()
            return {record["pid"] for record in site.records() if record["message"] == "Request"}

        wait_until(lambda: len(answering()) == 2, "both web processes to answer")
        processes = {*answering(), lab.hold_a_job()}
        stop_with_requests_in_flight(lab)
        assert lab.attempts() == 0
        assert not any(map(is_running, processes))
        assert complaints(site.web) == []

        site.web.command[-1] = "1"
        site.web.environment["BENCHSITE_JOB_LIMIT_SECONDS"] = "3"
        lab.sabotage("hold once")
        site.start()
        site.web.process.wait_for_log("A job process ran past the time limit")
        lab.check()
        # A session is signed with the secret, so a new secret would end it.
        assert member.get(f"{site.web.url}/accounts/tokens", allow_redirects=False).status_code == 200
        assert site.web.process.stop(signal.SIGINT) == 0


def test_gunicorn_and_a_worker_stop_cleanly(cluster):
    lab = Lab(cluster)
    job_process = lab.hold_a_job()
    [worker] = [each for each in cluster.workers if each.process.popen.pid == parent_of(job_process)]
    stop_with_requests_in_flight(lab)
    assert not cluster.composed.is_healthy("web")
    cluster.web.start()

    lab.sabotage("hold once")
    assert worker.process.stop() == 0
    assert "Jobs handed back" in worker.process.log
    assert not is_running(job_process)
    wait_until(lambda: len(lab.runs()) == 2, "the other worker to take the job")
    assert lab.attempts() == 1
    lab.let_go()
    cluster.web.wait()
    lab.check()
