"""The body of scripts/test: every test on PostgreSQL, then those that differ by database again on SQLite."""

import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout

import pytest

from tests import programs
from tests.system.services import throwaway_postgres

MOST_WORKERS = 12  # each takes half a gigabyte, and connections to one PostgreSQL


def main(arguments: list[str]) -> int:
    # A shell's background job ignores SIGINT, and pytest would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.pop("BENCHSITE_TEST_DATABASE_URL", None)
    if not (initdb := programs.find("initdb")):
        print(f"Every test, on SQLite alone. {programs.how_to_get('initdb')}", flush=True)
        return 1 if programs.in_ci() else run_pytest(arguments)
    print("Every test, on PostgreSQL", flush=True)
    # The server's own log would bury pytest's summary.
    with redirect_stdout(None), throwaway_postgres(initdb) as postgres:
        status = run_pytest(arguments, BENCHSITE_TEST_DATABASE_URL=postgres.new_database())
    if status:
        return status
    print("\nThe tests that differ by database, on SQLite", flush=True)
    status = run_pytest(["--second-database", *arguments], spare=0)
    none_chosen = arguments and status == pytest.ExitCode.NO_TESTS_COLLECTED
    return 0 if none_chosen else status


def run_pytest(arguments: list[str], spare: int = 1, **variables: str) -> int:
    # More than the cores, because the tests of real processes spend their time waiting.
    parallel = [f"--numprocesses={min((os.cpu_count() or 1) + spare, MOST_WORKERS)}", "--dist=loadgroup"]
    # The cores are full already. The servers that tests start keep their threads.
    environment = {"POLARS_MAX_THREADS": "1", **os.environ, **variables}
    with subprocess.Popen([sys.executable, "-m", "pytest", *parallel, *arguments], env=environment) as child:
        # pytest stops the servers that its tests started when interrupted, but not when terminated.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda *_: child.send_signal(signal.SIGINT))
        while child.returncode is None:
            try:
                child.wait()
            except KeyboardInterrupt:
                continue  # the terminal interrupts pytest too
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
