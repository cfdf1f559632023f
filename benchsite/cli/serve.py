"""`benchsite serve`: the whole site from one command."""

import argparse
import logging
import os
import socket
import threading
from contextlib import ExitStack
from functools import partial

from benchsite.cli import children
from benchsite.cli.errors import CommandError
from benchsite.cli.site import migrate, migration_lock
from benchsite.web.logs import log_uncaught_errors
from benchsite.web.stopping import stopping

logger = logging.getLogger(__name__)

EVERY_ADDRESS = ("0.0.0.0", "::")
MOST_PROCESSES_UNASKED = 2  # with a worker, they fit in PostgreSQL's default of 100 connections


def serve(arguments: argparse.Namespace) -> None:
    processes = _usual_processes() if arguments.processes is None else arguments.processes
    if processes < 1:
        raise CommandError("--processes must be 1 or more.")
    host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    everywhere = arguments.host in EVERY_ADDRESS
    if not (os.environ.get("BENCHSITE_PUBLIC_URL") or os.environ.get("BENCHSITE_ALLOWED_HOSTS")):
        os.environ["BENCHSITE_ALLOWED_HOSTS"] = "*" if everywhere else host
    listener = _listen(arguments.host, arguments.port)
    migrate()
    log_uncaught_errors()

    from django.conf import settings

    from benchsite.cli.server.loop import WebServer
    from benchsite.jobs.embedded import Runner
    from benchsite.jobs.queue import set_wakeup_socket

    here = f"http://{'127.0.0.1' if everywhere else host}:{listener.getsockname()[1]}"
    heard, wakeup = socket.socketpair()
    set_wakeup_socket(wakeup)
    with ExitStack() as ending:
        if not settings.REDIS_URL:
            runner = Runner(children.start_job_process, heard)
            ending.callback(runner.stop)
        for _ in range(processes - 1):
            keeper = threading.Thread(target=_keep_web_process, args=[listener.dup(), wakeup], name="web")
            keeper.start()
            ending.callback(keeper.join)
        ending.callback(stopping.set)
        greeting = _greeting(settings.PUBLIC_URL or here, demo=arguments.demo)
        server = WebServer([listener], partial(children.start_background_process, wakeup))
        print(greeting, flush=True)
        server.run()


def _usual_processes() -> int:
    """Return the default number of web processes: one without Redis, where each would count rates."""
    if not os.environ.get("REDIS_URL"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_PROCESSES_UNASKED)


def _greeting(address: str, *, demo: bool) -> str:
    from django.db import connection

    from benchsite.cli import welcome
    from benchsite.cli.demo import install

    with migration_lock():
        admin = welcome.first_administrator()
        text = welcome.greeting(address, admin, install(admin) if demo else None)
    connection.close()
    return text


def _keep_web_process(listener: socket.socket, wakeup: socket.socket) -> None:
    from django.conf import settings

    with listener:
        process = children.start_web_process(listener, wakeup)
        while not stopping.wait(1):
            if not process.is_alive():
                logger.error("A web process died", extra={"fields": {"exit": process.exitcode}})
                process = children.start_web_process(listener, wakeup)
    process.terminate()
    process.join(settings.STOP_SECONDS + 1)
    process.kill()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host} port {port}: {error}. Try another --port.") from None
