"""Large uploads take turns, so that several at once do not exhaust the memory: see docs/limits.md."""

import logging
import os
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.utils.crypto import salted_hmac

from benchsite.web.errors import RefusedError
from results.formats.limits import MIB
from results.formats.memory_budget import NotReservedError, granted_by

MOST_WAITING = 4  # in one lane of one process: each holds a thread that readers need
PAUSE_SECONDS = 0.02
RETRY_SECONDS = 10
BUSY = "The server is reading other large uploads. Nothing was stored; send this one again shortly."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lane:
    """Uploads wait only for those of their own size, so a huge one holds up no smaller one."""

    name: str
    over_bytes: int
    places: int  # times BENCHSITE_HUGE_UPLOADS_AT_ONCE
    waiting: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MOST_WAITING))


LANES = [Lane("huge", 64 * MIB, 1), Lane("large", 16 * MIB, 2), Lane("medium", 4 * MIB, 4)]

_places_here: dict[str, threading.Lock] = {}


@contextmanager
def admitted() -> Iterator[None]:
    """Inside, whatever asks for room waits for it, and keeps it to the end. Never use it in a transaction."""
    with ExitStack() as held:
        lane: Lane | None = None

        def grant(size: int) -> None:
            nonlocal lane
            if size <= LANES[-1].over_bytes:
                return
            needed = next(each for each in LANES if size > each.over_bytes)
            if lane is None or needed.over_bytes > lane.over_bytes:
                held.close()
                held.enter_context(_awaited_place(needed))
                lane = needed

        try:
            with granted_by(grant):
                yield
        except NotReservedError:
            raise RefusedError(BUSY, 503, retry_after=RETRY_SECONDS) from None


def _awaited_place(lane: Lane) -> ExitStack:
    if place := _free_place(lane):
        return place
    if lane.waiting.acquire(blocking=False):
        try:
            deadline = time.monotonic() + settings.UPLOAD_WAIT_SECONDS
            while time.monotonic() < deadline:
                time.sleep(PAUSE_SECONDS)
                if place := _free_place(lane):
                    return place
        finally:
            lane.waiting.release()
    raise NotReservedError


def _free_place(lane: Lane) -> ExitStack | None:
    for number in range(lane.places * settings.HUGE_UPLOADS_AT_ONCE):
        name = f"{lane.name}-{number}"
        lock = _places_here.setdefault(name, threading.Lock())
        if lock.acquire(blocking=False):
            with ExitStack() as place:
                place.callback(lock.release)
                if _is_free_on_machine(name, place):
                    return place.pop_all()
    return None


def _is_free_on_machine(name: str, place: ExitStack) -> bool:
    """A lock on a file, which gunicorn's processes share, and which ends when its holder is killed."""
    if sys.platform == "win32":  # where the site is one process
        return True
    import fcntl

    site = salted_hmac(__name__, socket.gethostname(), algorithm="sha256").hexdigest()[:16]
    path = Path(tempfile.gettempdir(), f"benchsite-uploads-{site}-{name}")
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        place.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        log.warning("Large uploads take turns in this process only: %s", error)
    return True
