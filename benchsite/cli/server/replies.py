"""A reply is made whole before it is sent, so that its thread never waits for the client."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import FileWrapper

from waitress.buffers import ReadOnlyFileBasedBuffer

from benchsite.web.errors import RETRY_SECONDS, RefusedError, problem
from benchsite.web.outages import Outage, outage_behind

PIECE = 2**18


class Reply(ReadOnlyFileBasedBuffer):
    """A body that waitress sends from its loop, and then closes."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.size: int = file.tell()
        file.seek(0)


def whole_reply(
    application: WSGIApplication, in_memory: int, environ: WSGIEnvironment, start_response: StartResponse
) -> Iterable[bytes]:
    """Call the application, and keep what it gives: in a temporary file if it is over `in_memory` bytes."""
    head: list[Any] = []
    pieces = call(application, environ, head)
    try:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(SpooledTemporaryFile(in_memory))
            for piece in pieces:
                file.write(piece)
            file.flush()
            on_failure.pop_all()
    except OSError as error:
        if outage_behind(error) is not Outage.DISK:
            raise
        return _refusal(start_response, 507, Outage.DISK.value)
    except RefusedError as error:
        return _refusal(start_response, error.status, str(error))
    finally:
        getattr(pieces, "close", tuple)()
    reply, (status, headers) = Reply(file), head
    if not any(name.lower() == "content-length" for name, _ in headers):
        headers = [*headers, ("Content-Length", str(reply.size))]
    start_response(status, headers)
    if environ["REQUEST_METHOD"] == "HEAD" or not reply.size:
        reply.close()
        return []
    return cast("Iterable[bytes]", reply)


def call(application: WSGIApplication, environ: WSGIEnvironment, head: list[Any]) -> Iterable[bytes]:
    """Return the reply's pieces. `head` gets its status and headers, by the last piece."""
    environ["wsgi.file_wrapper"] = lambda file, _=None: FileWrapper(file, PIECE)
    start_response: Any = partial(_keep_head, head)
    return application(environ, start_response)


def _refusal(start_response: StartResponse, status: int, detail: str) -> list[bytes]:
    """Answer as `web.errors` would, for a request that Django has no part in."""
    headers = [("Content-Type", "application/problem+json"), ("Retry-After", str(RETRY_SECONDS))]
    start_response(f"{status} {HTTPStatus(status).phrase}", headers)
    return [json.dumps(problem(status, detail)).encode()]


def _keep_head(head: list[Any], status: str, headers: list[tuple[str, str]]) -> None:
    head[:] = status, headers
