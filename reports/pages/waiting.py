"""Holding a reply until a report is computed."""

import time
from collections.abc import Callable
from itertools import islice

from benchsite.web.waiting import pauses
from reports.access import ReportAccess
from reports.models import Revision, Status
from reports.revisions.pinning import catch_up
from reports.revisions.scheduling import start_now

AUTHORISE_EVERY = 0.5  # seconds; and always before a finished revision is given


def up_to_date(access: ReportAccess) -> ReportAccess:
    """Start the revision that new data calls for, if the reader is a member. Return their access."""
    if access.is_member:
        catch_up(access.report)
    start_now(access.revision)
    return access


def wait_for(get_access: Callable[[], ReportAccess], seconds: float) -> ReportAccess:
    """Wait until the report is computed. `get_access` authorises anew, so a revoked link ends the wait."""
    access, authorised = up_to_date(get_access()), time.monotonic()
    for _ in islice(pauses(seconds), 1, None) if access.status == Status.COMPUTING else ():
        is_computing = Revision.objects.filter(pk=access.revision.pk, status=Status.COMPUTING)
        if time.monotonic() - authorised > AUTHORISE_EVERY or not is_computing.exists():
            access, authorised = up_to_date(get_access()), time.monotonic()
        if access.status != Status.COMPUTING:
            break
    return access
