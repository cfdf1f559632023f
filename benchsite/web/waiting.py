"""Holding a reply while a job works, without taking every thread."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from benchsite.web.shares import Holders, Shares
from benchsite.web.stopping import stopping

MOST_WAITERS = 16  # of a process; the server needs more threads than this
LONGEST_PAUSE = 0.25
_slots = Shares(MOST_WAITERS, weight=3)  # so one user may have 12
_lock = threading.Lock()


class Waiter:
    """What the server knows of a request that may wait. This one is for a server that says nothing."""

    holders: Holders = ()

    def has_left(self) -> bool:
        return False

    @contextmanager
    def resting(self) -> Iterator[None]:
        yield


waiter: ContextVar[Waiter] = ContextVar("waiter")


def pauses(seconds: float) -> Iterator[None]:
    """Yield at once, and after each pause until the time is up, the client leaves or the server stops."""
    start, request = time.monotonic(), waiter.get(Waiter())
    yield
    with _lock:
        if seconds <= 0 or not _slots.allow(request.holders):
            return
        _slots.take(request.holders)
    try:
        with request.resting():
            while (waited := time.monotonic() - start) < seconds and not request.has_left():
                least = 0.004 * min(MOST_WAITERS - _slots.free, 4)  # a lone waiter can look more often
                if stopping.wait(min(least + waited / 100, LONGEST_PAUSE)):
                    return
                yield
    finally:
        with _lock:
            _slots.give_back(request.holders)


def looks(seconds: float) -> Iterator[float]:
    """Yield the seconds waited after ever fewer of the `pauses`, for a caller whose every look costs."""
    start, due = time.monotonic(), 0.0
    for _ in pauses(seconds):
        if (waited := time.monotonic() - start) >= due:
            due = min(waited * 1.3, waited + 1)
            yield waited
