"""The body of scripts/test: every test on PostgreSQL, then those that differ by database again on SQLite."""

import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from ctypes.util import find_library
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import pytest

from tests import programs
from tests.running import BENCHSITE, clean_environment
from tests.system.services import throwaway_postgres

Child = subprocess.Popen[bytes]
MOST_WORKERS = 12  # each takes half a gigabyte, and connections to one PostgreSQL
# Others that are installed would be imported by every process.
PLUGINS = ["--disable-plugin-autoload", "-p", "django", "-p", "hypothesispytest", "-p", "xdist"]


def main(arguments: list[str]) -> int:
    # A shell's background job ignores SIGINT, and pytest would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.pop("BENCHSITE_TEST_DATABASE_URL", None)
    # More than the cores, because the tests of real processes spend their time waiting.
    parallel = [f"--numprocesses={min((os.cpu_count() or 1) + 1, MOST_WORKERS)}", "--dist=loadgroup"]
    if not (initdb := programs.find("initdb")):
        print(f"Every test, on SQLite alone. {programs.how_to_get('initdb')}", flush=True)
        return 1 if programs.in_ci() else wait_for(start_pytest([*parallel, *arguments]))[0]
    print("Every test, on PostgreSQL", flush=True)
    with TemporaryFile("w+") as log, TemporaryDirectory(prefix="benchsite-template-") as templates:
        os.environ["BENCHSITE_TEST_TEMPLATE"] = templates
        # The server's own log would bury pytest's summary.
        with redirect_stdout(None), throwaway_postgres(initdb) as postgres:
            database = postgres.new_database()
            if not prepare(database, Path(templates) / "postgresql", arguments):
                return 1
            first, second = wait_for(
                start_pytest([*parallel, *arguments], BENCHSITE_TEST_DATABASE_URL=database),
                start_pytest(["--second-database", "-p", "no:cacheprovider", *arguments], log),
            )
        log.seek(0)
        print("\nThe tests that differ by database, on SQLite", log.read(), sep="\n", end="")
    none_chosen = arguments and second == pytest.ExitCode.NO_TESTS_COLLECTED
    return first or (0 if none_chosen else second)


def prepare(database: str, folder: Path, arguments: list[str]) -> bool:
    """Do once what every process would do at the same moment: migrate, and compile what the tests import."""
    migrated, _ = wait_for(
        subprocess.Popen([BENCHSITE, "migrate"], env=clean_environment(folder, DATABASE_URL=database)),
        start_pytest(["--collect-only", *arguments], subprocess.DEVNULL),  # the real run reports its errors
    )
    return migrated == 0


def start_pytest(arguments: list[str], log: IO[str] | int | None = None, **variables: str) -> Child:
    # The cores are full already. The servers that tests start keep their threads.
    environment = {"POLARS_MAX_THREADS": "1", **faster_memory(), **os.environ, **variables}
    return subprocess.Popen(
        [sys.executable, "-m", "pytest", *PLUGINS, *arguments], env=environment, stdout=log
    )


def faster_memory() -> dict[str, str]:
    """Have pytest use jemalloc, which Debian's Redis brings along. It saves a twentieth of the time."""
    if sys.platform != "linux" or not (library := find_library("jemalloc")):
        return {}
    return {"LD_PRELOAD": library, "MALLOC_CONF": "thp:always,metadata_thp:always", "PYTHONMALLOC": "malloc"}


def wait_for(*children: Child) -> list[int]:
    def interrupt(*_: object) -> None:
        for child in children:
            child.send_signal(signal.SIGINT)

    # pytest stops the servers that its tests started when interrupted, but not when terminated.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, interrupt)
    for child in children:
        while child.returncode is None:
            with suppress(KeyboardInterrupt):  # the terminal interrupts pytest too
                child.wait()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    return [child.returncode for child in children]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
