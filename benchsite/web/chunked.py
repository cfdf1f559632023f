"""Checking bodies. Django reads a chunked one, as `curl -T -` sends, as empty, and a cut one as whole."""

import math
from collections.abc import Callable, Iterable
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.exceptions import BadRequest

from benchsite.web.errors import RefusedError


class UnreadableBodyError(RefusedError, BadRequest):
    """A refused body. It is a BadRequest too: the CSRF check reads forms outside any handler."""


def body_too_large(most: int) -> UnreadableBodyError:
    return UnreadableBodyError(f"The request is over the limit of {math.ceil(most / 2**20)} MB.", 413)


def with_checked_bodies(application: WSGIApplication) -> WSGIApplication:
    """Wrap each body's stream. Nothing is read yet, so a view can refuse before the body has come."""

    def checked(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        length = environ.get("CONTENT_LENGTH") or ""
        if not length and "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
            may_be_files = environ["PATH_INFO"].startswith("/api/") or is_multipart(
                environ.get("CONTENT_TYPE")
            )
            most = settings.MAX_FILE_BYTES
            most = most if may_be_files else min(most, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            environ["CONTENT_LENGTH"] = str(most)
            environ["wsgi.input"] = _Body(environ["wsgi.input"], most, is_chunked=True)
        elif length.isdecimal() and not has_arrived(environ):
            environ["wsgi.input"] = _Body(environ["wsgi.input"], int(length), is_chunked=False)
        return application(environ, start_response)

    return checked


def is_multipart(content_type: str | None) -> bool:
    kind = (content_type or "").lower()
    return kind.startswith("multipart/form-data") and "boundary=" in kind


def has_arrived(environ: WSGIEnvironment) -> bool:
    """Return whether the whole body is in a file, as under waitress. gunicorn hands over the socket."""
    return hasattr(environ["wsgi.input"], "seek")


class _Body:
    """A body's stream. `length` is exact, or for a chunked body the most. Django asks for no more."""

    def __init__(self, stream: InputStream, length: int, *, is_chunked: bool) -> None:
        self._stream, self._length, self._left, self._is_chunked = stream, length, length, is_chunked

    def read(self, size: int) -> bytes:
        data = self._taken(self._stream.read, size)
        if len(data) < size and self._left and not self._is_chunked:
            raise UnreadableBodyError("The body ended before its Content-Length did.", 400)
        return data

    def readline(self, size: int) -> bytes:
        return self._taken(self._stream.readline, size)

    def _taken(self, read: Callable[[int], bytes], size: int) -> bytes:
        try:
            data = read(size)
            self._left -= len(data)
            has_more = self._is_chunked and not self._left and bool(self._stream.read(1))
        except Exception as error:  # each server has its own, for a lost connection and for a bad chunk
            raise UnreadableBodyError("The body was cut short, or its chunks are malformed.", 400) from error
        if has_more:
            raise body_too_large(self._length)
        return data
