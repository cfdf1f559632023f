"""The body of scripts/test: every test on SQLite, then the database tests again on PostgreSQL."""

import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout

import pytest

from tests import programs
from tests.system.services import throwaway_postgres


def main(arguments: list[str]) -> int:
    # A shell's background job ignores SIGINT, and pytest would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.pop("BENCHSITE_TEST_DATABASE_URL", None)
    print("Every test, on SQLite", flush=True)
    if status := run_pytest(arguments):
        return status
    if not (initdb := programs.find("initdb")):
        print(f"The database tests did not run on PostgreSQL. {programs.how_to_get('initdb')}")
        return 1 if programs.in_ci() else 0
    print("\nThe database tests again, on PostgreSQL", flush=True)
    # The server's own log would bury pytest's summary.
    with redirect_stdout(None), throwaway_postgres(initdb) as postgres:
        os.environ["BENCHSITE_TEST_DATABASE_URL"] = postgres.new_database()
        status = run_pytest(["-p", "scripts.database_tests_only", *arguments])
    none_chosen = arguments and status == pytest.ExitCode.NO_TESTS_COLLECTED
    return 0 if none_chosen else status


def run_pytest(arguments: list[str]) -> int:
    # One more than the cores, because the tests of real processes spend their time waiting.
    parallel = [f"--numprocesses={min((os.cpu_count() or 1) + 1, 4)}", "--dist=worksteal"]
    with subprocess.Popen([sys.executable, "-m", "pytest", *parallel, *arguments]) as child:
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
