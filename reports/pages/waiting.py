"""Holding a reply until a report is computed."""

import threading
import time
from collections.abc import Callable

from benchsite.web.stopping import stopping
from reports.access import ReportAccess
from reports.models import Revision, Status
from reports.revisions.pinning import catch_up
from reports.revisions.scheduling import start_now

MOST_WAITERS = 16  # of a process; the server needs more threads than this
LONGEST_PAUSE = 0.25
AUTHORISE_EVERY = 0.5  # seconds; and always before a finished revision is given
_slots = threading.BoundedSemaphore(MOST_WAITERS)


def up_to_date(access: ReportAccess) -> ReportAccess:
    """Start the revision that new data calls for, if the reader is a member. Return their access."""
    if access.is_member:
        catch_up(access.report)
    start_now(access.revision)
    return access


def wait_for(get_access: Callable[[], ReportAccess], seconds: float) -> ReportAccess:
    """Wait until the report is computed. `get_access` authorises anew, so a revoked link ends the wait."""
    access = up_to_date(get_access())
    if access.status != Status.COMPUTING or not _slots.acquire(blocking=False):
        return access
    try:
        start = authorised = time.monotonic()
        while access.status == Status.COMPUTING and (waited := time.monotonic() - start) < seconds:
            if stopping.wait(min(0.015 + waited / 100, LONGEST_PAUSE)):
                break
            is_computing = Revision.objects.filter(pk=access.revision.pk, status=Status.COMPUTING)
            if time.monotonic() - authorised > AUTHORISE_EVERY or not is_computing.exists():
                access, authorised = up_to_date(get_access()), time.monotonic()
        return access
    finally:
        _slots.release()
