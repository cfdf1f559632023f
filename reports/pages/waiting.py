"""Holding a reply until a report is computed."""

import threading
import time
from collections.abc import Callable

from benchsite.web.stopping import stopping
from reports.access import Reader
from reports.models import Revision, Status
from reports.revisions.pinning import catch_up
from reports.revisions.scheduling import hurry

MOST_WAITERS = 16  # of a process; the server needs more threads than this
LONGEST_PAUSE = 0.25
AUTHORISE_EVERY = 0.5  # seconds; and always before a finished revision is given
_places = threading.BoundedSemaphore(MOST_WAITERS)


def up_to_date(reader: Reader) -> Reader:
    """A member's visit starts the revision that new data calls for, without waiting for its job."""
    if reader.is_member:
        catch_up(reader.report)
    hurry(reader.revision)
    return reader


def wait_for(get_reader: Callable[[], Reader], seconds: float) -> Reader:
    """`get_reader` authorises anew, so a revoked link ends its wait too."""
    reader = up_to_date(get_reader())
    if reader.status != Status.COMPUTING or not _places.acquire(blocking=False):
        return reader
    try:
        start = authorised = time.monotonic()
        while reader.status == Status.COMPUTING and (waited := time.monotonic() - start) < seconds:
            if stopping.wait(min(0.015 + waited / 100, LONGEST_PAUSE)):
                break
            is_computing = Revision.objects.filter(pk=reader.revision.pk, status=Status.COMPUTING)
            if time.monotonic() - authorised > AUTHORISE_EVERY or not is_computing.exists():
                reader, authorised = up_to_date(get_reader()), time.monotonic()
        return reader
    finally:
        _places.release()
