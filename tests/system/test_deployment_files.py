"""The files that deploy benchsite agree with each other, and with the code."""

import json
import os
import re
import shutil
import tomllib
from importlib.metadata import requires
from urllib.parse import urlsplit

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchsite import cli, gunicorn
from benchsite.cli import serve
from benchsite.cli.server import background
from benchsite.jobs import senders, turns
from benchsite.operation.middleware import PROBES
from benchsite.web.waiting import MOST_WAITERS
from reports.queries import LONGEST_WAIT
from tests.programs import require
from tests.running import CHECKOUT, clean_environment, run
from tests.system.composed import compose_file

SERVICES = compose_file()["services"]


def read(name):
    return (CHECKOUT / name).read_text()


def test_compose_accepts_the_file_only_with_a_database_password(tmp_path):
    file = shutil.copy(CHECKOUT / "docker-compose.yml", tmp_path)  # away from a developer's .env
    command = [require("docker-compose"), "--file", file, "config", "--services"]
    services = run(*command, env=clean_environment(tmp_path, POSTGRES_PASSWORD="x"))
    assert sorted(services.split()) == ["db", "redis", "web", "worker"]
    with pytest.raises(AssertionError, match="POSTGRES_PASSWORD"):
        run(*command, env=clean_environment(tmp_path))


def test_only_the_site_is_published_and_only_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"web": ["127.0.0.1:8000:8000"]}


def test_the_urls_lead_to_the_services():
    settings, db = SERVICES["web"]["environment"], SERVICES["db"]["environment"]
    database = urlsplit(settings["DATABASE_URL"])
    assert (database.hostname, urlsplit(settings["REDIS_URL"]).hostname) == ("db", "redis")
    assert (database.username, database.password) == (db["POSTGRES_USER"], db["POSTGRES_PASSWORD"])
    assert database.path == f"/{db['POSTGRES_DB']}"
    assert set.intersection(*(set(service["networks"]) for service in SERVICES.values()))


def test_the_image_runs_the_command_that_is_tested():
    [command] = re.findall(r"^CMD (.*)", read("Dockerfile"), re.MULTILINE)
    assert json.loads(command) == SERVICES["web"]["command"]


def test_requests_that_wait_cannot_use_up_a_server():
    assert gunicorn.threads > MOST_WAITERS


def test_the_default_processes_fit_in_postgresql_s_default_connections(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "redis://")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    # A web process and its two background processes each have a thread for tallies.
    web = gunicorn.threads + len(PROBES) + 1 + 2 * (background.THREADS + 1)
    jobs = cli._parser().parse_args(["worker"]).concurrency + senders.USUAL_THREADS + 2 * turns.SPARE
    worker = 1 + 2 * jobs  # the sweep, and each job and its lease
    for_superusers = 3
    assert max(serve._usual_processes(), gunicorn.workers) * web + worker <= 100 - for_superusers


def test_a_frozen_web_process_is_replaced_sooner_than_a_request_may_wait():
    assert gunicorn.timeout <= 60 < LONGEST_WAIT


def test_a_container_is_given_time_to_stop():
    assert int(SERVICES["web"]["stop_grace_period"].removesuffix("s")) > gunicorn.graceful_timeout


def test_the_image_runs_as_a_user_who_owns_its_data_and_is_not_root():
    image = read("Dockerfile").rpartition("\nFROM ")[2]
    [uid] = re.findall(r"^USER (\d+)", image, re.MULTILINE)
    assert int(uid) != 0
    assert re.search(rf"useradd --uid {uid} .* (\w+) && install .* -o \1 .* /data$", image, re.MULTILINE)


def test_the_image_can_back_up_the_database_beside_it():
    assert f"postgresql-client-{SERVICES['db']['image'].partition(':')[2]} " in read("Dockerfile")


def settings_in_the_code():
    files = [*CHECKOUT.glob("benchsite/settings/*.py"), "benchsite/locations.py", "results/formats/limits.py"]
    code = "".join(map(read, files))
    return {*re.findall(r'env(?:iron)?\.\w+\(\s*"(\w+)"', code), *re.findall(r'"(BENCHSITE_\w+)"', code)}


def test_compose_passes_every_setting_on():
    not_for_containers = {"BENCHSITE_DATA_DIR", "BENCHSITE_DEBUG"}
    assert SERVICES["web"]["environment"].keys() == settings_in_the_code() - not_for_containers


def test_the_worker_has_a_way_out_to_the_mail_server():
    networks = compose_file()["networks"]
    assert any(not networks.get(name, {}).get("internal") for name in SERVICES["worker"]["networks"])


def test_every_setting_is_documented():
    names = [*settings_in_the_code(), *re.findall(r"\$\{(\w+)", read("docker-compose.yml"))]
    assert "REDIS_URL" in names
    docs = read("docs/settings.md")
    assert [name for name in names if f"| `{name}` |" not in docs] == []


def test_every_dependency_is_pinned_to_a_version_that_is_allowed():
    pins = {
        canonicalize_name(name): version
        for name, version in re.findall(r"^([\w.-]+)==([^\s;]+)", read("constraints.txt"), re.MULTILINE)
    }
    pyproject = tomllib.loads(read("pyproject.toml"))
    project = pyproject["project"]
    needed = set(with_dependencies(project["dependencies"] + project["optional-dependencies"]["dev"]))
    needed |= set(map(Requirement, pyproject["build-system"]["requires"]))
    unmet = {
        str(each)
        for each in needed
        if (pin := pins.get(canonicalize_name(each.name))) is None or pin not in each.specifier
    }
    assert not unmet, "run scripts/pin"


@pytest.mark.parametrize(("platform", "takes_older"), [("darwin", True), ("linux", False)])
def test_only_a_mac_may_take_the_last_cryptography_that_has_a_wheel_for_intel(platform, takes_older):
    pins = map(Requirement, re.findall(r"^cryptography\b.*", read("constraints.txt"), re.MULTILINE))
    [pin] = [each for each in pins if each.marker.evaluate({"sys_platform": platform})]
    assert ("48.0.1" in pin.specifier) == takes_older


def with_dependencies(texts, extras=()):
    for requirement in map(Requirement, texts or []):
        marker = requirement.marker
        if marker is None or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield requirement
            yield from with_dependencies(requires(requirement.name), requirement.extras)
