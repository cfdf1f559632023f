"""Large uploads take turns, so that several at once do not exhaust the memory: see docs/limits.md."""

import math
import socket
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.utils.crypto import salted_hmac
from filelock import FileLock, Timeout

from benchsite.web.costly import background_is_busy, step_aside
from benchsite.web.errors import RefusedError
from results.formats.limits import MIB
from results.formats.memory_budget import NotReservedError, granted_by

FREE_BYTES = 4 * MIB  # up to this, an upload needs no slot
SLOT_BYTES = 16 * MIB
MOST_SLOTS = 5  # of one upload. One fewer are always left for smaller ones.
CROWDED_WEIGHT = 32  # unless it is alone, an upload is costly from 32 KB: a flood of small ones is too
PAUSE_SECONDS = 0.02
RETRY_SECONDS = 10
BUSY = "The server is reading other large uploads. Nothing was stored; send this one again shortly."

_first = threading.Lock()


@contextmanager
def admitted() -> Iterator[None]:
    """Make each `reserve` inside wait for slots, and hold them to the end. Not for use in a transaction."""
    with ExitStack() as slots, ExitStack() as first:
        held = 0
        if is_alone := not background_is_busy.get() and _first.acquire(blocking=False):
            first.callback(_first.release)

        def grant(size: int) -> None:
            nonlocal held
            step_aside(size if is_alone else size * CROWDED_WEIGHT, has_stored_nothing=True)
            if size > FREE_BYTES and (needed := min(math.ceil(size / SLOT_BYTES), MOST_SLOTS)) > held:
                slots.close()  # or two uploads that grow would wait for each other
                slots.enter_context(_wait_for_slots(needed))
                held = needed

        try:
            with granted_by(grant):
                yield
        except NotReservedError:
            raise RefusedError(BUSY, 503, retry_after=RETRY_SECONDS) from None


def _wait_for_slots(count: int) -> ExitStack:
    deadline = time.monotonic() + settings.UPLOAD_WAIT_SECONDS
    while not (slots := _take_slots(count)):
        if time.monotonic() >= deadline:
            raise NotReservedError
        time.sleep(PAUSE_SECONDS)
    return slots


def _take_slots(count: int) -> ExitStack | None:
    """Lock that many slots, or none.

    A slot is a file, which gunicorn's processes share, and whose lock ends when its holder is killed.
    """
    site = salted_hmac(__name__, socket.gethostname(), algorithm="sha256").hexdigest()[:16]
    prefix = Path(tempfile.gettempdir(), f"benchsite-uploads-{site}")
    # One taker at a time, or two could each get half of the slots and both give up.
    with FileLock(prefix, mode=0o600), ExitStack() as slots:
        for number in range(MOST_SLOTS * (settings.HUGE_UPLOADS_AT_ONCE + 1) - 1):
            with suppress(Timeout):
                slots.enter_context(FileLock(f"{prefix}-{number}", mode=0o600, blocking=False))
                if not (count := count - 1):
                    return slots.pop_all()
    return None
