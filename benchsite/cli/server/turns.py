"""Which threads a request waits for, and whom it counts against."""

import re
from collections.abc import Iterable
from functools import partial
from io import RawIOBase
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

from benchsite.cli.server import background
from benchsite.cli.server.connections import Channel
from benchsite.cli.server.replies import whole_reply
from benchsite.cli.server.threads import Threads
from benchsite.operation.middleware import PROBES
from benchsite.web.costly import COSTLY_BYTES, CostlyRequest, background_is_busy, foreground_method
from benchsite.web.rates import address_behind_proxies
from benchsite.web.shares import Holder, Holders

# The weight of what may stand for many people. It gets half of the usual threads, and one user a quarter.
MANY = 3
_PROJECT_OR_LINK = re.compile(r"/(?:projects|s)/[^/]+")
_EXPORT = re.compile(r"/(?:export|rows|charts/[^/]+)\.\w+$")
_SESSION = re.compile(rf"{settings.SESSION_COOKIE_NAME}=\w+")


class Turns:
    """Stands in for waitress's dispatcher, which gives any thread to whoever came first."""

    reply_in_memory = 0  # bytes; the loop sets it

    def __init__(self, application: WSGIApplication, in_background: WSGIApplication, threads: int) -> None:
        self._application, self._in_background = application, in_background
        self._usual, self._costly = Threads(threads, 1 / MANY), Threads(background.THREADS)
        self._probes = {path: Threads(1) for path in PROBES}

    def add_task(self, channel: Channel) -> None:
        request = channel.requests[0]
        if request.error:
            self._queue(channel, self._usual, (Holder(channel.addr[0]),))
        elif request.path in self._probes:
            self._queue(channel, self._probes[request.path], ())
        else:
            is_large = request.body_bytes_received > COSTLY_BYTES
            self._queue(channel, self._costly if is_large else self._usual, holders_of(channel))

    def application(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # A body that the disk had no room for can only be refused.
        is_here = foreground_method.get() is not None or isinstance(environ["wsgi.input"], RawIOBase)
        application = self._application if is_here else self._in_background
        return whole_reply(application, self.reply_in_memory, environ, start_response)

    def _queue(self, channel: Channel, threads: Threads, holders: Holders) -> None:
        channel.turn = threads.add(partial(self._run, channel, threads, holders), holders, channel.has_left)

    def _run(self, channel: Channel, threads: Threads, holders: Holders) -> None:
        if channel.has_left():
            channel.connected = False  # so that waitress only cleans up
            channel.will_close = True
            channel.server.pull_trigger()
        method = getattr(channel.requests[0], "command", "")
        foreground_method.set(None if threads is self._costly else method)
        background_is_busy.set(self._costly.are_busy())
        try:
            channel.service()
        except CostlyRequest:
            self._queue(channel, self._costly, holders)


def holders_of(channel: Channel) -> Holders:
    """Return a request's address, credential and project. The last two are unchecked, and may be made up.

    Writers are counted apart, since they may all be waiting for one lock. An address's exports queue here,
    before they have used up their places to wait for a job: the next would get 503.
    """
    request = channel.requests[0]
    headers, kind = request.headers, "reading" if request.command in ("GET", "HEAD") else "writing"
    session = _SESSION.search(headers.get("COOKIE", ""))
    project = _PROJECT_OR_LINK.search(request.path)
    names = (headers.get("AUTHORIZATION") or (session and session[0]), project and project[0])
    address = address_behind_proxies(channel.addr[0], headers.get("X_FORWARDED_FOR", ""))
    holders = [Holder(f"{kind} {address}", MANY), *(Holder(f"{kind} {name}") for name in names if name)]
    if kind == "writing":
        holders.append(Holder(kind, MANY))
    elif _EXPORT.search(request.path):
        holders.append(Holder(f"exporting {address}", counts_waiting=True))
    return tuple(holders)
