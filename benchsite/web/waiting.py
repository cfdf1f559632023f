"""Holding a reply while a job works, without taking every thread."""

import threading
import time
from collections.abc import Iterator

from benchsite.web.stopping import stopping

MOST_WAITERS = 16  # of a process; the server needs more threads than this
LONGEST_PAUSE = 0.25
_slots = threading.BoundedSemaphore(MOST_WAITERS)


def pauses(seconds: float) -> Iterator[None]:
    """Yield at once, and then after each short pause, until the time is up or the server stops."""
    start = time.monotonic()
    yield
    if not _slots.acquire(blocking=False):
        return
    try:
        while (waited := time.monotonic() - start) < seconds:
            if stopping.wait(min(0.015 + waited / 100, LONGEST_PAUSE)):
                return
            yield
    finally:
        _slots.release()
