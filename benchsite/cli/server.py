"""waitress, taught to finish its requests when it is asked to stop, and to say so when its disk is full."""

import io
import logging
import signal
import socket
import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from waitress import wasyncore
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from benchsite.operation import tallies
from benchsite.web.stopping import stopping
from benchsite.wsgi import application

logger = logging.getLogger(__name__)

TURN_SECONDS = 0.05


class _LostBody(io.RawIOBase):
    def __init__(self, error: OSError) -> None:
        self.error = error

    def readinto(self, buffer: object) -> int:
        raise self.error


class _Spool(OverflowableBuffer):
    """A body's buffer that lets the site answer when the disk is full, where waitress would hang up."""

    failure: OSError | None = None
    received = 0

    def append(self, s: bytes) -> None:
        self.received += len(s)
        if self.failure is None:
            try:
                super().append(s)
            except OSError as error:
                self.failure = error
                self.close()

    def __len__(self) -> int:
        return self.received

    def getfile(self) -> Any:
        return _LostBody(self.failure) if self.failure else super().getfile()

    def close(self) -> None:
        with suppress(OSError):  # closing tries the failed write again
            super().close()


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)


class _Channel(HTTPChannel):
    parser_class = _Parser


class WebServer:
    def __init__(self, listener: socket.socket) -> None:
        self.sockets: dict[int, Any] = {}
        server: Any = create_server(
            application,
            map=self.sockets,
            sockets=[listener],
            threads=settings.WEB_THREADS,
            ident="benchsite",
            connection_limit=500,
            # Above the site's own limit, whose refusal says more.
            max_request_body_size=2 * settings.MAX_FILE_BYTES,
            # The site decides which proxies to believe.
            clear_untrusted_proxy_headers=False,
        )
        server.channel_class = _Channel
        self.server = server
        self.asked_to_stop = False
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, self._ask_to_stop)

    def run(self) -> None:
        while not self.asked_to_stop:
            self._turn(1)
        stopping.set()
        wasyncore.dispatcher.close(self.server)  # its own `close` would end the trigger that replies need
        deadline = time.monotonic() + settings.STOP_SECONDS
        self._turn(0)
        while (busy := self._close_idle_connections()) and time.monotonic() < deadline:
            self._turn(TURN_SECONDS)
        if busy:
            logger.warning("Stopping with requests unanswered", extra={"fields": {"requests": busy}})
        tallies.save_pending()

    def _ask_to_stop(self, *_: object) -> None:
        self.asked_to_stop = True
        self.server.pull_trigger()

    def _turn(self, seconds: float) -> None:
        wasyncore.loop(seconds, use_poll=True, map=self.sockets, count=1)

    def _close_idle_connections(self) -> int:
        """Close the connections that have no request. Return how many are left."""
        channels = list(self.server.active_channels.values())
        idle = [each for each in channels if not (each.request or each.requests or each.total_outbufs_len)]
        for each in idle:
            each.handle_close()
        return len(channels) - len(idle)
