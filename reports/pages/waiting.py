"""Holding a reply until a report is computed."""

import time
from collections.abc import Callable
from itertools import islice

from benchsite.web.prepared import Prepared, Slot
from benchsite.web.waiting import pauses
from reports.access import ReportAccess
from reports.models import Revision, Status
from reports.revisions.pinning import catch_up
from reports.revisions.scheduling import follow_later, start_now

AUTHORISE_EVERY = 0.5  # seconds; and always before a finished revision is given
_IS_COMPUTING = Prepared(
    lambda: Revision.objects.filter(pk=Slot("pk"), status=Status.COMPUTING).values_list("pk")
)


def up_to_date(access: ReportAccess) -> ReportAccess:
    """Start the work that the reader's revision, or new data, calls for. Return their access."""
    report = access.report
    if access.is_member:
        catch_up(report)
    elif _is_catching_up(access):  # its job is queued already, unless that was given up or had no reader
        if report.newest.status == Status.COMPUTING:
            start_now(report.newest)
        else:
            follow_later(report)
    start_now(access.revision)
    return access


def _is_catching_up(access: ReportAccess) -> bool:
    """Return whether a followed report's readers have yet to get its newest text or data."""
    report = access.report
    return report.follow and not access.is_preview and (report.stale or report.pinned_id != report.latest_id)


def wait_for(
    get_access: Callable[[], ReportAccess],
    seconds: float,
    number: int | None = None,
    *,
    following: bool = False,
) -> ReportAccess:
    """Wait until the report, or its revision of that number, is computed.

    `get_access` authorises anew, so a revoked link ends the wait. The readers of a followed report have a
    finished revision meanwhile, and wait for the newest only if they are `following`.
    """

    def awaited(access: ReportAccess) -> int:
        """Return the id of the revision to wait for, or 0."""
        if number:
            revision = access.get_revision(number)
            return revision.pk if revision.status == Status.COMPUTING else 0
        if following and not access.is_member and _is_catching_up(access):
            return access.report.newest.pk
        return access.revision.pk if access.status == Status.COMPUTING else 0

    access, authorised = up_to_date(get_access()), time.monotonic()
    for _ in islice(pauses(seconds), 1, None) if (pk := awaited(access)) else ():
        if time.monotonic() - authorised > AUTHORISE_EVERY or not _IS_COMPUTING(pk=pk or 0):
            access, authorised = up_to_date(get_access()), time.monotonic()
            if not (pk := awaited(access)):
                break
    return access
