"""Connections, and the bounds on what slow clients can make a process hold: see docs/limits.md."""

import io
import socket
import time
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from benchsite.cli.server.replies import PIECE, Reply
from benchsite.cli.server.threads import Turn

SILENT_SECONDS = 120
PATIENT_SECONDS = 1  # until then, a client that has shut its side may only have finished sending
UNSENT_BYTES = 2**19  # in the kernel, for one connection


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


class Channel(HTTPChannel):
    """A connection. Each of its requests is in `requests` from its last byte until its reply is made."""

    parser_class = _Parser
    turn: Turn | None = None
    request: Any
    requests: list[Any]
    socket: Any
    addr: Any

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.sendbuf_len = PIECE
        with suppress(AttributeError, OSError):  # not every system and kind of socket has it
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, UNSENT_BYTES)

    def recv(self, buffer_size: int) -> bytes:
        """Read a body of known length in large pieces. All else is parsed, which takes time for each byte."""
        left = getattr(self.request and self.request.body_rcv, "remain", 0)
        return super().recv(max(buffer_size, min(left, PIECE)))

    def writable(self) -> bool:
        """Leave sending to a thread that is at it, or the loop would spin for its lock."""
        if not super().writable() or not self.outbuf_lock.acquire(blocking=False):
            return False
        self.outbuf_lock.release()
        return True

    def handle_close(self) -> None:
        super().handle_close()
        unanswered = self.requests if self.turn and self.turn.threads.cancel(self.turn) else []
        for request in filter(None, [self.request, *unanswered]):
            request.close()

    def has_left(self) -> bool:
        if self.connected and time.time() - self.last_activity < PATIENT_SECONDS:
            return False
        try:
            return not self.socket.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return False
        except (OSError, AttributeError):  # it is closed
            return True

    def is_idle(self) -> bool:
        return not (self.request or self.requests or self.total_outbufs_len)

    def held_bytes(self) -> int:
        """Return the size of its bodies and replies, in memory or on disk."""
        requests = filter(None, [self.request, *self.requests])
        replies = (each.size for each in list(self.outbufs) if isinstance(each, Reply))
        return sum(each.header_bytes_received + each.body_bytes_received for each in requests) + sum(replies)


def close_silent(channels: Collection[Channel]) -> None:
    """Close those that have stalled. waitress would wait until it can write to them."""
    since = time.time() - SILENT_SECONDS
    for channel in channels:
        if not channel.requests and channel.last_activity < since:
            channel.handle_close()


def close_beyond(most: int, channels: Collection[Channel], size: Callable[[Channel], int]) -> int:
    """Close connections until all but the largest are within `most`. Return the size of those left.

    The address that holds the most loses its longest silent one. Those that await a reply go last.
    """
    sizes = {channel: held for channel in channels if (held := size(channel))}
    while sum(sizes.values()) - max(sizes.values(), default=0) > most:
        by_address: Counter[str] = Counter()
        for channel, held in sizes.items():
            by_address[channel.addr[0]] += held
        [(address, _)] = by_address.most_common(1)
        own = (channel for channel in sizes if channel.addr[0] == address)
        channel = min(own, key=lambda each: (bool(each.requests), each.last_activity))
        channel.handle_close()
        del sizes[channel]
    return sum(sizes.values())
