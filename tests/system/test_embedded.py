"""`benchsite serve` by itself: waitress, SQLite, and jobs in threads."""

import signal
import sqlite3
import subprocess
from contextlib import closing
from itertools import count
from urllib.parse import urlsplit

import pytest

from tests.running import BENCHSITE, Client, Process, clean_environment, embedded_site, wait_until
from tests.system.main_job import browser, do_main_job, follow_greeting
from tests.system.services import free_port
from tests.system.speeds import OVERVIEW, speeds_shown, upload

pytestmark = pytest.mark.system


def test_the_greeting_and_the_main_job(tmp_path):
    with embedded_site(tmp_path, "--demo") as site:
        follow_greeting(site)
        do_main_job(site)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT], ids=lambda ending: ending.name)
def test_it_stops_cleanly_and_comes_back_with_its_data_and_sessions(tmp_path, ending):
    with embedded_site(tmp_path) as site:
        ann, signed_in = site.client("ann"), browser()
        signed_in.get(site.sign_in_url("ann"))
        upload(ann, 150)
        assert speeds_shown(ann) == [150]
        assert site.server.stop(ending) == 0
        assert site.server.log == site.output

    with embedded_site(tmp_path, "--port", str(urlsplit(site.url).port)) as again:
        assert speeds_shown(Client(again.url, ann.token)) == [150]
        # A session is signed with the secret, so a new secret would end it.
        assert signed_in.get(again.url + OVERVIEW, allow_redirects=False).status_code == 200


def test_a_job_is_run_again_after_the_server_is_killed(tmp_path):
    def database():
        return closing(sqlite3.connect(tmp_path / "data" / "benchsite.sqlite3", 60, isolation_level=None))

    with embedded_site(tmp_path) as site, database() as spy:
        ann, speeds = site.client("ann"), count(101)
        uploaded = []

        def caught_computing():
            uploaded.append(next(speeds))
            upload(ann, uploaded[-1])
            ann.get(OVERVIEW)
            spy.execute("BEGIN IMMEDIATE")  # while this is held, no job can finish
            if spy.execute("SELECT 1 FROM jobs_job WHERE state = 'running'").fetchall():
                return True
            spy.execute("ROLLBACK")
            return False

        wait_until(caught_computing, "a running job")
        site.server.kill()
        spy.execute("UPDATE jobs_job SET due_at = created_at")  # the worker's test waits out a real lease
        spy.execute("COMMIT")

    with embedded_site(tmp_path) as again:
        assert speeds_shown(Client(again.url, ann.token)) == uploaded[-1:]


def test_it_works_by_its_public_https_address_behind_a_proxy(tmp_path):
    public, port = "https://bench.example", free_port()
    environment = clean_environment(tmp_path, BENCHSITE_PUBLIC_URL=public)
    command = [BENCHSITE, "serve", "--port", str(port)]
    with Process(command, tmp_path / "serve.log", env=environment) as server:
        path = server.wait_for_log(f"{public}(/accounts/link/\\w+)\n")[1]
        proxy = browser()
        proxy.headers.update({"Host": "bench.example", "Origin": public})

        def forward(method, path, **options):
            # requests would keep Secure cookies back from plain HTTP, which a proxy does not.
            cookies = {"Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in proxy.cookies)}
            url = f"http://127.0.0.1:{port}{path}"
            return proxy.request(method, url, headers=cookies, allow_redirects=False, **options)

        assert forward("GET", path).headers["Location"] == "/"
        assert {cookie.secure for cookie in proxy.cookies} == {True}
        made = forward("POST", "/accounts/tokens", data={"csrfmiddlewaretoken": proxy.cookies["csrftoken"]})
        assert made.status_code == 200
        assert f"{public}/api/v1" in made.text


@pytest.mark.parametrize(
    ("command", "settings", "message"),
    [
        (["worker"], {}, "needs REDIS_URL"),
        (["serve", "--port", "70000"], {}, "Cannot listen"),
        (["migrate"], {"BENCHSITE_DATA_DIR": "/dev/null/data"}, "Set BENCHSITE_DATA_DIR"),
        (["migrate"], {"DATABASE_URL": "postgres:///benchsite?host=/dev/null"}, "database cannot be used"),
        (["migrate"], {"DATABASE_URL": "nonsense"}, "DATABASE_URL must look like"),
        (["migrate"], {"REDIS_URL": "nonsense"}, "REDIS_URL must look like"),
        (["migrate"], {"BENCHSITE_MAX_FILE_MB": "1GB"}, "1GB"),
        (["worker", "--concurrency", "-1"], {}, "--concurrency"),
    ],
)
def test_a_wrong_setting_is_explained(tmp_path, command, settings, message):
    environment = clean_environment(tmp_path, **settings)
    done = subprocess.run([BENCHSITE, *command], env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr
