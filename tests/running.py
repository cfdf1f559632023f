"""Real benchsite processes for tests, each with data of its own."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from urllib.parse import urlsplit

import requests
from filelock import FileLock

CHECKOUT = Path(__file__).resolve().parent.parent
BENCHSITE = Path(sys.executable).with_name("benchsite")
DEADLINE = 120  # seconds; only a failing test waits this long
COMMAND_LOOP = """
import contextlib, io, json, sys
from benchsite.cli import main
for line in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = main(json.loads(line))
    print(json.dumps([status, output.getvalue()]), flush=True)
"""
IN_TURN = """
import contextlib, io, json, sys
from benchsite.cli import main
for arguments in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        status = main(arguments)
    print(json.dumps([status, errors.getvalue()]))
"""


def wait_until(condition, what, seconds=DEADLINE):
    """The first true value of `condition()`."""
    end, pause = time.monotonic() + seconds, 0.03
    while not (value := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause := min(pause * 1.5, 0.3))  # asking takes CPU time from what is awaited
    return value


def clean_environment(folder, **settings):
    """None of the developer's own settings, and no way to their data."""
    return {
        "PATH": f"{BENCHSITE.parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "BENCHSITE_DATA_DIR": str(folder / "data"),
        **settings,
    }


def migrated(folder):
    """Gives a site in `folder` an empty database, made once: migrating takes longer than starting."""
    template = Path(os.environ["BENCHSITE_TEST_TEMPLATE"])
    with FileLock(template / "lock"):
        if not (template / "data").exists():
            run(BENCHSITE, "migrate", env=clean_environment(template))
    shutil.copytree(template / "data", folder / "data")
    return folder


def run(*command, **options) -> str:
    """The standard output of a command that must succeed."""
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=5 * DEADLINE, check=False, **options
    )
    assert done.returncode == 0, f"{command} gave status {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def in_turn(*commands, **options):
    """The status and standard error of each benchsite command. One process runs all, as starting is slow."""
    printed = run(sys.executable, "-P", "-c", IN_TURN, json.dumps(commands, default=str), **options)
    return [tuple(json.loads(line)) for line in printed.splitlines()]


class Process:
    """A background process that, with its children, ends when its `with` block does."""

    def __init__(self, command, log_path, **options):
        self.log_path = log_path
        with log_path.open("wb") as log:
            self.popen = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **options
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        print(f"--- {self.popen.args}\n{self.log}")  # pytest shows it if the test fails

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def wait_for_log(self, pattern, seconds=DEADLINE):
        def printed():
            ended = self.popen.poll() is not None
            match = re.search(pattern, self.log)
            assert match or not ended, f"{self.popen.args} ended:\n{self.log}"
            return match

        return wait_until(printed, f"{pattern!r} from {self.popen.args}", seconds)

    def stop(self, how=signal.SIGTERM):
        """The exit status."""
        self.popen.send_signal(how)
        return self.popen.wait(DEADLINE)

    def kill(self):
        if self.popen.returncode is None:  # or its id may be someone else's by now
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            self.popen.wait()


class Client(requests.Session):
    """Takes paths under /api/v1, as in `client.get("/projects")`, and whole URLs."""

    def __init__(self, site_url, token):
        super().__init__()
        self.api, self.token = f"{site_url}/api/v1", token
        self.headers["Authorization"] = f"Bearer {token}"
        self.trust_env = False

    def request(self, method, url, **options):
        whole = url if url.startswith("http://") else f"{self.api}/{url.lstrip('/')}"
        return super().request(method, whole, **{"timeout": DEADLINE, **options})


def sign_in_by_link(session, url):
    """Opens the link in a `requests` session, and presses its button."""
    session.get(url).raise_for_status()
    session.post(url, data={"csrfmiddlewaretoken": session.cookies["csrftoken"]}).raise_for_status()


@dataclass
class Site:
    url: str
    output: str
    server: Process
    environment: dict
    benchsite: Path = BENCHSITE

    def cli(self, *args) -> str:
        return run(self.benchsite, *args, env=self.environment, cwd=self.server.log_path.parent)

    def client(self, username):
        return Client(self.url, self.cli("token", username, "--create-user").strip())

    def sign_in_url(self, username):
        return self.url + urlsplit(self.cli("link", username, "--create-user").strip()).path

    def sign_in(self, page, username):
        """In a page of Chromium."""
        page.goto(self.sign_in_url(username))
        page.get_by_role("button", name=f"Sign in as {username}").click()
        page.wait_for_url(f"{self.url}/")


@contextmanager
def served(command, folder, environment, benchsite=BENCHSITE, seconds=DEADLINE):
    """Run a command that ends in `benchsite serve`, in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with Process(command, folder / "serve.log", env=environment, cwd=folder) as server:
        url = server.wait_for_log(r"benchsite is running at (\S+)\n", seconds)[1]
        # The greeting is printed whole before the first request is answered.
        with requests.Session() as probe:
            probe.trust_env = False
            probe.get(f"{url}/healthz", timeout=DEADLINE).raise_for_status()
        yield Site(url, server.log, server, environment, benchsite)


@contextmanager
def with_quick_commands(site):
    """Runs all the site's commands in one process. Starting one for each takes over a second."""
    command = [sys.executable, "-P", "-c", COMMAND_LOOP]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=site.environment) as loop:

        def cli(*arguments):
            print(json.dumps([*map(str, arguments)]), file=loop.stdin, flush=True)
            status, output = json.loads(loop.stdout.readline())
            assert status == 0, arguments
            return output

        site.cli = cli
        yield site


def embedded_site(folder):
    """SQLite, and jobs run inside the server."""
    environment = clean_environment(migrated(folder), POLARS_MAX_THREADS="1")  # the cores are full already
    return served([BENCHSITE, "serve", "--port", "0"], folder, environment)
