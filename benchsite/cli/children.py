"""The processes that a web server starts. They are spawned: one forked after polars has run hangs."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from benchsite.cli.site import set_up
from benchsite.web.logs import log_uncaught_errors


def start_job_process(runner: Connection) -> BaseProcess:
    return _spawn(_run_jobs, runner)


def start_web_process(listener: socket.socket, wakeup: socket.socket) -> BaseProcess:
    return _spawn(_answer_requests, listener, wakeup)


def start_background_process(wakeup: socket.socket | None, pipes: list[Connection]) -> BaseProcess:
    return _spawn(_answer_in_background, wakeup, pipes)


def _run_jobs(runner: Connection) -> None:
    # A service manager signals every process, and it is for the parent to say when a job is cut short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    set_up()
    from benchsite.jobs.embedded import run_jobs_from

    run_jobs_from(runner)


def _answer_requests(listener: socket.socket, wakeup: socket.socket) -> None:
    set_up()
    from benchsite.cli.server.loop import WebServer
    from benchsite.jobs.queue import set_wakeup_socket

    set_wakeup_socket(wakeup)
    WebServer([listener], partial(start_background_process, wakeup)).run()


def _answer_in_background(wakeup: socket.socket | None, pipes: list[Connection]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # its parent finishes the requests that have begun
    set_up()
    from benchsite.cli.server.background import answer
    from benchsite.jobs.queue import set_wakeup_socket
    from benchsite.jobs.runners import lower_priority, lower_session
    from benchsite.operation import tallies
    from benchsite.wsgi import application

    if wakeup:
        set_wakeup_socket(wakeup)
    else:  # under gunicorn it makes way for PostgreSQL's sessions, as a worker does
        os.setsid()
        lower_session()
    lower_priority()
    answer(application, pipes)
    tallies.save_pending()


def _spawn(life: Callable[..., None], *arguments: Any) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=_live, args=(life, *arguments))
    process.start()
    return process


def _live(life: Callable[..., None], *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, name="parent", daemon=True).start()
    log_uncaught_errors()
    try:
        life(*arguments)
    except Exception:  # multiprocessing would print it, with its secrets
        logging.getLogger(__name__).exception("Uncaught error")
        raise SystemExit(1) from None


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
