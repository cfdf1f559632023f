"""A throwaway PostgreSQL and Redis, on free loopback ports."""

import os
import pwd
import secrets
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psycopg

from tests.running import Process, run


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Postgres:
    url: str  # without a database's name
    launch: Callable[[], Process]

    def start(self):
        self.server = self.launch()
        self.server.wait_for_log("ready to accept connections")

    def stop(self):
        """With no checkpoint, as in a crash. Killed outright, it would leave shared memory behind."""
        self.server.stop(signal.SIGQUIT)

    @contextmanager
    def frozen(self):
        """Each of its processes has a session of its own, so no one signal reaches them all."""
        pid = self.server.popen.pid
        os.kill(pid, signal.SIGSTOP)
        children = [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        try:
            for child in children:
                os.kill(child, signal.SIGSTOP)
            yield
        finally:
            for each in (*children, pid):
                os.kill(each, signal.SIGCONT)

    def new_database(self):
        return copy_of(f"{self.url}/template1")


def copy_of(database_url):
    server, _, template = database_url.rpartition("/")
    name = f"benchsite_{secrets.token_hex(4)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{server}/{name}"


@contextmanager
def throwaway_postgres(initdb, durable=False):
    postgres = Path(initdb).resolve().with_name("postgres")
    # Not under pytest's tmp_path, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="benchsite-postgres-") as scratch:
        folder, port, password = Path(scratch), free_port(), secrets.token_hex(16)
        (folder / "password").write_text(password)
        options = {"cwd": folder, "env": {"LC_ALL": "C"}, **unprivileged_owner_of(folder)}
        access = ["--username=benchsite", "--pwfile=password", "--auth=scram-sha-256"]
        run(initdb, "--pgdata=data", "--encoding=UTF8", "--no-sync", *access, **options)
        listen = ["-h", "127.0.0.1", "-p", str(port), "-k", ""]
        syncing = [] if durable else ["-F"]
        command = [postgres, "-D", "data", *syncing, *listen]
        url = f"postgres://benchsite:{password}@127.0.0.1:{port}"
        database = Postgres(url, partial(Process, command, folder / "log", **options))
        try:
            database.start()
            yield database
        finally:
            with database.server:
                database.stop()


def unprivileged_owner_of(folder):
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (folder, *folder.iterdir()):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Redis:
    """Keeps nothing over a restart, which is the worst that a real one can do."""

    def __init__(self, program, folder):
        self.program, self.folder, self.port = program, folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.server = Process(command, self.folder / "redis.log", cwd=self.folder)
        self.server.wait_for_log("Ready to accept connections")

    def stop(self):
        self.server.kill()
