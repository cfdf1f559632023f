"""`benchsite serve` by itself: waitress, SQLite, and jobs in child processes."""

import subprocess

import pytest

from tests.running import BENCHSITE, Process, clean_environment, in_turn, migrated
from tests.system.main_job import browser
from tests.system.services import free_port

pytestmark = pytest.mark.system


def test_it_works_by_its_public_https_address_behind_a_proxy(tmp_path):
    public, port = "https://bench.example", free_port()
    environment = clean_environment(migrated(tmp_path), BENCHSITE_PUBLIC_URL=public)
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

        def submit(path, **form):
            return forward("POST", path, data={"csrfmiddlewaretoken": proxy.cookies["csrftoken"], **form})

        assert forward("GET", path).status_code == 200
        assert submit(path).headers["Location"] == "/"
        assert {cookie.secure for cookie in proxy.cookies} == {True}
        made = submit("/accounts/tokens", scope="upload")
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
        (["serve", "--processes", "0"], {}, "--processes"),
        (["migrate"], {"BENCHSITE_JOB_LEASE_SECONDS": "0"}, "not a number of seconds"),
        (["migrate"], {"BENCHSITE_LOG_FORMAT": "xml"}, "not one of json, text"),
        (["migrate"], {"BENCHSITE_STOP_SECONDS": "1m"}, "BENCHSITE_STOP_SECONDS is not"),
        (["migrate"], {"BENCHSITE_PUBLIC_URL": "bench.example"}, "BENCHSITE_PUBLIC_URL must look like"),
    ],
)
def test_a_wrong_setting_is_explained(tmp_path, command, settings, message):
    environment = clean_environment(tmp_path, **settings)
    done = subprocess.run(
        [BENCHSITE, *command], env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_backup_or_restore_that_cannot_be_made_is_explained(tmp_path):
    commands = {
        "no site to back up": ["backup", "-o", "site.backup"],
        "overwrites nothing": ["backup", "-o", "."],
        "not a backup": ["restore", "/dev/null"],
    }
    answers = in_turn(*commands.values(), env=clean_environment(tmp_path), cwd=tmp_path)
    for message, (status, errors) in zip(commands, answers, strict=True):
        assert (status, message in errors) == (2, True), errors
