"""Web servers and workers that share only PostgreSQL and Redis are one site, also to whoever watches it."""

import os
import re
import socket
from urllib.parse import urlsplit

import pytest

from tests.running import wait_until
from tests.system.lab import Lab
from tests.system.main_job import body_of, browser, do_main_job
from tests.system.scraping import scrape

pytestmark = pytest.mark.system

REQUESTS, JOBS = "benchsite_http_request_duration_seconds", "benchsite_job_duration_seconds"
COMPUTE = {"task": "reports.compute_revision"}


def test_the_main_job_on_the_compose_file_s_commands(cluster):
    do_main_job(cluster.web.as_site())
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert cluster.composed.is_healthy("web", http_proxy=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert cluster.composed.is_healthy("worker")


def test_either_server_takes_an_address_with_many_read_options(cluster):
    options = {"better": [f"{'long metric ' * 20}{number}=higher" for number in range(100)]}
    for web in cluster.webs:
        assert browser().get(f"{web.url}/healthz", params=options).status_code == 200


def test_what_one_server_does_holds_on_the_other(cluster):
    other = cluster.webs[1]
    lab, member = Lab(cluster), cluster.member  # who signed in on the first
    assert member.get(f"{other.url}/accounts/tokens", allow_redirects=False).status_code == 200
    with_cookies = {"json": {"body": "Hello"}, "headers": {"X-CSRFToken": member.cookies["csrftoken"]}}
    body_of(member.post(f"{other.url}/api/v1{lab.report}/threads", **with_cookies), 201)
    lab.said.add("Hello")
    lab.upload(lab.client(other))
    lab.check()

    link = body_of(lab.script.post(f"{lab.report}/links", json={"role": "view"}), 201)
    by_link = other.url + urlsplit(link["url"]).path
    assert "test-101" in browser().get(by_link).text
    assert "test-101" in lab.page(other).text
    body_of(lab.script.patch(lab.report, json={"visibility": "private"}))
    lab.script.delete(f"{lab.report}/links/{link['id']}").raise_for_status()
    assert "test-101" not in browser().get(by_link).text + lab.page(other).text


def test_any_server_gives_the_metrics_of_the_whole_site(cluster):
    one, other = cluster.webs
    lab = Lab(cluster)
    lab.check()
    before = scrape(one)
    lab.hold_a_job()
    assert scrape(other).sum("benchsite_jobs", COMPUTE | {"state": "running"}) >= 1
    lab.let_go()
    for _ in range(3):
        assert lab.client(other).options(f"{lab.report}/links").status_code == 405
    lab.check()

    scrape(other)  # which saves its own counts, as it otherwise would within seconds
    after = scrape(one)
    assert after.sum(f"{REQUESTS}_count", {"method": "OPTIONS", "status": "405"}) == 3
    done = COMPUTE | {"outcome": "done"}
    assert after.sum(f"{JOBS}_count", done) > before.sum(f"{JOBS}_count", done)
    assert after.sum(f"{JOBS}_count", done) == scrape(other).sum(f"{JOBS}_count", done)
    assert after.sum("benchsite_redis_up") == after.sum("benchsite_database_up") == 1
    assert lab.name not in after.text


def test_jobs_yield_to_readers_and_do_not_wait_for_imports(site):
    lab = Lab(site)
    job_process = lab.hold_a_job()
    threads = [int(name) for name in os.listdir(f"/proc/{job_process}/task")]  # noqa: PTH208
    usual = os.getpriority(os.PRIO_PROCESS, site.web.process.popen.pid)
    assert {os.getpriority(os.PRIO_PROCESS, thread) for thread in threads} == {usual + 1}
    with open(f"/proc/{job_process}/maps") as loaded:  # noqa: PTH123
        assert "scipy/special" in loaded.read()
    lab.let_go()
    lab.check()


def test_the_log_is_json_and_keeps_secrets_out(site):
    lab, visitor = Lab(site), browser()
    link = body_of(lab.script.post(f"{lab.report}/links", json={"role": "view"}), 201)
    secret = link["url"].rpartition("/")[2]
    for web in site.webs:
        for path in ("accounts/link", "accounts/invitation", "accounts/reset/MQ", "unsubscribe", "s"):
            visitor.get(f"{web.url}/{path}/{secret}", headers={"X-Request-ID": f"request-{lab.name}"})
        visitor.get(f"{web.url}/accounts/oidc/callback?code={secret}")
        with socket.create_connection(("127.0.0.1", urlsplit(web.url).port)) as connection:
            connection.sendall(f"GET /s/{secret}\r\nHost: localhost\r\n\r\n".encode())
            connection.recv(100)
    upload = lab.try_upload()
    lab.check()

    def logged(**fields):
        return [record for record in site.records() if fields.items() <= record.items()]

    assert len(logged(request_id=f"request-{lab.name}", path="/s/…", status=200)) == len(site.webs)
    [line] = logged(request_id=upload.headers["X-Request-ID"])
    assert (line["method"], line["path"], line["status"]) == ("POST", f"/api/v1{lab.uploads}", 201)
    assert line["user"]
    wait_until(lambda: logged(message="Job done", attempt=1, **COMPUTE), "a job's line")
    for service in site.services:
        assert secret not in service.log
        without_greeting = re.sub(
            r"benchsite is running at.*?  curl .*?\n\n", "", service.log, flags=re.DOTALL
        )
        assert site.token not in without_greeting
        assert [line for line in without_greeting.splitlines() if not line.startswith('{"time": ')] == []
