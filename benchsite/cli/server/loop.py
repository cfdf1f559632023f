"""The thread that accepts, reads and writes. Asked to stop, it finishes the requests that have begun."""

import logging
import resource
import signal
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from waitress import wasyncore
from waitress.server import create_server

from benchsite.cli.server import background
from benchsite.cli.server.connections import Channel, close_beyond, close_silent
from benchsite.cli.server.turns import Turns
from benchsite.operation import tallies
from benchsite.web.stopping import stopping
from benchsite.wsgi import application

logger = logging.getLogger(__name__)

TURN_SECONDS = 0.05
SWEEP_SECONDS = 0.25
SWITCH_SECONDS = 0.001  # how long a busy thread may keep the GIL each time that another asks for it
MOST_CONNECTIONS = 1000
FILES_PER_CONNECTION = 4  # its socket, body and reply, and one for all else that is open
HELD_FILES = 8  # bodies and replies together may take this many times the largest file
LEAST_HELD_BYTES = 2**31
# A body and a reply stay in memory up to the first size, or the second while connections hold much.
BODY_IN_MEMORY, REPLY_IN_MEMORY, MUCH_BYTES = (2**19, 2**16), (2**23, 2**16), 2**26


class WebServer:
    def __init__(
        self, listeners: list[socket.socket], start_background: background.Start, threads: int | None = None
    ) -> None:
        self.sockets: dict[int, Any] = {}
        self.background = background.Background(start_background)
        self.turns = Turns(application, self.background, threads or settings.WEB_THREADS)
        self.most_connections = _open_files(MOST_CONNECTIONS * FILES_PER_CONNECTION) // FILES_PER_CONNECTION
        self.servers = [self._server(listener) for listener in listeners]
        self.asked_to_stop, self.next_sweep = False, 0.0
        sys.setswitchinterval(SWITCH_SECONDS)
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, self._ask_to_stop)

    def run(self, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """Serve until a signal comes, or `is_wanted`, which is called at least once a second, says no."""
        try:
            while not self.asked_to_stop:
                if time.monotonic() >= self.next_sweep:
                    self._sweep()
                    self.asked_to_stop |= not is_wanted()
                self._turn(1)
            self._finish()
        finally:
            self.background.stop()

    def _server(self, listener: socket.socket) -> Any:
        dispatcher: Any = self.turns
        server: Any = create_server(
            self.turns.application,
            map=self.sockets,
            _dispatcher=dispatcher,
            sockets=[listener],
            ident="benchsite",
            # `_turn` and `_sweep` keep these two bounds. waitress would stop accepting, and block a thread.
            connection_limit=sys.maxsize,
            outbuf_high_watermark=sys.maxsize,
            # Above the site's own limit, whose refusal says more.
            max_request_body_size=2 * settings.MAX_FILE_BYTES,
            # The site decides which proxies to believe.
            clear_untrusted_proxy_headers=False,
        )
        server.channel_class = Channel
        return server

    def _finish(self) -> None:
        stopping.set()
        for server in self.servers:
            wasyncore.dispatcher.close(server)  # its own `close` would end the trigger that replies need
        deadline = time.monotonic() + settings.STOP_SECONDS
        self._turn(0)
        while (busy := self._close_idle_connections()) and time.monotonic() < deadline:
            self._turn(TURN_SECONDS)
        if busy:
            logger.warning("Stopping with requests unanswered", extra={"fields": {"requests": busy}})
        tallies.save_pending()

    def _ask_to_stop(self, *_: object) -> None:
        self.asked_to_stop = True
        self.servers[0].pull_trigger()

    def _turn(self, seconds: float) -> None:
        wasyncore.loop(seconds, use_poll=True, map=self.sockets, count=1)
        if len(self.sockets) > self.most_connections:
            close_beyond(self.most_connections, self._channels(), lambda _: 1)

    def _sweep(self) -> None:
        close_silent(self._channels())
        most = max(HELD_FILES * settings.MAX_FILE_BYTES, LEAST_HELD_BYTES)
        is_much = close_beyond(most, self._channels(), Channel.held_bytes) > MUCH_BYTES
        self.turns.reply_in_memory = REPLY_IN_MEMORY[is_much]
        for server in self.servers:
            server.adj.inbuf_overflow = BODY_IN_MEMORY[is_much]
        self.next_sweep = time.monotonic() + SWEEP_SECONDS

    def _channels(self) -> list[Channel]:
        return [channel for server in self.servers for channel in server.active_channels.values()]

    def _close_idle_connections(self) -> int:
        """Close the connections that have no request. Return how many are left."""
        for channel in filter(Channel.is_idle, self._channels()):
            channel.handle_close()
        return len(self._channels())


def _open_files(wanted: int) -> int:
    """Raise this process's limit towards `wanted`, and return how many of them it may open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed
