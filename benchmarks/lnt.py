"""The peer: LLVM's LNT, in an environment of its own, under gunicorn on the same PostgreSQL."""

import json
import secrets
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import polars as pl

from benchmarks.answers import expect
from benchmarks.setups import PATIENCE, visitor
from tests.running import Process, clean_environment
from tests.system.services import Postgres, free_port

VERSION = "0.4.21"
PACKAGE = f"llvm-lnt=={VERSION}"
BESIDE_IT = ("Flask==3.1.3", "SQLAlchemy==1.3.24", "gunicorn==27.0.1", "psycopg2-binary==2.9.13")
HOME = platformdirs.user_cache_path("benchsite-benchmark") / f"lnt-{VERSION}"
FIELDS = {"qps": "score", "p99_ms": "execution_time", "cpu": "compile_time"}  # ours, and theirs in nts.yaml


class UnavailableError(Exception):
    pass


@dataclass(frozen=True)
class Lnt:
    url: str
    token: str

    def submit(self, rows: pl.DataFrame, machine: str) -> tuple[float, int]:
        """The seconds taken, and the run's id. A machine's first run has no other to be compared with."""
        tests = rows.group_by(name=pl.format("{}.{}", "test", "threads"), maintain_order=True).agg(
            pl.col(ours).alias(theirs) for ours, theirs in FIELDS.items()
        )
        run = dict.fromkeys(("start_time", "end_time"), "2020-01-01 00:00:00") | {
            "llvm_project_revision": "1"
        }
        body = json.dumps(
            {"format_version": "2", "machine": {"name": machine}, "run": run, "tests": tests.to_dicts()}
        )
        address, headers = f"{self.url}/api/db_default/v4/nts/runs", {"AuthToken": self.token}
        start = time.perf_counter()
        reply = visitor().post(address, data=body, headers=headers, allow_redirects=False, timeout=PATIENCE)
        seconds = time.perf_counter() - start
        expect(reply.status_code == 301 and reply.json()["committed"], f"LNT answered {reply.text[:500]}")
        return seconds, reply.json()["run_id"]

    def compare(self, run: int, baseline: int) -> tuple[float, str]:
        address = f"{self.url}/db_default/v4/nts/{run}?compare_to={baseline}"
        start = time.perf_counter()
        reply = visitor().get(address, timeout=PATIENCE)
        seconds = time.perf_counter() - start
        expect(reply.ok, f"LNT's page gave {reply.status_code}")
        return seconds, reply.text

    def values_in(self, run: int) -> int:
        tests = (
            visitor().get(f"{self.url}/api/db_default/v4/nts/runs/{run}", timeout=PATIENCE).json()["tests"]
        )
        return sum(sample.get(field) is not None for sample in tests for field in FIELDS.values())


def install() -> None:
    """The schema is copied last, so it marks a whole installation."""
    if (HOME / "nts.yaml").exists():
        return
    pip = (HOME / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check")
    _run(sys.executable, "-m", "venv", "--clear", HOME)
    _run(*pip, "install", PACKAGE, *BESIDE_IT)
    _run(*pip, "download", "--no-deps", "--no-binary=llvm-lnt", "--dest", HOME, PACKAGE)
    with tarfile.open(HOME / f"llvm_lnt-{VERSION}.tar.gz") as sdist:
        schema = sdist.extractfile(f"llvm_lnt-{VERSION}/schemas/nts.yaml")
        assert schema is not None
        (HOME / "nts.yaml").write_bytes(schema.read())


@contextmanager
def running(postgres: Postgres, scratch: Path) -> Iterator[Lnt]:
    install()
    folder, token, address = scratch / "lnt", secrets.token_hex(16), f"127.0.0.1:{free_port()}"
    server, _, database = postgres.new_database().replace("postgres:", "postgresql:", 1).rpartition("/")
    where = ("--db-dir", server, "--default-db", database)
    _run(HOME / "bin/lnt", "create", folder, "--wsgi", "lnt_wsgi.py", "--api-auth-token", token, *where)
    shutil.copy(HOME / "nts.yaml", folder / "schemas")
    with (folder / "lnt.cfg").open("a") as settings:
        settings.write("\nignore_regressions = True\n")
    options = [f"--bind={address}", f"--timeout={PATIENCE}", "--no-control-socket"]
    command = [HOME / "bin/gunicorn", "lnt_wsgi", *options]
    with Process(command, folder / "gunicorn.log", cwd=folder, env=clean_environment(folder)) as process:
        process.wait_for_log("Booting worker")
        yield Lnt(f"http://{address}", token)


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise UnavailableError(done.stderr[-1000:])
