"""The two ways of running the site, as a script and a reader meet them."""

import os
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl
import psycopg
import requests

from benchmarks import data, memory
from benchmarks.answers import expect
from tests import programs
from tests.running import BENCHSITE, Client, Site, clean_environment, served, sign_in_by_link, wait_until
from tests.system.composed import Composed
from tests.system.services import Postgres, Redis

USER = "benchmark"
PATIENCE = 600  # seconds
WARM_UPS = 6  # enough to reach every web and worker process
# The one departure from the defaults: a single script stands for many people.
SETTINGS = {"BENCHSITE_COMMENT_RATE": "none"}
_projects = count(1)


@dataclass
class RunningSite:
    site: Site
    query: Callable[[str], list[Any]]
    processes: Callable[[], dict[str, list[int]]]
    started: list[int]  # the site's own processes, without their children
    is_warm: bool = False

    @cached_property
    def script(self) -> Client:
        return self.site.client(USER)

    def new_project(self) -> str:
        """The first call warms the site up."""
        if not self.is_warm:
            self.is_warm = True
            self._warm_up()
        return f"/projects/p{next(_projects)}"

    def upload(self, project: str, body: bytes, name: str = "runs.csv") -> None:
        reply = self.script.post(f"{project}/datasets/runs/uploads", params={"name": name}, data=body)
        expect(reply.status_code == 201, f"an upload gave {reply.status_code}: {reply.text[:500]}")

    def upload_folder(self, project: str, folder: Path) -> None:
        """With the real client."""
        access = {"BENCHSITE_URL": self.site.url, "BENCHSITE_TOKEN": self.script.token}
        command = [BENCHSITE, "upload", f"{project.rpartition('/')[2]}/runs", folder.name]
        environment = clean_environment(folder.parent, **access)
        done = subprocess.run(command, cwd=folder.parent, env=environment, capture_output=True, text=True)
        expect(not done.returncode, f"`benchsite upload` failed: {done.stderr[-500:]}")

    def cells(self, report: str, block: str) -> pl.DataFrame:
        reply = self.script.get(f"{report}/tables/{block}/export.csv", timeout=PATIENCE)
        expect(reply.ok, f"the export of `{block}` gave {reply.status_code}")
        return pl.read_csv(reply.content, infer_schema=False)

    def own_processes(self) -> list[int]:
        return [pid for root in self.started for pid in memory.family(root)]

    def megabytes(self) -> float:
        """What the site's own processes hold together."""
        return memory.megabytes(self.own_processes())

    def publish(self, project: str, source: str, name: str = "report", visibility: str = "public") -> str:
        """The report's path, once it is ready."""
        path, query = f"{project}/reports/{name}", {"wait": str(PATIENCE), "visibility": visibility}
        _ready(self.script.put(path, params=query, data=source.encode(), timeout=PATIENCE))
        return path

    def wait_for(self, report: str) -> int:
        """The number of the revision that reflects all data so far."""
        return _ready(self.script.get(report, params={"wait": PATIENCE}, timeout=PATIENCE))

    def settle(self, project: str) -> None:
        """Has the overview computed now, so that it cannot fall into a later measurement."""
        self.wait_for(f"{project}/reports/runs-overview")
        running = "SELECT id FROM jobs_job WHERE state = 'running'"
        wait_until(lambda: not self.query(running), "the jobs to end", PATIENCE)

    def member(self) -> requests.Session:
        session = visitor()
        sign_in_by_link(session, self.site.sign_in_url(USER))
        return session

    def view(self, session: requests.Session, path: str) -> tuple[float, str]:
        """The seconds until a page's last byte, and the page."""
        start = time.perf_counter()
        reply = session.get(self.site.url + path, timeout=PATIENCE, allow_redirects=False)
        seconds = time.perf_counter() - start
        expect(reply.status_code == 200, f"{path} gave {reply.status_code}")
        return seconds, reply.text

    def _warm_up(self) -> None:
        """A process imports much on its first upload, job and page."""
        for seed in range(WARM_UPS):
            project = self.new_project()
            self.script.close()  # the next connection may reach another process
            self.upload(project, data.csv(data.results(2, seed)))
            self.view(visitor(), self.publish(project, data.COMPARISON_REPORT))
            self.settle(project)


def visitor() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    return session


def program(name: str) -> str:
    if not (path := programs.find(name)):
        raise FileNotFoundError(programs.how_to_get(name))
    return path


@contextmanager
def embedded(cores: int = 0) -> Iterator[RunningSite]:
    """With `cores`, all of it runs on that many."""
    with tempfile.TemporaryDirectory(prefix="benchsite-benchmark-") as scratch:
        folder = Path(scratch)
        with served(
            [*_pinned(_usable_cores(cores)), BENCHSITE, "serve", "--port", "0"],
            folder,
            clean_environment(folder, **SETTINGS),
        ) as site:
            [database] = (folder / "data").glob("*.sqlite3")
            with closing(sqlite3.connect(database, timeout=PATIENCE)) as connection:
                pid = site.server.popen.pid
                yield RunningSite(
                    site, partial(_rows, connection), lambda: {"server": memory.family(pid)}, [pid]
                )


@contextmanager
def production(postgres: Postgres, cores: int = 0) -> Iterator[RunningSite]:
    """With `cores`, it has a worker of one process on each of that many."""
    with (
        tempfile.TemporaryDirectory(prefix="benchsite-benchmark-") as scratch,
        Redis(program("redis-server"), Path(scratch)) as redis,
    ):
        composed = _Composed(Path(scratch), postgres.new_database(), redis)
        with composed.web() as site, ExitStack() as stack, composed.database() as connection:
            on_cores = [composed.on_core(core) for core in _usable_cores(cores)]
            workers = [stack.enter_context(each.worker()).popen.pid for each in on_cores or [composed]]

            def processes() -> dict[str, list[int]]:
                started = {"web": site.server, "Redis": redis.server}
                backends = [pid for (pid,) in _rows(connection, "SELECT pid FROM pg_stat_activity")]
                families = {name: memory.family(each.popen.pid) for name, each in started.items()}
                return families | {
                    "worker": [pid for each in workers for pid in memory.family(each)],
                    "PostgreSQL": backends,
                }

            yield RunningSite(site, partial(_rows, connection), processes, [site.server.popen.pid, *workers])


def _usable_cores(number: int) -> list[int]:
    usable = sorted(os.sched_getaffinity(0))[:number] if number else []
    expect(len(usable) == number, f"this line needs {number} cores")
    return usable


def _pinned(cores: list[int]) -> list[str]:
    """What goes before a command, to keep it to these cores, with one thread of polars in a process."""
    return (
        ["env", "POLARS_MAX_THREADS=1", "taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
    )


class _Composed(Composed):
    cores: list[int] = []

    def on_core(self, core: int) -> "_Composed":
        """For a worker of one process."""
        pinned = _Composed(self.folder / f"core-{core}", self.database_url, self.redis)
        pinned.folder.mkdir()
        pinned.cores = [core]
        return pinned

    def command(self, service: str) -> list[str]:
        return [*_pinned(self.cores), *super().command(service), *["--concurrency=1"] * len(self.cores)]

    def environment(self, service: str) -> dict[str, str]:
        return super().environment(service) | SETTINGS


def _rows(connection: sqlite3.Connection | psycopg.Connection, sql: str) -> list[Any]:
    return connection.execute(sql).fetchall()


def _ready(reply: requests.Response) -> int:
    state = reply.json() if reply.ok else {}
    is_ready = state.get("status") == "ready" and not state["errors"]
    expect(is_ready, f"a report is not ready: {reply.status_code} {reply.text[:500]}")
    return int(state["revision"])
