"""The two ways of running the site, made of processes that a test may kill and start again."""

import json
import re
import sqlite3
import sys
from contextlib import ExitStack, closing
from functools import cache
from importlib.metadata import packages_distributions
from itertools import count
from pathlib import Path

import psycopg
import requests

from tests.running import (
    BENCHSITE,
    DEADLINE,
    Client,
    Process,
    Site,
    clean_environment,
    sign_in_by_link,
    wait_until,
)
from tests.system.composed import Composed
from tests.system.main_job import browser
from tests.system.services import free_port

METRICS_TOKEN = "for-prometheus"
SETTINGS = {
    "DJANGO_SETTINGS_MODULE": "sabotaged_settings",
    "PYTHONPATH": str(Path(__file__).with_name("sabotage")),
    "BENCHSITE_JOB_LEASE_SECONDS": "2",
    "BENCHSITE_JOB_SWEEP_SECONDS": "0.2",
    "BENCHSITE_JOB_NICE": "1",  # any more, and other tests would starve the jobs
    "BENCHSITE_COMMENT_RATE": "none",
    "BENCHSITE_METRICS_TOKEN": METRICS_TOKEN,
}


@cache
def _module_names():
    """Each that is installed or looked for. gunicorn looks for `benchsite` itself in its folder first."""
    names = {*sys.stdlib_module_names, *packages_distributions(), "celeryconfig", "simplejson", "hiredis"}
    return names - {"benchsite"}


class Service:
    def __init__(self, folder, command, environment, url=None):
        self.folder, self.command, self.environment, self.url = folder, command, environment, url
        self.lives = []
        folder.mkdir(exist_ok=True)
        for name in _module_names():  # nothing may be imported from the folder that a process starts in
            (folder / f"{name}.py").write_text(f"open('{name}.executed', 'w').close()\n")

    @property
    def process(self):
        return self.lives[-1]

    @property
    def log(self):
        return "".join(life.log for life in self.lives)

    def records(self):
        return [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]

    def start(self):
        """Unless it is running."""
        if not self.lives or self.process.popen.poll() is not None:
            log = self.folder / f"{len(self.lives)}.log"
            self.lives.append(Process(self.command, log, env=self.environment, cwd=self.folder))

    def wait(self):
        if self.url:
            wait_until(self._is_ready, f"{self.url} to be ready")
        else:
            self.process.wait_for_log(r"celery@\S+ ready")

    def end(self):
        for life in self.lives:
            life.kill()

    def as_site(self):
        return Site(self.url, self.log, self.process, self.environment)

    def _is_ready(self):
        assert self.process.popen.poll() is None, self.process.log
        try:
            with browser() as probe:
                return probe.get(f"{self.url}/readyz", timeout=DEADLINE).ok
        except requests.ConnectionError:
            return False


class Deployment:
    """`webs` and `workers` are its services, and `token` and `member`, a browser, are its administrator's."""

    def __init__(self, folder):
        self.folder, self.orders = folder, folder / "orders"
        self.orders.mkdir(parents=True)
        self.settings = SETTINGS | {"SABOTAGE_ORDERS": str(self.orders)}
        self.webs, self.workers = [], []
        self.numbers = count(1)

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self.first_start()
            greeting = self.webs[-1].log
            self.token = re.search(r"Bearer (\w+)", greeting)[1]
            with Client(self.web.url, self.token) as script:
                script.get("/projects").raise_for_status()  # a restart would drop a token never used
            self.member = browser()
            self.member.headers["Connection"] = "close"
            sign_in_by_link(self.member, self.web.url + re.search(r"/accounts/link/\w+", greeting)[0])
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        for service in self.services:
            service.end()
        assert list(self.folder.glob("*/*.executed")) == []

    @property
    def web(self):
        return self.webs[0]

    @property
    def services(self):
        return self.webs + self.workers

    def first_start(self):
        self.start()

    def start(self):
        """Whatever is not running."""
        for service in self.services:
            service.start()
        for service in self.services:
            service.wait()

    def records(self):
        return [record for service in self.services for record in service.records()]

    def query(self, sql):
        environment = self.web.environment
        if "DATABASE_URL" in environment:
            database = psycopg.connect(environment["DATABASE_URL"], autocommit=True)
        else:
            path = Path(environment["BENCHSITE_DATA_DIR"]) / "benchsite.sqlite3"
            database = sqlite3.connect(path, DEADLINE, isolation_level=None)
        with closing(database):
            cursor = database.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def serve(self, name, processes=1, **settings):
        folder, port = self.folder / name, free_port()
        command = [BENCHSITE, "serve", "--port", str(port), "--processes", str(processes)]
        environment = clean_environment(folder, **self.settings | settings)
        return Service(folder, command, environment, f"http://127.0.0.1:{port}")


class Embedded(Deployment):
    def __init__(self, folder, **options):
        super().__init__(folder)
        self.webs = [self.serve("serve", **options)]


class Cluster(Deployment):
    """Two web servers and two workers, each with a data directory of its own, and with no secret key given.

    The first web server and the workers run the commands in docker-compose.yml.
    """

    def __init__(self, folder, postgres, redis):
        super().__init__(folder)
        self.postgres, self.redis, self.database_url = postgres, redis, postgres.new_database()
        self.composed = Composed(folder, self.database_url, redis)
        self.webs = [
            self._composed("web", "gunicorn", url=f"http://{self.composed.address}"),
            self.serve("serve", DATABASE_URL=self.database_url, REDIS_URL=redis.url),
        ]
        self.workers = [self._composed("worker", f"worker-{n}", "--concurrency=1") for n in (1, 2)]

    def first_start(self):
        """In the worst order: workers before Redis and the tables, then both servers at once."""
        self.redis.stop()
        for worker in self.workers:
            worker.start()
        self.workers[0].process.wait_for_log("Cannot connect to redis")
        self.redis.start()
        self.workers[0].process.wait_for_log("The sweep will try again")
        self.start()

    def _composed(self, service, name, *flags, url=None):
        folder = self.folder / name
        environment = self.composed.environment(service) | clean_environment(folder, **self.settings)
        return Service(folder, [*self.composed.command(service), *flags], environment, url)


def parent_of(pid):
    return int(_status(pid)[1])


def is_running(pid):
    try:
        return _status(pid)[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def _status(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
