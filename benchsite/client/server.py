"""Requests to the site. Each is safe to repeat, because the server knows an upload by its content."""

from __future__ import annotations

import json
import os
import random
import socket
import ssl
import time
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from typing import Any, Callable, Iterator, NamedTuple, Sequence
from urllib import request
from urllib.error import URLError
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from benchsite.client import connections, console
from benchsite.client.errors import ClientError, CutError, RefusedError, UnreachableError

PASSING = (408, 429, 502, 503, 504)
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_RETRY_AFTER = 0.5, 30, 600  # seconds
SHORTEST_TURN = 10  # seconds; the site asks for this or more when it works, but others come first
SILENCE = 300  # seconds without a byte, after which a connection counts as lost
SLOW = 10  # seconds; a request that timed out after this long may still be read
MOST_REDIRECTS = 5
PIECE = 2**18
LOOPBACK = ("localhost", "127.0.0.1", "::1")
NOT_THE_SITE = "The reply is not benchsite's; check BENCHSITE_URL."


class Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes

    def json(self) -> dict[str, Any]:
        try:
            value = json.loads(self.body)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise UnreachableError(NOT_THE_SITE)
        return value


class Server:
    def __init__(self, url: str, token: str, retries: int) -> None:
        self._url, self.retries = _checked_url(url), retries
        if not (token.isascii() and token.isprintable()):
            raise ClientError("BENCHSITE_TOKEN holds characters that no token has.")
        self._headers = {"User-Agent": "benchsite"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        # Without urllib's redirect handler, which would carry the token to any host.
        self._opener = request.OpenerDirector()
        self._opener.add_handler(connections.Handler())
        self._opener.add_handler(request.UnknownHandler())
        if urlsplit(self._url).scheme == "https":  # loading the certificates takes a while
            self._opener.add_handler(connections.SecureHandler())
        if urlsplit(self._url).hostname not in LOOPBACK:
            self._opener.add_handler(request.ProxyHandler())

    @classmethod
    def from_environment(cls, retries: int) -> Server:
        url, token = (os.environ.get(name, "").strip() for name in ("BENCHSITE_URL", "BENCHSITE_TOKEN"))
        return cls(url, token, retries)

    def get(self, path: str, **query: Any) -> dict[str, Any]:
        return self.call("GET", path, list(query.items())).json()

    def listed(self, path: str) -> list[dict[str, Any]]:
        """Return every page of a list. What does not exist yet has an empty one."""
        try:
            page = self.get(path)
        except RefusedError as error:
            if error.status == 404:
                return []
            raise
        found = list(page["results"])
        while page["next"]:
            # Only its query: behind a proxy, the server may know itself by another address.
            page = self.get(path, **dict(parse_qsl(urlsplit(page["next"]).query)))
            found += page["results"]
        return found

    def call(
        self,
        method: str,
        path: str,
        query: Sequence[tuple[str, Any]] = (),
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        *,
        progress: Callable[[float], None] | None = None,
        resends: bool = True,
        resends_slow: bool = True,
        busy_until: float = 0,
    ) -> Reply:
        """Make a request, and repeat it after a passing fault, unless the caller wants a CutError for that.

        `progress` is told the share of the body that has been sent. Up to the time `busy_until`, the site's
        own request to try again uses up no retry.
        """
        fields = urlencode(query, errors="replace")
        url = f"{self._url}/api/v1{quote(path)}" + (f"?{fields}" if fields else "")
        attempt, patience = 0, float(LONGEST_RETRY_AFTER if self.retries else 0)
        while True:
            asked_pause, is_ours, started = 0.0, False, time.monotonic()
            try:
                reply = self._following_redirects(method, url, body, headers or {}, progress)
            except (OSError, HTTPException) as error:
                cause = error.reason if isinstance(error, URLError) else error
                trouble = f"{self._url} could not be reached: {cause}"
                if isinstance(cause, ssl.SSLCertVerificationError):
                    raise UnreachableError(trouble) from None
                is_cut, timed_out = True, isinstance(cause, socket.timeout)
            else:
                if reply.status not in PASSING:
                    return _accepted(reply)
                trouble = f"{self._url} answered {reply.status}"
                asked_pause = _retry_after(reply.headers.get("Retry-After", ""))
                is_ours = _is_problem(reply)
                is_cut, timed_out = reply.status in (502, 504), reply.status == 504
            was_slow = timed_out and time.monotonic() - started >= SLOW
            if is_cut and (not resends or (was_slow and not resends_slow)):
                raise CutError(trouble, was_slow)
            if asked_pause > LONGEST_RETRY_AFTER:
                raise UnreachableError(f"{trouble}, and asks for a pause of {asked_pause:.0f} s")
            awaits_turn = is_ours and (
                SHORTEST_TURN <= asked_pause <= patience or time.monotonic() < busy_until
            )
            if attempt >= self.retries and not awaits_turn:
                raise UnreachableError(trouble)
            pause = max(asked_pause, backoff(attempt))
            console.note(f"{trouble}; trying again in {pause:.1f} s")
            time.sleep(pause)
            patience -= pause
            attempt += not awaits_turn

    def _following_redirects(
        self,
        method: str,
        url: str,
        body: bytes | None,
        headers: dict[str, str],
        progress: Callable[[float], None] | None,
    ) -> Reply:
        for _ in range(MOST_REDIRECTS):
            reply = self._send(method, url, body, headers, progress)
            if not 300 <= reply.status < 400:
                return reply
            url = urljoin(url, reply.headers.get("Location", ""))
            target = urlsplit(url)
            keeps_method = method == "GET" or reply.status in (307, 308)
            if target[:2] != urlsplit(self._url)[:2] or not keeps_method:
                raise UnreachableError(
                    f"{self._url} redirects to {target.scheme}://{target.netloc}{target.path}, and nothing "
                    "was sent there. If that is the site, set BENCHSITE_URL to its address."
                )
        raise UnreachableError(f"{self._url} redirects in a circle")

    def _send(
        self,
        method: str,
        url: str,
        body: bytes | None,
        headers: dict[str, str],
        progress: Callable[[float], None] | None,
    ) -> Reply:
        if body is not None:
            headers = {"Content-Type": "application/octet-stream", **headers}
            headers["Content-Length"] = str(len(body))
        pieces = None if body is None else _with_progress(body, progress)
        prepared = request.Request(url, pieces, {**self._headers, **headers}, method=method)
        with self._opener.open(prepared, timeout=SILENCE) as response:
            return Reply(response.status, response.headers, response.read())


def _checked_url(url: str) -> str:
    """Return the site's address, or refuse it. The message leaves it out: it may hold a password."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or not url.isascii() or any(each in "@?# " or each < " " for each in url):
        raise ClientError("Set BENCHSITE_URL to the site's address, such as https://bench.example.org.")
    url = url.rstrip("/")
    return url[: -len("/api/v1")] if url.endswith("/api/v1") else url


def backoff(attempt: int) -> float:
    """Return the seconds to pause after so many earlier attempts."""
    return float(min(FIRST_PAUSE * 2 ** min(attempt, 10), LONGEST_PAUSE) * random.uniform(0.75, 1.25))


def _with_progress(body: bytes, progress: Callable[[float], None] | None) -> Iterator[bytes]:
    for start in range(0, len(body), PIECE):
        if progress:
            progress(start / len(body))
        elif len(body) > PIECE:
            console.progress_bar(f"{start / 2**20:.1f} of {len(body) / 2**20:.1f} MB", start, len(body))
        yield body[start : start + PIECE]
    if len(body) > PIECE and not progress:
        console.progress("the server is reading")


def _retry_after(header: str) -> float:
    if header.strip().isdecimal():
        return float(header)
    date = parsedate_tz(header) if header.strip() else None
    return mktime_tz(date) - time.time() if date else 0


def _is_problem(reply: Reply) -> bool:
    return reply.headers.get_content_type() == "application/problem+json"


def _accepted(reply: Reply) -> Reply:
    if reply.status < 300:
        return reply
    is_ours = _is_problem(reply)
    problem = reply.json() if is_ours else {}
    detail = problem.get("detail") or f"The server answered {reply.status}."
    if reply.status == 401:
        detail = "Set BENCHSITE_TOKEN to a token that works. They are made at /accounts/tokens."
    if reply.status >= 500 or not (is_ours or reply.status in (401, 413)):
        raise UnreachableError(detail if is_ours else f"{detail} Check BENCHSITE_URL.")
    raise RefusedError(reply.status, detail, problem.get("errors"))
