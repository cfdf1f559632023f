"""A process of low priority that runs a web process's costly requests. It starts with the first of them."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from io import BytesIO
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import connections

from benchsite.cli.server.replies import PIECE, call
from benchsite.cli.server.threads import IDLE_SECONDS
from benchsite.web.costly import IN_BACKGROUND
from benchsite.web.errors import RefusedError

logger = logging.getLogger(__name__)

THREADS = 4
SECONDS_TO_END = 2
DIED = "The process that had this request has ended. It is safe to send it again."

Start = Callable[[list[Connection]], BaseProcess]


class Background:
    """A WSGI application, for `THREADS` callers at a time.

    Reading files holds the GIL, so a write that finds the first process busy goes to a second one.
    """

    def __init__(self, start: Start) -> None:
        self._first, self._second = _Process(start), _Process(start)
        self._first_writer = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        with ExitStack() as held:
            is_read = environ["REQUEST_METHOD"] in ("GET", "HEAD")
            if is_first := not is_read and self._first_writer.acquire(blocking=False):
                held.callback(self._first_writer.release)
            yield from (self._first if is_read or is_first else self._second)(environ, start_response)

    def stop(self) -> None:
        self._first.stop()
        self._second.stop()


class _Process:
    """Each caller has a pipe to a thread of the process."""

    def __init__(self, start: Start) -> None:
        self._start, self._lock = start, threading.Lock()
        self._process: BaseProcess | None = None
        self._pipes: list[Connection] = []

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        process, pipes, pipe = self._take_pipe()
        try:
            _send_request(pipe, environ)
            pieces = iter(pipe.recv_bytes, b"")
            with suppress(GeneratorExit):
                yield from pieces
            deque(pieces, 0)  # what the disk had no room for must not become the next reply
            head = pipe.recv()
        except (EOFError, OSError):
            process.kill()
            process.join()
            logger.error("The background process died", extra={"fields": {"exit": process.exitcode}})
            raise RefusedError(DIED, 503) from None
        pipes.append(pipe)
        if not head:
            raise RuntimeError("A request failed in the background process")
        start_response(*head)

    def stop(self) -> None:
        if self._process:
            for pipe in self._pipes:
                pipe.close()
            self._process.join(SECONDS_TO_END)
            self._process.kill()

    def _take_pipe(self) -> tuple[BaseProcess, list[Connection], Connection]:
        with self._lock:
            if not (self._process and self._process.is_alive()):
                ours, theirs = zip(*(Pipe() for _ in range(THREADS)), strict=True)
                self._process, self._pipes = self._start(list(theirs)), list(ours)
                for pipe in theirs:
                    pipe.close()
            return self._process, self._pipes, self._pipes.pop()


def answer(application: WSGIApplication, pipes: list[Connection]) -> None:
    """Be that process, until the web process closes a pipe."""
    ended = threading.Event()

    def answer_on(pipe: Connection) -> None:
        try:
            with suppress(EOFError, ConnectionError):
                while True:
                    _answer_one(application, pipe)
        finally:
            ended.set()

    for pipe in pipes:
        threading.Thread(target=answer_on, args=[pipe], name="request", daemon=True).start()
    ended.wait()


def _send_request(pipe: Connection, environ: WSGIEnvironment) -> None:
    """Send a body that is in a file as that file's descriptor."""
    body = environ["wsgi.input"]
    texts = {name: value for name, value in environ.items() if isinstance(value, str)}
    if isinstance(body, BytesIO):
        pipe.send((texts, body.getvalue()))
    else:
        body.flush()
        pipe.send((texts, None))
        send_handle(pipe, body.fileno(), None)


def _answer_one(application: WSGIApplication, pipe: Connection) -> None:
    """Send the reply's pieces, an empty one, and then its status and headers unless it failed."""
    if not pipe.poll(IDLE_SECONDS):
        connections.close_all()
    environ, data = pipe.recv()
    head: list[Any] = []
    with os.fdopen(recv_handle(pipe), "rb") if data is None else BytesIO(data) as body:
        body.seek(0)
        try:
            reply: Any = call(application, environ | {"wsgi.input": body, IN_BACKGROUND: True}, head)
            with closing(reply):
                for piece in reply:
                    for start in range(0, len(piece), PIECE):  # the web process copies each under its GIL
                        pipe.send_bytes(piece, start, min(PIECE, len(piece) - start))
        except BaseException:  # as a panic of polars is
            logger.exception("Uncaught error")
            head.clear()
    pipe.send_bytes(b"")
    pipe.send(head)
