"""Holding a reply until a report is computed."""

import threading
import time
from collections.abc import Callable

from benchsite.web.stopping import stopping
from reports.access import Reader
from reports.models import Status
from reports.pacing import hurry
from reports.revisions import catch_up

MOST_WAITERS = 16  # of a process; the server needs more threads than this
LONGEST_PAUSE = 0.25
_places = threading.BoundedSemaphore(MOST_WAITERS)


def up_to_date(reader: Reader) -> Reader:
    """A member's visit starts the revision that new data calls for, without waiting for its job."""
    if reader.is_member:
        catch_up(reader.report)
    hurry(reader.revision)
    return reader


def wait_for(get_reader: Callable[[], Reader], seconds: float) -> Reader:
    """`get_reader` authorises anew each time, so a revoked link ends its wait too."""
    reader = up_to_date(get_reader())
    if reader.status != Status.COMPUTING or not _places.acquire(blocking=False):
        return reader
    try:
        start = time.monotonic()
        while reader.status == Status.COMPUTING and (waited := time.monotonic() - start) < seconds:
            if stopping.wait(min(0.02 + waited / 20, LONGEST_PAUSE)):
                break
            reader = up_to_date(get_reader())
        return reader
    finally:
        _places.release()
