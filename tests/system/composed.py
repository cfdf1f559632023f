"""The web and worker services of docker-compose.yml, run as plain processes."""

import re
import subprocess
from contextlib import contextmanager

import psycopg
import yaml

from tests.running import CHECKOUT, DEADLINE, Process, Site, clean_environment, wait_until
from tests.system.services import free_port


def compose_file():
    """As Compose reads it when only the variables that it requires are set."""
    text = re.sub(r"\$\{(\w+):\?.*?\}", r"\1", (CHECKOUT / "docker-compose.yml").read_text())
    return yaml.safe_load(re.sub(r"\$\{\w+:-(.*?)\}", r"\1", text).replace("$$", "$"))


class Composed:
    """Only the addresses differ from the file's."""

    def __init__(self, folder, database_url, redis):
        self.folder, self.database_url, self.redis = folder, database_url, redis
        self.address = f"127.0.0.1:{free_port()}"
        self.services = compose_file()["services"]

    def environment(self, service):
        given = self.services[service]["environment"].items()
        from_file = {name: str(value) for name, value in given if value is not None}
        here = {"DATABASE_URL": self.database_url, "REDIS_URL": self.redis.url}
        assert here.keys() <= from_file.keys()
        return clean_environment(self.folder, **from_file | here)

    def is_healthy(self, service, **variables):
        form, *words = self._localised(self.services[service]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if form == "CMD-SHELL" else words
        options = {"env": self.environment(service) | variables, "cwd": self.folder, "timeout": DEADLINE}
        return subprocess.run(command, capture_output=True, check=False, **options).returncode == 0

    @contextmanager
    def web(self):
        with self.process("web") as server:
            server.wait_for_log("Listening at")
            wait_until(lambda: self.is_healthy("web"), "the web service's health check")
            yield Site(f"http://{self.address}", server.log, server, self.environment("web"))

    @contextmanager
    def worker(self):
        with self.process("worker") as worker:
            worker.wait_for_log(r"celery@\S+ ready")
            yield worker

    def database(self):
        return psycopg.connect(self.database_url, autocommit=True)

    def command(self, service):
        return self._localised(self.services[service]["command"])

    def process(self, service):
        log = self.folder / f"{service}.log"
        return Process(self.command(service), log, env=self.environment(service), cwd=self.folder)

    def _localised(self, words):
        return [re.sub(r"[\d.]+:8000\b", self.address, word) for word in words]
