"""No process imports from the folder that it was started in."""

import sys
from importlib.metadata import packages_distributions

import pytest

from tests.programs import require
from tests.running import BENCHSITE, Client, Process, clean_environment, migrated, run, served
from tests.system.services import Redis, free_port


@pytest.fixture
def folder(tmp_path):
    """Has a module for each that is installed or looked for, which leaves a mark if it is executed."""
    names = {*sys.stdlib_module_names, *packages_distributions(), "celeryconfig", "simplejson", "hiredis"}
    for name in names - {"benchsite"}:  # gunicorn looks for its configuration there first
        (tmp_path / f"{name}.py").write_text(f"open('{name}.executed', 'w').close()\n")
    yield tmp_path
    assert [each.name for each in tmp_path.glob("*.executed")] == []


def test_serve_its_children_and_the_commands(folder):
    command = [BENCHSITE, "serve", "--port", "0", "--processes", "2"]
    with served(command, folder, clean_environment(migrated(folder))) as site, site.client("kim") as script:
        script.post("/projects/p/datasets/d/uploads", data="test,qps\na,1\n").raise_for_status()
        assert script.get("/projects/p/reports/d-overview?wait=60").json()["status"] == "ready"
        site.cli("backup", "-o", "site.backup")
    assert (folder / "site.backup").exists()


def test_gunicorn_and_the_worker(folder):
    with Redis(require("redis-server"), folder) as redis:
        options = {"env": clean_environment(migrated(folder), REDIS_URL=redis.url), "cwd": folder}
        token = run(BENCHSITE, "token", "kim", "--create-user", **options).strip()
        address = f"127.0.0.1:{free_port()}"
        gunicorn = ["gunicorn", "--config=python:benchsite.gunicorn", f"--bind={address}", "--workers=1"]
        with (
            Process(gunicorn, folder / "web.log", **options) as web,
            Process([BENCHSITE, "worker", "--concurrency", "1"], folder / "worker.log", **options),
            Client(f"http://{address}", token) as script,
        ):
            web.wait_for_log("Listening at")
            script.post("/projects/p/datasets/d/uploads", data="test,qps\na,1\n").raise_for_status()
            assert script.get("/projects/p/reports/d-overview?wait=60").json()["status"] == "ready"
